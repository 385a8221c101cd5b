import type { Settings } from "../../config/load.ts";
import { DELIVER } from "../../incident/work.ts";
import type { Controls } from "../../slack/controls/define.ts";
import { CATCH_UP, catchUpJob } from "../../slack/delivery/catch-up.ts";
import { deliveryJob } from "../../slack/delivery/deliver.ts";
import type { Core, Feature, Services } from "../services.ts";

/** Messages that were missed go to the same `controls` that would have heard them live. */
export function delivery(
  { pacedSlack: slack, db: sql, incidents, artifacts, log }: Core,
  { config }: Settings,
  { team }: Services,
  controls: Controls[],
): Feature {
  async function hear(message: object): Promise<void> {
    for (const { events } of controls) await events?.message?.(message);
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
      [CATCH_UP.kind]: catchUpJob({ slack: slack.lowPriority, sql, incidents, hear }),
    },
  };
}
