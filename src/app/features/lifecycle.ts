import { hasModel } from "../../config/environment.ts";
import type { Settings } from "../../config/load.ts";
import { speller } from "../../config/sections/services.ts";
import { apiRoutes } from "../../http/api.ts";
import { ANNOUNCE, RUN_TIMERS, SYNC_CHANNEL_SETUP } from "../../incident/lifecycle/jobs.ts";
import type { TimerSettings } from "../../incident/lifecycle/timers.ts";
import { announceJob } from "../../slack/channel/announcements.ts";
import { channelSetupJob } from "../../slack/channel/setup.ts";
import { timersJob } from "../../slack/channel/timers.ts";
import { lifecycleControls } from "../../slack/controls/lifecycle.ts";
import { observationControls } from "../../slack/controls/observations.ts";
import { overviewControls } from "../../slack/controls/overview.ts";
import { replyControls } from "../../slack/controls/replies.ts";
import { startControls } from "../../slack/controls/start.ts";
import type { Core, Feature, Services } from "../services.ts";

const timerSettingsOf = (config: Settings["config"]): TimerSettings => ({
  escalateAfterMinutes: config.escalation.afterMinutes,
  escalationSteps: (service = "") =>
    config.escalation.steps ?? [config.services[service]?.approvers ?? config.approvers],
  updateEveryMinutes: config.updates.everyMinutes,
  archiveAfterHours: config.channels.archiveAfterHours,
});

export function lifecycle(
  { incidents, db: sql, slack, pacedSlack, people, visibility, redact, log }: Core,
  { config, env }: Settings,
  { isApprover, isGuest }: Services,
): Feature {
  const replyDeps = { incidents, sql, slack, people, isGuest, batchSeconds: config.diagnosis.replyBatchSeconds };
  return {
    jobs: {
      [SYNC_CHANNEL_SETUP.kind]: channelSetupJob({ slack: pacedSlack, sql, incidents, log, config }),
      [ANNOUNCE.kind]: announceJob({ slack: pacedSlack, sql, incidents, log, channel: config.announcements.channel }),
      [RUN_TIMERS.kind]: timersJob({
        slack: pacedSlack,
        sql,
        incidents,
        log,
        timerSettings: timerSettingsOf(config),
      }),
    },
    controls: [
      startControls({ incidents, slack, people, redact, spell: speller(config.services) }),
      overviewControls({
        incidents,
        sql,
        slack,
        visibility,
        isApprover,
        isGuest,
        tokenBudget: hasModel(env) ? config.tokenBudget : undefined,
      }),
      observationControls(replyDeps),
      replyControls(replyDeps),
      lifecycleControls({ incidents, slack, people }),
    ],
    routes: [apiRoutes(incidents, env.SITREP_API_TOKEN)],
  };
}
