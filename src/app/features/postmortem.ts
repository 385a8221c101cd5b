import { resolve } from "node:path";
import { narrator } from "../../../agents/postmortemer/narrate.ts";
import { readGuidance } from "../../../agents/shared/guidance.ts";
import { drawChart } from "../../charts/draw.ts";
import type { Settings } from "../../config/load.ts";
import { REFRESH_POSTMORTEM } from "../../incident/postmortem/decide.ts";
import { WRITE_POSTMORTEM } from "../../incident/work.ts";
import { MINUTE } from "../../lib/time.ts";
import { principlesIn } from "../../postmortem/principles.ts";
import { postmortemJob, refreshJob } from "../../postmortem/publish.ts";
import { postmortemControls } from "../../slack/controls/postmortem.ts";
import type { Core, Feature, Services } from "../services.ts";

export function postmortem(
  { incidents, artifacts, changes, db: sql, slack, people, visibility, redact, log }: Core,
  { config, configDir }: Settings,
  { telemetry, isApprover, isGuest, modelFor }: Services,
): Feature {
  const model = modelFor(config.agents.postmortemer);
  const principles = async (): Promise<string[]> =>
    principlesIn(redact((await readGuidance(resolve(configDir, config.principles))) ?? ""));
  return {
    jobs: {
      [WRITE_POSTMORTEM.kind]: postmortemJob({
        incidents,
        artifacts,
        changes,
        sql,
        measuring: { telemetry, artifacts, drawChart, redact, lookbackMs: config.telemetry.lookbackMinutes * MINUTE },
        redact,
        log,
        principles,
        narrate: model && narrator(model),
      }),
      [REFRESH_POSTMORTEM.kind]: refreshJob(incidents),
    },
    controls: [postmortemControls({ incidents, sql, slack, people, visibility, isApprover, isGuest })],
  };
}
