import { diagnoseJob } from "../../../agents/diagnoser/diagnose.ts";
import { DIAGNOSE } from "../../incident/work.ts";
import { diagnosisControls } from "../../slack/controls/diagnosis.ts";
import type { Feature, Services } from "../services.ts";

export const diagnosis = ({ incidents, artifacts, telemetry, modelFor, redact, config }: Services): Feature => ({
  jobs: {
    [DIAGNOSE.kind]: diagnoseJob({ incidents, artifacts, telemetry, redact, model: modelFor(config.agents.diagnoser) }),
  },
  controls: [diagnosisControls(incidents)],
});
