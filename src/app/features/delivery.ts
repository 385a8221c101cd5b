import { DELIVER } from "../../incident/work.ts";
import { recordCorrection } from "../../slack/controls/postmortem.ts";
import { recordReply } from "../../slack/controls/replies.ts";
import { CATCH_UP, catchUpJob } from "../../slack/delivery/catch-up.ts";
import { deliveryJob } from "../../slack/delivery/deliver.ts";
import { recordFixAnswer } from "../../slack/fix-answers.ts";
import type { Feature, Services } from "../services.ts";

export function delivery(services: Services): Feature {
  const { pacedSlack: slack, db: sql, incidents, artifacts, team, config, log } = services;
  const replies = { ...services, sql, batchSeconds: config.diagnosis.replyBatchSeconds };
  async function hear(message: object): Promise<void> {
    await recordReply(replies, message);
    await recordCorrection(replies, message);
    await recordFixAnswer(replies, message);
  }
  return {
    jobs: {
      [DELIVER.kind]: deliveryJob({
        slack,
        sql,
        incidents,
        artifacts,
        team,
        announcements: config.announcements.channel,
        log,
      }),
      [CATCH_UP.kind]: catchUpJob({ slack: slack.unhurried, sql, incidents, hear }),
    },
  };
}
