import { isOpen, SYSTEM } from "../../incident/basics.ts";
import { accept } from "../../incident/decision.ts";
import { nextTimer, nudgeIfDue, type TimerSettings } from "../../incident/lifecycle/timers.ts";
import type { IncidentLog } from "../../incident/ports.ts";
import type { JobHandler } from "../../incident/work.ts";
import { after, MINUTE } from "../../lib/time.ts";
import type { Logger } from "../../observability/logger.ts";
import type { Sql } from "../../store/database.ts";
import { slackLedger } from "../../store/slack-ledger.ts";
import { permanentError } from "../delivery/errors.ts";
import type { Slack } from "../transport/client.ts";

const LONGEST_WAIT_FOR_DELIVERY_MS = 60 * MINUTE;

export interface TimerDeps {
  slack: Slack;
  sql: Sql;
  incidents: IncidentLog;
  timerSettings: TimerSettings;
  log: Logger;
}

/** Does what is due, and comes back when the next thing is. */
export function timersJob({ slack: { client }, sql, incidents, timerSettings, log }: TimerDeps): JobHandler {
  async function archive(incidentId: string, channel: string): Promise<void> {
    try {
      await client.conversations.archive({ channel });
    } catch (error) {
      const refusal = permanentError(error);
      if (!refusal) throw error;
      if (refusal !== "already_archived")
        return log.warn({ incidentId, refusal }, "Slack refused to archive a channel");
    }
    await incidents.decide(incidentId, SYSTEM, (incident) =>
      accept(incident.archived || isOpen(incident) ? [] : [{ type: "channel_archived" }]),
    );
  }

  return async ({ incidentId }) => {
    const incident = await incidents.load(incidentId);
    const now = new Date();
    const timer = nextTimer(incident, timerSettings, now);
    if (!timer || timer.at > now) return timer?.at;
    if (timer.fact.type === "channel_archived" && incident.channel) {
      // An archived channel takes no more posts, and the postmortem may still be on its way.
      const overdueMs = now.getTime() - timer.at.getTime();
      const delivered = (await slackLedger(sql, incidentId).cursor()) >= incident.version;
      if (!delivered && overdueMs < LONGEST_WAIT_FOR_DELIVERY_MS) return after(now, Math.max(overdueMs, 500));
      await archive(incidentId, incident.channel.id);
      return undefined;
    }
    await incidents.decide(incidentId, SYSTEM, nudgeIfDue(timerSettings));
    return now;
  };
}
