import { recordPrecondition, requestApproval, withdrawAction } from "../../src/incident/actions/approval.ts";
import type { CommandResult } from "../../src/incident/actions/events.ts";
import { showPause } from "../../src/incident/actions/execution.ts";
import { checkPolicy, type Policy } from "../../src/incident/actions/proposal.ts";
import { type ApprovalRules, reachOf } from "../../src/incident/actions/reach.ts";
import type { ServiceActions } from "../../src/incident/actions/service-actions.ts";
import { type Action, findAction, isRemedy } from "../../src/incident/actions/state.ts";
import { sequence } from "../../src/incident/decision.ts";
import type { ExecutionLocks, IncidentLog } from "../../src/incident/ports.ts";
import { configuredCriteria } from "../../src/incident/recovery/configured.ts";
import type { Goal } from "../../src/incident/recovery/criteria.ts";
import type { Incident } from "../../src/incident/state.ts";
import type { JobHandler } from "../../src/incident/work.ts";
import { after, MINUTE } from "../../src/lib/time.ts";
import { findDenial } from "./access.ts";
import { DEPLOYER } from "./actor.ts";
import type { Evaluate } from "./checks.ts";
import type { Goals } from "./goals.ts";
import type { MetricReader } from "./metric-reader.ts";

export interface ScreenerDeps {
  incidents: IncidentLog;
  policy: Policy;
  serviceActions: ServiceActions;
  evaluate: Evaluate;
  goals: Goals;
  metricReader: MetricReader;
  runWithWriteAccess(command: string): Promise<CommandResult>;
  expiryMinutes: number;
  approvalRules: ApprovalRules;
  locks: Pick<ExecutionLocks, "pausedBy">;
}

async function criteriaFor(
  action: Action,
  incident: Incident,
  { goals, serviceActions }: ScreenerDeps,
  signal: AbortSignal,
): Promise<Goal | undefined> {
  if (!isRemedy(action)) return undefined;
  const configured = configuredCriteria(serviceActions, action.target);
  const criteria = action.criteria ?? (await goals.main(incident, signal, action.target));
  const traffic = configured?.provider === criteria?.provider ? configured?.trafficQuery : undefined;
  return criteria && { ...criteria, trafficQuery: criteria.trafficQuery ?? traffic };
}

/** Every proposal, whoever made it, passes here before an approver sees it. */
export function screenJob(deps: ScreenerDeps): JobHandler {
  const { incidents, policy, evaluate, metricReader, expiryMinutes, approvalRules } = deps;

  return async ({ incidentId, ref: actionId, signal }) => {
    const incident = await incidents.load(incidentId);
    const action = findAction(incident.actions, actionId);
    if (action?.status !== "screening") return;
    const objection = checkPolicy(action, action.proposedBy, policy);
    if (objection) {
      await incidents.decide(incidentId, DEPLOYER, withdrawAction(actionId, "refused", objection));
      return;
    }

    const denial = await findDenial(action.access ?? [], deps.runWithWriteAccess);
    if (denial) {
      await incidents.decide(incidentId, DEPLOYER, withdrawAction(actionId, "left_to_person", denial));
      return;
    }

    const wanted = await criteriaFor(action, incident, deps, signal);
    const [precondition, criteria] = await Promise.all([
      evaluate(action.preconditions, signal),
      wanted && metricReader.freeze(wanted, incident, signal),
    ]);
    signal.throwIfAborted();
    const request = requestApproval({
      type: "approval_requested",
      actionId,
      expiresAt: after(new Date(), expiryMinutes * MINUTE).toISOString(),
      ...reachOf(action, incident.actions, approvalRules),
      criteria,
    });
    const steps = precondition ? sequence(recordPrecondition(actionId, precondition), request) : request;
    await incidents.decide(incidentId, DEPLOYER, sequence(steps, showPause(await deps.locks.pausedBy())));
  };
}
