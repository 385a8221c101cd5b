import { executeJob } from "../../../agents/deployer/execute.ts";
import { planJob } from "../../../agents/deployer/plan.ts";
import { EXECUTE, PLAN } from "../../incident/work.ts";
import { runApproved } from "../../shell/run-approved.ts";
import { actionControls } from "../../slack/controls/actions.ts";
import type { Feature, Services } from "../services.ts";

export function actions(services: Services): Feature {
  const { incidents, artifacts, telemetry, modelFor, redact, team, config, configDir, variables } = services;
  const options = { cwd: configDir, variables, timeoutMs: config.actions.timeoutSeconds * 1000 };
  return {
    jobs: {
      [PLAN.kind]: planJob({ incidents, artifacts, telemetry, redact, model: modelFor(config.agents.deployer) }),
      [EXECUTE.kind]: executeJob({ incidents, run: (command) => runApproved(command, options) }),
    },
    controls: [actionControls(incidents, team, redact)],
  };
}
