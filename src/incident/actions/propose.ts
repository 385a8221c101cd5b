import { isOpen } from "../basics.ts";
import { accept, type Decider, refuse } from "../decision.ts";
import { ended } from "../lifecycle/decide.ts";
import type { Incident } from "../state.ts";
import { oneLine } from "../text.ts";
import { SCREEN } from "./jobs.ts";
import { flawIn, type Proposal } from "./proposal.ts";
import { sealOf } from "./seal.ts";
import { type Action, isPending, isRemedy } from "./state.ts";

export const nextActionId = ({ actions }: Incident): string => `a${actions.length + 1}`;

/** For a proposal whose text has been vetted before. */
export const enter =
  (proposal: Proposal): Decider =>
  (incident) => {
    const actionId = nextActionId(incident);
    const targeted = { ...proposal, target: proposal.target ?? incident.service };
    const seal = sealOf(proposal);
    return accept([{ type: "action_proposed", actionId, proposal: targeted, seal }], [{ ...SCREEN, ref: actionId }]);
  };

/** Quotes, spacing, `=` and the order of words do not make a command new. */
const gist = (command: string): string => oneLine(command.replace(/["']/g, "")).split(/[ =]/).sort().join(" ");

const earlierAttempt = ({ actions }: Incident, command: string): Action | undefined =>
  actions.find((action) => action.status !== "lapsed" && gist(action.command) === gist(command));

export const propose =
  (proposal: Proposal, redact: (text: string) => string): Decider =>
  (incident, occasion) => {
    const { status } = incident;
    if (!isOpen(incident) && !(proposal.followUp && status === "resolved")) {
      return ended(incident);
    }
    const flaw = flawIn(proposal, redact);
    if (flaw) return refuse("flawed", flaw);
    const earlier =
      occasion.actor.kind !== "person" && isRemedy(proposal) && earlierAttempt(incident, proposal.command);
    if (earlier) {
      const standing = earlier.undone ? "undone" : earlier.status;
      const reason = `That command is action ${earlier.id} already, which is ${standing}.`;
      return refuse(isPending(earlier) ? "pending" : "repeated", reason);
    }
    return enter(proposal)(incident, occasion);
  };
