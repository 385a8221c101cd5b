import { after } from "../../lib/time.ts";
import { nameOf } from "../basics.ts";
import {
  accept,
  type Decider,
  type Decision,
  ifAllowed,
  type Refusal,
  record,
  refuse,
  schedule,
  sequence,
} from "../decision.ts";
import { requestDiagnosis } from "../diagnosis/decide.ts";
import type { NewEventOf } from "../events.ts";
import { takeLeadIfVacant } from "../lifecycle/decide.ts";
import { EXECUTE, EXPIRE } from "../work.ts";
import { afterActionEnded } from "./after-action.ts";
import { CHECK_WORDS, type CheckResult } from "./check.ts";
import type { LapseCause } from "./events.ts";
import type { Proposal } from "./proposal.ts";
import { commandChecksum, isAltered } from "./proposal.ts";
import { propose } from "./propose.ts";
import { cancelRequests } from "./run.ts";
import { type Action, findAction, isPending } from "./state.ts";

/** The share of a request's life after which the approvers are reminded. */
const REMIND_AT = 2 / 3;

export const NOT_APPROVER = refuse(
  "not_approver",
  "Only an approver can do that. They are listed under approvers in sitrep.yml.",
);

/** A rule about one action, which must exist. */
export const withAction =
  (actionId: string, rule: (action: Action) => Decider | Decision): Decider =>
  (incident, context) => {
    const action = findAction(incident.actions, actionId);
    if (!action) return refuse("no_action", `There is no action ${actionId} in this incident.`);
    const next = rule(action);
    return typeof next === "function" ? next(incident, context) : next;
  };

export const withdrawAction = (actionId: string, cause: LapseCause, reason: string): Decider =>
  sequence(
    cancelRequests(({ id }) => id === actionId, cause, reason),
    afterActionEnded,
  );

/** A precondition that cannot be evaluated stops an action, like one that is false. */
export const recordPrecondition = (actionId: string, result: CheckResult): Decider =>
  withAction(actionId, (action) => {
    if (!isPending(action)) return refuse("late", `Action ${actionId} is ${action.status}.`);
    const checked = record({ type: "action_checked", actionId, stage: "precondition", ...result });
    if (result.status === "pass") return checked;
    return sequence(
      checked,
      withdrawAction(
        actionId,
        "precondition_failed",
        `its precondition ${CHECK_WORDS[result.status]}: ${result.detail}`,
      ),
    );
  });

const reminderTime = (at: Date | string, expiresAt: string): Date =>
  after(at, (Date.parse(expiresAt) - new Date(at).getTime()) * REMIND_AT);

export const requestApproval = (request: NewEventOf<"approval_requested">): Decider =>
  withAction(request.actionId, ({ id, status }) => (_incident, { now }) => {
    if (status !== "screening") return accept();
    return accept([request], [{ ...EXPIRE, ref: id, at: reminderTime(now, request.expiresAt) }]);
  });

export const hasExpired = ({ request }: Action, now: Date): boolean =>
  request !== undefined && now >= new Date(request.expiresAt);

/** Withdraws an action. If it is an automatic revert, the approvers must hear that the change stays. */
export function cancelRequest({ id, approvedWithId }: Action, cause: LapseCause, why: string): Decider {
  const withdrawn = withdrawAction(id, cause, why);
  if (!approvedWithId) return withdrawn;
  const reason = `${why}, so ${approvedWithId} was not reverted. /incident rollback proposes the undo.`;
  return sequence(record({ type: "action_escalated", actionId: id, reason }), withdrawn);
}

/** An approval that could not be acted on in time expires too: the system has moved on since it was given. */
export const remindOrExpire = (actionId: string): Decider =>
  withAction(actionId, (action) => (incident, context) => {
    const { request, status } = action;
    if (!request || !isPending(action)) return accept();
    if (hasExpired(action, context.now))
      return cancelRequest(action, "expired", "the request expired")(incident, context);
    const { expiresAt, reminded } = request;
    const remind = status === "proposed" && !reminded;
    return accept(remind ? [{ type: "approval_reminded", actionId, expiresAt }] : [], [
      { ...EXPIRE, ref: actionId, at: new Date(expiresAt) },
    ]);
  });

