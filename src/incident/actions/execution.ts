import { after, MINUTE } from "../../lib/time.ts";
import { accept, type Decider, record, refuse, schedule, sequence } from "../decision.ts";
import { shiftTo } from "../lifecycle/transition.ts";
import { watchRecovery } from "../recovery/decide.ts";
import type { Incident } from "../state.ts";
import { DIAGNOSE, EXECUTE } from "../work.ts";
import { afterActionEnded } from "./after-action.ts";
import { hasExpired, NOT_APPROVER, withAction } from "./approval.ts";
import type { CheckResult } from "./check.ts";
import { type CommandResult, describeResult, succeeded } from "./events.ts";
import { commandChecksum, isAltered } from "./proposal.ts";
import { nextActionId } from "./propose.ts";
import { undoOf } from "./rollback.ts";
import { cancelRequests } from "./run.ts";
import { type Action, isInFlight, isRemedy, isSettling, runningAction } from "./state.ts";

/** How late a verdict may come and still start a revert. Later, the system may have moved on. */
const REVERT_WITHIN = 5 * MINUTE;

const nothing: Decider = () => accept();

export const holdAction = (actionId: string, reason: string): Decider =>
  withAction(actionId, ({ status, heldFor }) =>
    accept(status === "approved" && heldFor !== reason ? [{ type: "action_held", actionId, reason }] : []),
  );

export const describePause = (pausedBy: string): string =>
  `${pausedBy} has paused all execution, until an approver types /incident resume`;

/** Puts a pause on the cards that wait for approval, or takes it off. */
export const showPause =
  (pausedBy: string | undefined): Decider =>
  ({ actions }) => {
    const reason = pausedBy && describePause(pausedBy);
    return accept(
      actions
        .filter(({ status, heldFor }) => status === "proposed" && heldFor !== reason)
        .map(({ id: actionId }) =>
          reason ? { type: "action_held", actionId, reason } : { type: "action_released", actionId },
        ),
    );
  };

/** Rule 3: the command may start only once this is stored, and only one worker can store it. */
export const startAction = (actionId: string): Decider =>
  withAction(actionId, (action) => (incident, context) => {
    const { status, command, inverse, followUp, approvedWithId } = action;
    if (status !== "approved") return refuse("not_approved", `Action ${actionId} is not waiting to run.`);
    if (hasExpired(action, context.now)) return refuse("late", "The approval has expired.");
    if (isAltered(action)) return refuse("altered", "This is not the command that was approved.");
    if (runningAction(incident.actions)) return refuse("busy", "Another action is running.");
    if (incident.closeRequest && !approvedWithId) return refuse("closing", "The incident is being closed.");
    return sequence(
      record({ type: "action_started", actionId, command, inverse, followUp }),
      followUp ? nothing : shiftTo("remediating"),
    )(incident, context);
  });

const stopOthers = ({ id }: Action, what: string): Decider =>
  cancelRequests(({ followUp }) => !followUp, "stopped", `${id} ${what}`);

const escalate = ({ id }: Action, reason: string): Decider =>
  sequence(record({ type: "action_escalated", actionId: id, reason }), shiftTo("investigating"));

/** The cause may have been misjudged. Whatever the diagnoser proposes next waits for a person too. */
const rediagnose = ({ diagnosisId }: Action): Decider => (diagnosisId ? schedule(DIAGNOSE) : nothing);

function tookEffect(action: Action): Decider {
  if (action.followUp) return nothing;
  return isRemedy(action) ? watchRecovery(action.criteria, action.id) : shiftTo("investigating");
}

function afterCommand(action: Action, result: CommandResult): Decider {
  if (succeeded(result)) return isSettling(action) ? schedule(EXECUTE) : tookEffect(action);
  if (action.followUp) return nothing;
  return sequence(
    stopOthers(action, "failed"),
    rediagnose(action),
    escalate(action, `it ${describeResult(result)}, and may have been partly applied. Nothing was undone.`),
  );
}

/** Safe to ask twice. A result that arrives after the outcome was called unknown replaces that. */
export const finishAction = (actionId: string, result: CommandResult): Decider =>
  withAction(actionId, ({ result: known, approvals, clearedBy }) => {
    if (known) return accept();
    return sequence(
      record({ type: "action_finished", actionId, result, approvedBy: [...approvals] }),
      clearedBy ? nothing : withAction(actionId, (action) => afterCommand(action, result)),
      afterActionEnded,
    );
  });

