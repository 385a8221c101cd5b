import { after } from "../../lib/time.ts";
import type { Actor, Person } from "../basics.ts";
import type { IncidentEvent } from "../events.ts";
import type { FixedCriteria } from "../recovery/criteria.ts";
import type { CheckResult } from "./check.ts";
import { type CommandResult, type LapseCause, type Quorum, succeeded } from "./events.ts";
import type { Proposal } from "./proposal.ts";

export interface Action extends Proposal {
  id: string;
  /** It is `screening` until its precondition has passed, and only then `proposed` to the approvers. */
  status: "screening" | "proposed" | "approved" | "rejected" | "lapsed" | "running" | "executed" | "failed" | "unknown";
  criteria?: FixedCriteria;
  proposedBy: Actor;
  proposedSeq: number;
  /** Of its commands as they were proposed. */
  seal?: number;
  /** Set on an automatic revert: the action whose approval covers it. */
  approvedWithId?: string;
  request?: { at: string; expiresAt: string; approvalsNeeded: number; reminded?: boolean };
  approvals: readonly Person[];
  /** The approvals that it still lacks. An action with no target has the service "". */
  lacking?: readonly Quorum[];
  alsoLocked?: readonly string[];
  decidedBy?: Actor;
  rejectionReason?: string;
  lapseReason?: string;
  lapseCause?: LapseCause;
  /** Why it has not started, or would not if it were approved. */
  heldFor?: string;
  precondition?: CheckResult;
  postcondition?: CheckResult;
  /** The `seq` of its start, which orders changes. */
  startedSeq?: number;
  startedAt?: string;
  result?: CommandResult;
  finishedAt?: string;
  /** Sitrep stopped while it ran. `presentState` is what its postcondition said afterwards. */
  interrupted?: boolean;
  presentState?: CheckResult;
  /** Who settled an unknown outcome. */
  clearedBy?: Actor;
  /** A person changed something by hand while it ran. */
  manualChangeDuringRun?: boolean;
  /** The latest call for a person. */
  escalation?: { seq: number; reason: string };
  undone?: boolean;
  /** A DeployResult has told of it. */
  reported?: boolean;
}

export const isPending = ({ status }: Action): boolean =>
  status === "screening" || status === "proposed" || status === "approved";

/** It never ran, and never will. */
export const isOver = ({ status }: Action): boolean => status === "rejected" || status === "lapsed";

/** The command has succeeded, and its postcondition has no verdict yet. */
export const isSettling = ({ status, postconditions, postcondition, clearedBy }: Action): boolean =>
  status === "executed" && Boolean(postconditions?.length) && !postcondition && !clearedBy;

const isRunning = (action: Action): boolean => action.status === "running" || isSettling(action);

export const isInFlight = (action: Action): boolean => isPending(action) || isRunning(action);

export const isRemedy = ({ undoesId, followUp }: Proposal): boolean => !undoesId && !followUp;

export const runningAction = (actions: readonly Action[]): Action | undefined => actions.find(isRunning);

export const findAction = (actions: readonly Action[], actionId: string): Action | undefined =>
  actions.find(({ id }) => id === actionId);

export const revertOf = (actions: readonly Action[], actionId: string): Action | undefined =>
  actions.find(({ approvedWithId }) => approvedWithId === actionId);

export const waitingReverts = (actions: readonly Action[]): Action[] =>
  actions.filter((action) => action.approvedWithId && isPending(action));

/** An action keeps its target from the moment it may start until it, and any revert of it, has a known outcome. */
export const holdsTarget = (actions: readonly Action[], actionId: string): boolean =>
  [findAction(actions, actionId), revertOf(actions, actionId)].some(
    (action) => action && (action.status === "approved" || action.status === "unknown" || isRunning(action)),
  );

