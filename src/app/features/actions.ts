import { resolve } from "node:path";
import { mapValues, pick } from "es-toolkit";
import { DEPLOYER } from "../../../agents/deployer/actor.ts";
import { createEvaluate } from "../../../agents/deployer/checks.ts";
import { executeJob } from "../../../agents/deployer/execute.ts";
import { createGoals } from "../../../agents/deployer/goals.ts";
import { createMetricReader } from "../../../agents/deployer/metric-reader.ts";
import { planJob } from "../../../agents/deployer/plan.ts";
import { playbookJob } from "../../../agents/deployer/playbook.ts";
import { safeCommandJob } from "../../../agents/deployer/safe-command.ts";
import { screenJob } from "../../../agents/deployer/screen.ts";
import { proposalWriter } from "../../../agents/deployer/write-proposal.ts";
import type { Settings } from "../../config/load.ts";
import { remindOrExpire } from "../../incident/actions/approval.ts";
import type { Policy } from "../../incident/actions/proposal.ts";
import type { ApprovalRules } from "../../incident/actions/reach.ts";
import { problemsInServiceActions } from "../../incident/actions/validate-config.ts";
import type { Shell } from "../../incident/ports.ts";
import { EXECUTE, EXPIRE, FOLLOW_PLAYBOOK, PLAN, RUN_SAFE, SCREEN } from "../../incident/work.ts";
import { countMutations } from "../../shell/mutations.ts";
import { ownFileIn } from "../../shell/own-files.ts";
import { actionControls } from "../../slack/controls/actions.ts";
import { operationControls } from "../../slack/controls/operations.ts";
import { proposalControls } from "../../slack/controls/proposals.ts";
import { createExecutionLocks } from "../../store/execution-locks.ts";
import { workloadFinder } from "../../telemetry/kubernetes/find-workload.ts";
import { catalogueOf } from "../catalogue.ts";
import type { Core, Feature, Services } from "../services.ts";

function policyOf(shell: Shell, { config, configDir, dataDir }: Settings): Policy {
  const riskIn: Policy["riskIn"] = (command) => {
    const { blastRadius, reason } = shell.classify(command);
    return blastRadius === "safe" ? undefined : reason;
  };
  const mutationsIn: Policy["mutationsIn"] = (line) => countMutations(line, (command) => riskIn(command) === undefined);
  return {
    freeForm: config.actions.freeForm,
    riskIn,
    mutationsIn,
    ownFileIn: (command) => ownFileIn(command, { configDir, dataDir }),
  };
}

const approvalRulesOf = ({ approvers, actions, services }: Settings["config"]): ApprovalRules => ({
  overall: { approvers, approvalsNeeded: actions.approvalsNeeded },
  services: mapValues(services, (service) => pick(service, ["approvers", "approvalsNeeded"])),
});

export function actions(
  { incidents, artifacts, db, redact, log }: Core,
  settings: Settings,
  { telemetry, playbooks, shell, isApprover, runApproved, modelFor }: Services,
): Feature {
  const { config, configDir, variables } = settings;
  const catalogue = catalogueOf(config);
  const { serviceActions } = catalogue;
  const clusters = config.providers.filter((provider) => provider.type === "kubernetes");
  const writeProposal = proposalWriter(catalogue, workloadFinder(clusters, variables));
  const policy = policyOf(shell, settings);
  const locks = createExecutionLocks(db, incidents);
  const metricReader = createMetricReader(telemetry, config.recovery);
  const evaluate = createEvaluate(shell, metricReader, redact);
  for (const problem of problemsInServiceActions(serviceActions, policy, [...telemetry.metrics.keys()]))
    log.warn(problem);

  return {
    jobs: {
      [PLAN.kind]: planJob({
        incidents,
        artifacts,
        telemetry,
        catalogue,
        writeProposal,
        policy,
        shell,
        locks,
        redact,
        freeForm: config.actions.freeForm,
        model: modelFor(config.agents.deployer),
        principles: resolve(configDir, config.principles),
      }),
      [SCREEN.kind]: screenJob({
        incidents,
        policy,
        serviceActions,
        evaluate,
        goals: createGoals(telemetry, serviceActions, config.recovery),
        metricReader,
        runWithWriteAccess: runApproved,
        expiryMinutes: config.actions.expiryMinutes,
        approvalRules: approvalRulesOf(config),
        locks,
      }),
      [EXECUTE.kind]: executeJob({
        incidents,
        locks,
        evaluate,
        run: runApproved,
        warn: (err) => log.warn({ err }, "Could not store a command's result; still trying"),
        settleSeconds: config.actions.settleSeconds,
        pollSeconds: config.recovery.pollSeconds,
      }),
      [RUN_SAFE.kind]: safeCommandJob({ incidents, shell, locks }),
      [FOLLOW_PLAYBOOK.kind]: playbookJob({ incidents, shell, locks, playbooks, evaluate, redact }),
      async [EXPIRE.kind]({ incidentId, ref }) {
        await incidents.decide(incidentId, DEPLOYER, remindOrExpire(ref));
      },
    },
    controls: [
      proposalControls({ incidents, isApprover, catalogue, writeProposal, policy, redact }),
      actionControls(incidents, isApprover),
      operationControls({ incidents, locks, isApprover, playbooks, policy, redact }),
    ],
  };
}
