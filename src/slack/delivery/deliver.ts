import { WebAPIRateLimitedError } from "@slack/web-api";
import type { Team } from "../../../blocks/post.ts";
import { liveCards, pinnedCard, postsFor } from "../../../blocks/timeline.ts";
import { SYSTEM } from "../../incident/basics.ts";
import { accept } from "../../incident/decision.ts";
import type { Artifacts, IncidentLog } from "../../incident/ports.ts";
import type { Incident } from "../../incident/state.ts";
import type { Job, JobHandler } from "../../incident/work.ts";
import type { Logger } from "../../observability/logger.ts";
import { RetryLater } from "../../queue/retry-later.ts";
import type { Sql } from "../../store/database.ts";
import { type SlackLedger, slackLedger } from "../../store/slack-ledger.ts";
import { refusalOf, type Slack } from "../client.ts";
import { createChannel } from "./channel.ts";
import { createPoster } from "./poster.ts";

export interface DeliveryParts {
  slack: Slack;
  sql: Sql;
  incidents: IncidentLog;
  artifacts: Artifacts;
  team: Team;
  log: Logger;
}

/** Brings an incident's channel level with its log: the channel, the pinned card, each event in order, the edits. */
export function deliveryJob({ slack, sql, incidents, artifacts, team, log }: DeliveryParts): JobHandler {
  /** What Slack will never take must not block what comes after it. */
  const unlessRefused = (call: Promise<unknown>): Promise<unknown> =>
    call.catch((error: unknown) => {
      const refusal = refusalOf(error);
      if (!refusal) throw error;
      if (!refusal.startsWith("already_")) log.warn({ refusal }, "Slack refused a delivery");
    });

  async function ensureChannel(incident: Incident, ledger: SlackLedger): Promise<string> {
    if (incident.channel) return incident.channel.id;
    const { id: channelId, name: channelName } = await createChannel(slack, ledger, incident);
    await incidents.decide(incident.id, SYSTEM, ({ channel }) =>
      accept(channel ? [] : [{ type: "channel_opened", channelId, channelName }]),
    );
    return channelId;
  }

  async function invite(channel: string, { lead, service, private: isPrivate }: Incident): Promise<void> {
    const users = new Set([...(lead ? [lead.id] : []), ...(isPrivate ? [] : team.approversFor(service))]);
    if (users.size > 0) await slack.client.conversations.invite({ channel, users: [...users].join(","), force: true });
  }

  async function deliver({ incidentId, signal }: Job): Promise<void> {
    const ledger = slackLedger(sql, incidentId);
    const incident = await incidents.load(incidentId);
    const channel = await ensureChannel(incident, ledger);
    const poster = createPoster({ slack, ledger, channel, readArtifact: (path) => artifacts.read(incidentId, path) });

    const cursor = await ledger.cursor();
    if (cursor === 0) {
      const timestamp = await poster.sendMessage(pinnedCard(incident));
      await unlessRefused(slack.client.pins.add({ channel, timestamp }));
      await unlessRefused(invite(channel, incident));
    }
    const events = await incidents.events(incidentId, cursor);
    for (const event of events.filter(({ seq }) => seq <= incident.version)) {
      signal.throwIfAborted();
      for (const post of postsFor(event, incident, team)) await unlessRefused(poster.send(post));
      await ledger.advance(event.seq);
    }
    await unlessRefused(poster.refresh(liveCards(incident, team)));
  }

  return (job) =>
    deliver(job).catch((error: unknown) => {
      throw error instanceof WebAPIRateLimitedError ? new RetryLater(error.retryAfter * 1000) : error;
    });
}
