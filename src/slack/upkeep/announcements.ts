import { announcedUpdate, announcement } from "../../../blocks/announcements.ts";
import type { IncidentLog } from "../../incident/ports.ts";
import type { JobHandler } from "../../incident/work.ts";
import type { Logger } from "../../observability/logger.ts";
import type { Sql } from "../../store/database.ts";
import { slackLedger } from "../../store/slack-ledger.ts";
import { refusalOf } from "../client.ts";
import type { PacedSlack } from "../delivery/paced.ts";
import { keepMessage } from "../delivery/poster.ts";

export interface AnnouncementParts {
  slack: PacedSlack;
  sql: Sql;
  incidents: IncidentLog;
  channel: string | undefined;
  log: Logger;
}

export const announceJob =
  ({ slack, sql, incidents, channel, log }: AnnouncementParts): JobHandler =>
  async ({ incidentId, ref }): Promise<void> => {
    if (!channel) return;
    const incident = await incidents.load(incidentId);
    if (incident.private) return;
    const [event] = ref ? await incidents.events(incidentId, Number(ref) - 1) : [];
    const post = event?.type === "update_posted" ? announcedUpdate(incident, event) : announcement(incident);
    await keepMessage({ slack, ledger: slackLedger(sql, incidentId), incidentId, log }, post, { channel }).catch(
      (error: unknown) => {
        const refusal = refusalOf(error);
        if (!refusal) throw error;
        log.error({ refusal, channel }, "Slack refused an announcement: is the bot in announcements.channel?");
      },
    );
  };
