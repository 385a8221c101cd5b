import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { streamSSE } from "hono/streaming";
import { messageOf, SetupError } from "../src/lib/errors.ts";
import { decodeMarkup } from "../src/slack/input/typed-text.ts";
import { Act, perform } from "./acts.ts";
import { FAULTS } from "./shop/faults.ts";
import type { Channel, Ephemeral } from "./slack/workspace.ts";
import type { Stage } from "./stage.ts";
import type { MessageView, ShopView, WorkspaceView } from "./view.ts";

const TYPES: Record<string, string> = { html: "text/html", js: "text/javascript", css: "text/css", png: "image/png" };
const typeOf = (name: string): { "content-type": string } => ({
  "content-type": `${TYPES[name.split(".").at(-1) ?? ""] ?? "text/plain"}; charset=utf-8`,
});

/** Serves the workspace to a browser. The page can run commands, so its address holds a secret that other sites cannot guess. */
export async function servePage(stage: Stage, port: number): Promise<{ url: string; close(): void }> {
  const { workspace } = stage.slack;

  const { you, teammate } = stage;
  let person = you;

  const placed = new Map<Ephemeral, MessageView>();
  workspace.on("change", () => {
    for (const answer of workspace.ephemerals.slice(placed.size)) {
      placed.set(answer, { ...answer, ts: workspace.ts(), user: "U0SITREP", ephemeral: true });
    }
  });
  const messagesIn = ({ id, messages }: Channel): MessageView[] =>
    [
      ...messages,
      ...[...placed].flatMap(([{ channel, user }, view]) => (channel === id && user === person.id ? view : [])),
    ].sort((a, b) => a.ts.localeCompare(b.ts));

  const views = {
    workspace: (): WorkspaceView => ({
      playing: person.id,
      people: [
        { id: you.id, label: `${you.name} (an approver)` },
        { id: teammate.id, label: `${teammate.name} (not an approver)` },
      ],
      users: [...workspace.users].map(([id, name]) => ({ id, name })),
      channels: [...workspace.channels.values()]
        .filter(({ is_archived, is_private, members }) => !is_archived && (!is_private || members.has(person.id)))
        .map((channel) => ({
          id: channel.id,
          name: channel.name,
          kind: channel.id.startsWith("D") ? "direct" : channel.is_private ? "private" : "public",
          topic: decodeMarkup(channel.topic),
          pins: channel.pins,
          messages: messagesIn(channel),
        })),
      modal: workspace.modals.get(person.id),
      home: workspace.homes.get(person.id),
    }),
    shop: (): ShopView => ({
      errorRatios: stage.shop.errorRatios,
      secondsUntilReady: stage.secondsUntilReady(),
      hasModel: stage.hasModel,
      faults: Object.entries(FAULTS).map(([name, { label, story }]) => ({ name, label, story })),
    }),
  };

  const asset = async (name: string): Promise<Response> =>
    new Response(await readFile(new URL(`./page/${name}`, import.meta.url)), { headers: typeOf(name) });
  const base = `/${randomBytes(9).toString("hex")}`;
  const app = new Hono()
    .basePath(base)
    .get("/workspace", () => asset("index.html"))
    .get("/:name{main\\.(?:js|css)}", (c) => asset(c.req.param("name")))
    .get("/files/:id", (c) => {
      const upload = workspace.uploads.get(c.req.param("id"));
      return upload?.content
        ? new Response(upload.content, { headers: typeOf(upload.name.replace(/\.(html|js)$/, ".txt")) })
        : c.notFound();
    })
    .get("/updates", (c) =>
      streamSSE(c, async (stream) => {
        const sent: Record<string, string> = {};
        while (!stream.aborted) {
          for (const [event, view] of Object.entries(views)) {
            const data = JSON.stringify(view());
            if (data !== sent[event]) await stream.writeSSE({ event, data });
            sent[event] = data;
          }
          await stream.sleep(150);
        }
      }),
    )
    .post("/acts", async (c) => {
      const act = Act.parse(await c.req.json());
      if (act.kind !== "play") return c.json({ errors: await perform(act, stage, person, messagesIn) });
      person = act.user === teammate.id ? teammate : you;
      return c.json({});
    })
    .onError((error, c) => c.json({ problem: error.message }, 400));

  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  await once(server.listen(port, "127.0.0.1"), "listening").catch((error: unknown) => {
    throw new SetupError(`Cannot serve the page on port ${port}: ${messageOf(error)}`);
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${base}/workspace`,
    close: () => server.close().closeAllConnections(),
  };
}
