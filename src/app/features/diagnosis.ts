import { resolve } from "node:path";
import { answerJob } from "../../../agents/diagnoser/answer.ts";
import { diagnoseJob } from "../../../agents/diagnoser/diagnose.ts";
import type { DiagnoserParts } from "../../../agents/diagnoser/run.ts";
import { createSeats } from "../../../agents/diagnoser/seats.ts";
import { followPlaybook } from "../../incident/actions/playbook-run.ts";
import { ANSWER } from "../../incident/diagnosis/steering.ts";
import { DIAGNOSE } from "../../incident/work.ts";
import { measureDiagnoses } from "../../observability/diagnosis.ts";
import { diagnosisControls } from "../../slack/controls/diagnosis.ts";
import { createTriage } from "../../triage/triage.ts";
import type { Feature, Services } from "../services.ts";

export function diagnosis(services: Services): Feature {
  const { telemetry, config, configDir } = services;
  const parts: DiagnoserParts = {
    ...services,
    triage: createTriage(),
    followPlaybook,
    catalogue: config.services,
    model: services.modelFor(config.agents.diagnoser),
    seats: createSeats(config.diagnosis.maxAtOnce),
    guidance: {
      principles: resolve(configDir, config.principles),
      antiPatterns: resolve(configDir, config.diagnosis.antiPatterns),
    },
    setup: {
      metricProviders: [...telemetry.metrics.keys()],
      configuredActions: Object.fromEntries(
        Object.entries(config.services).map(([name, { actions }]) => [name, actions]),
      ),
    },
    onEnded: measureDiagnoses(services.registry),
  };
  return {
    jobs: { [DIAGNOSE.kind]: diagnoseJob(parts), [ANSWER.kind]: answerJob(parts) },
    controls: [diagnosisControls(services)],
  };
}