/** The approver saw this inverse on the card, so it needs no second approval. */
const revert =
  (action: Action, command: string): Decider =>
  (incident) => {
    const proposal = undoOf(action, command, `The postcondition of ${action.id} does not hold.`);
    const actionId = nextActionId(incident);
    return accept(
      [{ type: "action_proposed", actionId, proposal, seal: commandChecksum(proposal), approvedWithId: action.id }],
      [EXECUTE],
    );
  };

/** Why the approval no longer covers the inverse, if it does not. */
function checkRevert(action: Action, overdue: boolean): string | undefined {
  if (action.manualChangeDuringRun) return "a change was made by hand meanwhile";
  if (overdue) return "Sitrep was not able to check it in time";
  return isAltered(action) ? "its commands were scrubbed from the record" : undefined;
}

function afterPostcondition(action: Action, { status }: CheckResult, overdue: boolean): Decider {
  if (status === "pass") return tookEffect(action);
  if (action.followUp) return nothing;
  const handOver = (reason: string): Decider =>
    sequence(stopOthers(action, "could not be confirmed"), escalate(action, `its postcondition ${reason}`));
  if (status === "unknown") return handOver("could not be evaluated. Nothing was undone.");

  const { command, description } = action.inverse;
  if (!command)
    return sequence(handOver(`does not hold, and it must be undone by hand: ${description}`), rediagnose(action));
  const objection = checkRevert(action, overdue);
  if (objection) return handOver(`does not hold, but ${objection}. Nothing was undone.`);
  return sequence(handOver("does not hold, so it is being reverted."), revert(action, command), rediagnose(action));
}

/** `dueAt` is when its time to settle ran out. */
export const recordPostcondition = (actionId: string, result: CheckResult, dueAt: Date): Decider =>
  withAction(actionId, (action) => (incident, context) => {
    if (!isSettling(action)) return accept();
    return sequence(
      record({ type: "action_checked", actionId, stage: "postcondition", ...result }),
      afterPostcondition(action, result, context.now > after(dueAt, REVERT_WITHIN)),
      afterActionEnded,
    )(incident, context);
  });

/** For an action found running by a worker that did not start it. `postcondition` is how things stand now. */
export const markOutcomeUnknown = (actionId: string, postcondition: CheckResult | undefined): Decider =>
  withAction(actionId, (action) =>
    action.status === "running"
      ? sequence(
          record({ type: "action_outcome_unknown", actionId, postcondition }),
          action.followUp ? nothing : sequence(stopOthers(action, "has an unknown outcome"), shiftTo("investigating")),
          afterActionEnded,
        )
      : accept(),
  );

/** A change that the gate could not confirm, and that nobody has yet chosen to keep or undo. */
export function awaitsJudgement(action: Action, { status, actions, recovery }: Incident): boolean {
  const latest = actions.findLast(({ startedSeq, followUp }) => startedSeq && !followUp);
  const isBeingUndone = actions.some((other) => other.undoesId === action.id && isInFlight(other));
  const isSettled = action.undone || action.undoesId || isBeingUndone || recovery?.afterActionId === action.id;
  const isIdle = status === "investigating" || (status === "remediating" && !runningAction(actions));
  return isIdle && latest === action && !isSettled;
}

/** A person has looked at it, and wants it judged by the metric. */
export const acceptChange = (actionId: string): Decider =>
  withAction(actionId, (action) => (incident, context) => {
    if (!awaitsJudgement(action, incident)) return refuse("late", `The incident has moved on since ${actionId}.`);
    return watchRecovery(action.criteria, action.id)(incident, context);
  });

/** Frees the target. */
export const settleOutcome = (actionId: string, didTakeEffect: boolean, byApprover: boolean): Decider =>
  withAction(actionId, (action) => {
    if (action.status !== "unknown") return refuse("late", `The outcome of ${actionId} is already known.`);
    if (!byApprover) return NOT_APPROVER;
    return sequence(
      record({ type: "action_cleared", actionId, tookEffect: didTakeEffect }),
      didTakeEffect ? tookEffect(action) : nothing,
      afterActionEnded,
    );
  });
