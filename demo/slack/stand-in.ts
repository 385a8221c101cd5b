import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { WebSocketServer } from "ws";
import { parse as parseYaml } from "yaml";
import { z } from "zod";
import { AppLink } from "./app-link.ts";
import { Faults } from "./faults.ts";
import { Member } from "./member.ts";
import { type LoggedCall, webApi } from "./web-api.ts";
import { APP, BOT, TEAM, Workspace } from "./workspace.ts";

const Manifest = z.object({
  oauth_config: z.object({ scopes: z.object({ bot: z.array(z.string()) }) }),
  settings: z.object({ event_subscriptions: z.object({ bot_events: z.array(z.string()) }) }),
});

const Event = z.looseObject({
  type: z.string(),
  channel_type: z.string().optional(),
  subtype: z.string().optional(),
  text: z.string().optional(),
});

export interface StandIn {
  workspace: Workspace;
  link: AppLink;
  faults: Faults;
  /** Every Web API call, in order of arrival. */
  calls: LoggedCall[];
  /** Every event envelope sent to the app, so that a test can send one again. */
  envelopes: object[];
  /** The settings with which the bot uses this workspace. */
  env(mode: "socket" | "http"): Record<string, string>;
  addMember(id: string, name: string): Member;
  close(): Promise<void>;
}

/** A strict Slack on loopback, with one app installed: it has the manifest's scopes and events, and no others. */
export async function startStandIn(manifestYaml: string): Promise<StandIn> {
  const manifest = Manifest.parse(parseYaml(manifestYaml));
  const secret = (): string => crypto.randomUUID();
  const tokens = { bot: `xoxb-${secret()}`, app: `xapp-${secret()}`, signing: secret() };
  const workspace = new Workspace();
  const link = new AppLink(tokens.signing);
  const faults = new Faults();
  const calls: LoggedCall[] = [];
  const envelopes: object[] = [];

  function dispatch(event: z.infer<typeof Event>): void {
    const name = event.type === "message" ? `message.${event.channel_type}s` : event.type;
    if (!manifest.settings.event_subscriptions.bot_events.includes(name)) return;
    const envelope = {
      type: "event_callback",
      team_id: TEAM,
      api_app_id: APP,
      event_id: workspace.id("Ev"),
      event_time: Math.floor(Date.now() / 1000),
      authorizations: [{ team_id: TEAM, user_id: BOT.userId, is_bot: true }],
      event,
    };
    envelopes.push(envelope);
    // Slack tries again at once, and then only after minutes: an app that is down misses the event.
    link.send("events_api", envelope).catch(() => link.send("events_api", envelope, 1).catch(() => {}));
  }

  workspace.on("event", (heard: unknown) => {
    const event = Event.parse(heard);
    dispatch(event);
    if (event.type === "message" && event.text?.includes(`<@${BOT.userId}>`))
      dispatch({ ...event, type: "app_mention" });
  });

  const api = webApi({ workspace, faults, calls, tokens, scopes: manifest.oauth_config.scopes.bot });
  const server = createServer(getRequestListener(api.fetch, { overrideGlobalObjects: false }));
  new WebSocketServer({ server, path: "/socket" }).on("connection", (socket) => link.accept(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  workspace.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    workspace,
    link,
    faults,
    calls,
    envelopes,
    env: (mode) => ({
      SLACK_API_URL: `${workspace.url}/api/`,
      SLACK_BOT_TOKEN: tokens.bot,
      ...(mode === "socket" ? { SLACK_APP_TOKEN: tokens.app } : { SLACK_SIGNING_SECRET: tokens.signing }),
    }),
    addMember: (id, name) => new Member(workspace, link, id, name),
    async close() {
      link.hangUp();
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