/** Why it is too late to decide, if it is. */
export function tooLate(action: Action, now: Date): Refusal | undefined {
  const { id, status, decidedBy } = action;
  if (status === "lapsed") return refuse("late", `Action ${id} lapsed: ${action.lapseReason}.`);
  if (decidedBy) {
    const verb = status === "rejected" ? "rejected" : "approved";
    return refuse("late", `Action ${id} was already ${verb} by ${nameOf(decidedBy)}.`);
  }
  if (status !== "proposed") return refuse("early", `Action ${id} is not waiting for approval yet.`);
  return hasExpired(action, now) ? refuse("late", `Action ${id} lapsed: the request expired.`) : undefined;
}

/** Rule 2: only an approver decides, only in time, and only the first decision counts. */
const mayDecide = (actionId: string, byApprover: boolean): Decider =>
  withAction(
    actionId,
    (action) =>
      (_incident, { now, actor }) =>
        tooLate(action, now) ?? (byApprover && actor.kind === "person" ? accept() : NOT_APPROVER),
  );

const countApproval = (actionId: string, approverOf: readonly string[]): Decider =>
  withAction(actionId, ({ approvals, lacking = [] }) => (_incident, { actor }) => {
    if (approvals.some(({ id }) => actor.kind === "person" && id === actor.id)) {
      return refuse("same_person", `You have already approved ${actionId}. It needs a different approver too.`);
    }
    const services = lacking.map(({ service }) => service);
    const countsFor = services.filter((service) => approverOf.includes(service));
    if (countsFor.length > 0) return accept([{ type: "action_approved", actionId, countsFor }]);
    return refuse("not_approver", `Action ${actionId} now waits only for the approvers of ${services.join(", ")}.`);
  });

/**
 * `shownChecksum` is from the card that was clicked, and binds the approval to the commands on it.
 * `approverOf` are those of the action's deciding services that list the person.
 */
export const approve = (actionId: string, shownChecksum: number, approverOf: readonly string[]): Decider =>
  sequence(
    mayDecide(actionId, approverOf.length > 0),
    withAction(actionId, (action) =>
      isAltered(action) || shownChecksum !== commandChecksum(action)
        ? refuse(
            "altered",
            `The record of ${actionId} has changed since it was proposed, so that card cannot approve it. Propose it again.`,
          )
        : accept(),
    ),
    countApproval(actionId, approverOf),
    takeLeadIfVacant,
    schedule(EXECUTE),
  );

export const reject = (actionId: string, byApprover: boolean): Decider =>
  sequence(mayDecide(actionId, byApprover), record({ type: "action_rejected", actionId }), afterActionEnded);

/** For an approved action that something holds back. */
export const cancelApproved = (actionId: string): Decider =>
  withAction(actionId, (action) => (incident, context) => {
    if (action.status !== "approved") return refuse("late", `Action ${actionId} is not waiting to run.`);
    return cancelRequest(action, "stopped", `${nameOf(context.actor)} called it off`)(incident, context);
  });

export const explainRejection = (actionId: string, reason: string, byApprover: boolean): Decider =>
  withAction(actionId, ({ status, followUp, undoesId }) => {
    if (status !== "rejected") return refuse("not_rejected", `Action ${actionId} was not rejected.`);
    if (!byApprover) return NOT_APPROVER;
    const explained = record({ type: "rejection_explained", actionId, reason });
    return followUp || undoesId ? explained : sequence(explained, ifAllowed(requestDiagnosis));
  });

/** Anyone may propose, but only an approver of its target may take a request away from the approvers. */
export const mayCancelRequests =
  (approverOf: readonly Action["target"][]): Decider =>
  ({ actions }) =>
    actions.filter(isPending).every(({ target }) => approverOf.includes(target)) ? accept() : NOT_APPROVER;

/** An edit is a new proposal, and starts with no approvals. */
export const replaceAction = (
  actionId: string,
  proposal: Proposal,
  redact: (text: string) => string,
  byApprover: boolean,
): Decider =>
  sequence(
    withAction(actionId, (action) => (_incident, { now, actor }) => {
      const { proposedBy } = action;
      const byAuthor = actor.kind === "person" && proposedBy.kind === "person" && actor.id === proposedBy.id;
      return tooLate(action, now) ?? (byApprover || byAuthor ? accept() : NOT_APPROVER);
    }),
    propose(proposal, redact),
    (incident, context) =>
      withdrawAction(actionId, "replaced", `it was edited into ${incident.actions.at(-1)?.id}`)(incident, context),
  );
