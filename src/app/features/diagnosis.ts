import { resolve } from "node:path";
import { answerJob } from "../../../agents/diagnoser/answer.ts";
import { diagnoseJob } from "../../../agents/diagnoser/diagnose.ts";
import { createModelSlots } from "../../../agents/diagnoser/model-slots.ts";
import type { DiagnoserDeps } from "../../../agents/diagnoser/run.ts";
import { drawChart } from "../../charts/draw.ts";
import type { Settings } from "../../config/load.ts";
import { remedyFinder } from "../../incident/actions/choose-remedy.ts";
import { followPlaybook } from "../../incident/actions/playbook-run.ts";
import { ANSWER } from "../../incident/diagnosis/steering.ts";
import { DIAGNOSE } from "../../incident/work.ts";
import { measureDiagnoses } from "../../observability/diagnosis.ts";
import { diagnosisControls } from "../../slack/controls/diagnosis.ts";
import { createTriage } from "../../triage/triage.ts";
import { catalogueOf } from "../catalogue.ts";
import type { Core, Feature, Services } from "../services.ts";

export function diagnosis(
  { incidents, artifacts, memory, slack, people, redact, registry, log }: Core,
  { config, configDir }: Settings,
  { telemetry, playbooks, shell, isApprover, isGuest, modelFor }: Services,
): Feature {
  const catalogue = catalogueOf(config);
  const deps: DiagnoserDeps = {
    incidents,
    artifacts,
    memory,
    telemetry,
    playbooks,
    shell,
    findRemedy: remedyFinder(catalogue),
    redact,
    triage: createTriage(),
    drawChart,
    onChartFailed: (err) => log.warn({ err }, "Could not draw a chart"),
    followPlaybook,
    catalogue,
    model: modelFor(config.agents.diagnoser),
    modelSlots: createModelSlots(config.diagnosis.maxAtOnce),
    guidance: {
      principles: resolve(configDir, config.principles),
      antiPatterns: resolve(configDir, config.diagnosis.antiPatterns),
    },
    onEnded: measureDiagnoses(registry),
  };
  return {
    jobs: { [DIAGNOSE.kind]: diagnoseJob(deps), [ANSWER.kind]: answerJob(deps) },
    controls: [diagnosisControls({ incidents, artifacts, slack, people, isApprover, isGuest })],
  };
}
