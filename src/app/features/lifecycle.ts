import { speller } from "../../config/sections/services.ts";
import { apiRoutes } from "../../http/api.ts";
import type { Timetable } from "../../incident/lifecycle/duties.ts";
import { ANNOUNCE, FURNISH, KEEP_TIME } from "../../incident/lifecycle/upkeep.ts";
import { lifecycleControls } from "../../slack/controls/lifecycle.ts";
import { observationControls } from "../../slack/controls/observations.ts";
import { overviewControls } from "../../slack/controls/overview.ts";
import { replyControls } from "../../slack/controls/replies.ts";
import { startControls } from "../../slack/controls/start.ts";
import { announceJob } from "../../slack/upkeep/announcements.ts";
import { furnishJob } from "../../slack/upkeep/furnish.ts";
import { keepTimeJob } from "../../slack/upkeep/timers.ts";
import type { Feature, Services } from "../services.ts";

const timetableOf = ({ config, team }: Services): Timetable => ({
  escalateAfterMinutes: config.escalation.afterMinutes,
  escalationSteps: (service) =>
    config.escalation.steps ?? [[...team.approversFor(service), ...team.approverGroupsFor(service)]],
  updateEveryMinutes: config.updates.everyMinutes,
  archiveAfterHours: config.channels.archiveAfterHours,
});

export function lifecycle(services: Services): Feature {
  const { incidents, db: sql, pacedSlack, team, config, env, log } = services;
  const upkeep = { slack: pacedSlack, sql, incidents, log };
  const listening = { ...services, sql, batchSeconds: config.diagnosis.replyBatchSeconds };
  return {
    jobs: {
      [FURNISH.kind]: furnishJob({ ...upkeep, team, config }),
      [ANNOUNCE.kind]: announceJob({ ...upkeep, channel: config.announcements.channel }),
      [KEEP_TIME.kind]: keepTimeJob({ ...upkeep, timetable: timetableOf(services) }),
    },
    controls: [
      startControls({ ...services, spell: speller(config.services) }),
      overviewControls({ ...services, sql }),
      observationControls(listening),
      replyControls(listening),
      lifecycleControls(services),
    ],
    routes: [apiRoutes(incidents, env.SITREP_API_TOKEN)],
  };
}