function changeTo(action: Action, event: IncidentEvent): Partial<Action> {
  switch (event.type) {
    case "action_checked":
      return { [event.stage]: { status: event.status, detail: event.detail } };
    case "approval_requested": {
      const { at, expiresAt, approvalsNeeded, alsoNeeded = [], alsoLocked, criteria } = event;
      const lacking = [{ service: action.target ?? "", approvalsNeeded }, ...alsoNeeded];
      return { status: "proposed", request: { at, expiresAt, approvalsNeeded }, lacking, alsoLocked, criteria };
    }
    case "approval_reminded":
      return { request: action.request && { ...action.request, reminded: true } };
    case "action_approved": {
      const approvals = event.actor.kind === "person" ? [...action.approvals, event.actor] : action.approvals;
      const { countsFor = [action.target ?? ""] } = event;
      const lacking = (action.lacking ?? [])
        .map((one) => ({ ...one, approvalsNeeded: one.approvalsNeeded - Number(countsFor.includes(one.service)) }))
        .filter(({ approvalsNeeded }) => approvalsNeeded > 0);
      return { approvals, lacking, ...(lacking.length === 0 && { status: "approved", decidedBy: event.actor }) };
    }
    case "action_rejected":
      return { status: "rejected", decidedBy: event.actor };
    case "rejection_explained":
      return { rejectionReason: event.reason };
    case "action_lapsed":
      return { status: "lapsed", lapseReason: event.reason, lapseCause: event.cause };
    case "action_held":
      return { heldFor: event.reason };
    case "action_released":
      return { heldFor: undefined };
    case "action_escalated":
      return { escalation: { seq: event.seq, reason: event.reason } };
    case "action_started":
      return { status: "running", startedSeq: event.seq, startedAt: event.at, heldFor: undefined };
    case "action_finished":
      return { status: succeeded(event.result) ? "executed" : "failed", result: event.result, finishedAt: event.at };
    case "action_outcome_unknown":
      return { status: "unknown", interrupted: true, presentState: event.postcondition };
    case "action_cleared":
      return { status: event.tookEffect ? "executed" : "failed", clearedBy: event.actor };
    case "undone_by_hand":
      return { undone: true };
    default:
      return {};
  }
}

/** A revert takes over its action's approval, and may wait as long as that request could. */
function coveredBy(
  { id, approvals, decidedBy, request, alsoLocked }: Action,
  at: string,
): Partial<Action> & Pick<Action, "status" | "approvals"> {
  const renewed = request && {
    ...request,
    at,
    expiresAt: after(at, Date.parse(request.expiresAt) - Date.parse(request.at)).toISOString(),
  };
  return { status: "approved", approvals, decidedBy, approvedWithId: id, request: renewed, alsoLocked };
}

export function evolveActions(actions: readonly Action[], event: IncidentEvent): readonly Action[] {
  if (event.type === "action_proposed") {
    const { actionId: id, proposal, seal, approvedWithId, actor: proposedBy } = event;
    const covering = findAction(actions, approvedWithId ?? "");
    const approval = covering ? coveredBy(covering, event.at) : { status: "screening" as const, approvals: [] };
    return [...actions, { ...proposal, id, proposedBy, proposedSeq: event.seq, seal, ...approval }];
  }
  if (event.type === "deploy_ended") return actions.map((action) => ({ ...action, reported: true }));
  if (event.type === "manual_change_recorded") {
    return actions.map((action) => (isRunning(action) ? { ...action, manualChangeDuringRun: true } : action));
  }
  if (!("actionId" in event)) return actions;

  const before = actions.find(({ id }) => id === event.actionId);
  if (!before) return actions;
  const changed = { ...before, ...changeTo(before, event) };
  return actions.map((action) => {
    if (action === before) return changed;
    return action.id === changed.undoesId && changed.status === "executed" ? { ...action, undone: true } : action;
  });
}

/** The services whose approvers have a say in it. */
export const decidingServices = ({ target = "", lacking = [] }: Action): string[] => [
  ...new Set([target, ...lacking.map(({ service }) => service)]),
];
