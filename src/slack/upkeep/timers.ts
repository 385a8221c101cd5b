import { after, isOpen, MINUTE, SYSTEM } from "../../incident/basics.ts";
import { accept } from "../../incident/decision.ts";
import { nextDuty, nudgeIfDue, type Timetable } from "../../incident/lifecycle/duties.ts";
import type { IncidentLog } from "../../incident/ports.ts";
import type { JobHandler } from "../../incident/work.ts";
import type { Logger } from "../../observability/logger.ts";
import type { Sql } from "../../store/database.ts";
import { slackLedger } from "../../store/slack-ledger.ts";
import type { Slack } from "../client.ts";
import { lastingRefusal } from "../delivery/refusals.ts";

const LONGEST_WAIT_FOR_DELIVERY_MS = 60 * MINUTE;

export interface TimerParts {
  slack: Slack;
  sql: Sql;
  incidents: IncidentLog;
  timetable: Timetable;
  log: Logger;
}

/** Does what is due, and comes back when the next thing is. */
export function keepTimeJob({ slack: { client }, sql, incidents, timetable, log }: TimerParts): JobHandler {
  async function archive(incidentId: string, channel: string): Promise<void> {
    try {
      await client.conversations.archive({ channel });
    } catch (error) {
      const refusal = lastingRefusal(error);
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
    const duty = nextDuty(incident, timetable, now);
    if (!duty || duty.at > now) return duty?.at;
    if (duty.fact.type === "channel_archived" && incident.channel) {
      // An archived channel takes no more posts, and the postmortem may still be on its way.
      const overdueMs = now.getTime() - duty.at.getTime();
      const delivered = (await slackLedger(sql, incidentId).cursor()) >= incident.version;
      if (!delivered && overdueMs < LONGEST_WAIT_FOR_DELIVERY_MS) return after(now, Math.max(overdueMs, 500));
      await archive(incidentId, incident.channel.id);
      return undefined;
    }
    await incidents.decide(incidentId, SYSTEM, nudgeIfDue(timetable));
    return now;
  };
}
