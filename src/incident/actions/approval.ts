import { isOpen, nameOf } from "../basics.ts";
import { accept, type Decider, inTurn, refuse } from "../decision.ts";
import { ended, takeLeadIfVacant } from "../lifecycle/decide.ts";
import { shiftTo } from "../lifecycle/transition.ts";
import { EXECUTE } from "../work.ts";
import { flawIn, type Proposal } from "./proposal.ts";
import { findAction } from "./state.ts";

export const propose =
  (proposal: Proposal, redact: (text: string) => string): Decider =>
  (incident, { actor }) => {
    if (!isOpen(incident)) return ended(incident);
    const flaw = flawIn(proposal, redact);
    if (flaw) return refuse("flawed", flaw);
    const earlier = incident.actions.find(({ command, status }) => command === proposal.command && status !== "lapsed");
    if (earlier && actor.kind !== "person") {
      return refuse("repeated", `That command is action ${earlier.id} already, which is ${earlier.status}.`);
    }
    return accept([{ type: "action_proposed", actionId: `a${incident.actions.length + 1}`, proposal }]);
  };

/** Rule 2: only a named approver decides, and only the first decision counts. */
const mayDecide =
  (actionId: string, approvers: readonly string[]): Decider =>
  ({ actions }, { actor }) => {
    const action = findAction(actions, actionId);
    if (!action) return refuse("no_action", `There is no action ${actionId} in this incident.`);
    if (action.status === "lapsed") return refuse("late", `Action ${actionId} lapsed: ${action.lapseReason}.`);
    if (action.decidedBy) {
      const verb = action.status === "rejected" ? "rejected" : "approved";
      return refuse("late", `Action ${actionId} was already ${verb} by ${nameOf(action.decidedBy)}.`);
    }
    if (actor.kind !== "person" || !approvers.includes(actor.id)) {
      return refuse("not_approver", "Only an approver can decide this. They are listed under approvers in sitrep.yml.");
    }
    return accept();
  };

export const approve = (actionId: string, approvers: readonly string[]): Decider =>
  inTurn(
    mayDecide(actionId, approvers),
    // One job per incident runs its approved actions, so they never overlap.
    () => accept([{ type: "action_approved", actionId }], [EXECUTE]),
    takeLeadIfVacant,
    shiftTo("remediating"),
  );

export const reject = (actionId: string, approvers: readonly string[]): Decider =>
  inTurn(mayDecide(actionId, approvers), () => accept([{ type: "action_rejected", actionId }]));
