import { windUp } from "../actions/run.ts";
import { runningAction } from "../actions/state.ts";
import { isOpen, type Status } from "../basics.ts";
import { accept, type Decider, inTurn, type Occasion, type Refusal, refuse } from "../decision.ts";
import type { Fact } from "../events.ts";
import { hasFreshProof, isSeenFailing } from "../recovery/state.ts";
import type { Incident } from "../state.ts";
import { DIAGNOSE, type Work, WRITE_POSTMORTEM } from "../work.ts";

const NEXT: Record<Status, readonly Status[]> = {
  investigating: ["remediating", "monitoring", "resolved", "aborted"],
  remediating: ["investigating", "monitoring", "resolved", "aborted"],
  monitoring: ["investigating", "remediating", "resolved", "aborted"],
  resolved: ["investigating"],
  aborted: [],
};

export interface Move {
  to: Status;
  reason?: string;
  /** Resolve without proof; `reason` says why. */
  override?: boolean;
  byApprover?: boolean;
}

function objection(incident: Incident, move: Move, { now, actor }: Occasion): Refusal | undefined {
  const { status, recovery } = incident;
  if (!NEXT[status].includes(move.to)) {
    return refuse("wrong_status", `This incident is ${status === move.to ? "already " : ""}${status}.`);
  }
  const skipsProof = move.to === "aborted" || (move.to === "resolved" && move.override === true);
  if ((skipsProof || status === "resolved") && !move.reason?.trim()) {
    return refuse("no_reason", "That needs a reason, for the record.");
  }
  if (skipsProof && actor.kind !== "person") {
    return refuse("not_a_person", "Only a person can end an incident without proof.");
  }
  if (skipsProof && isSeenFailing(recovery) && !move.byApprover) {
    return refuse("not_approver", "The metric is still failing, so only an approver can end this incident.");
  }
  if (move.to === "resolved" && !skipsProof && !hasFreshProof(recovery, now)) {
    return refuse("unproven", "Recovery has not been proven on the metric.");
  }
  const running = runningAction(incident.actions);
  if (running && !isOpen({ status: move.to })) {
    return refuse("command_running", `Action ${running.id} is still running. Try again when it has ended.`);
  }
  return undefined;
}

function workAfter(from: Status, to: Status): Work[] {
  if (!isOpen({ status: to })) return [WRITE_POSTMORTEM];
  return from === "resolved" ? [DIAGNOSE] : [];
}

/** The only maker of `status_changed`: every change of status passes the same guards. */
export const moveTo =
  (move: Move): Decider =>
  (incident, occasion) => {
    const refusal = objection(incident, move, occasion);
    if (refusal) return refusal;

    const { to } = move;
    const reason = move.reason?.trim();
    const why = move.override ? { override: `SKIP_METRIC_VERIFY: ${reason}` } : { reason };
    const changed: Fact = { type: "status_changed", from: incident.status, to, ...why };
    const change: Decider = () => accept([changed], workAfter(incident.status, to));
    return (to === "resolved" || to === "aborted" ? inTurn(windUp(to), change) : change)(incident, occasion);
  };

/** Follows the work between the open states. It never reopens, and staying put is no error. */
export const shiftTo =
  (to: "investigating" | "remediating" | "monitoring", reason?: string): Decider =>
  (incident, occasion) =>
    isOpen(incident) && incident.status !== to ? moveTo({ to, reason })(incident, occasion) : accept();
