import { oneLine, truncate } from "../../lib/text.ts";
import { after } from "../../lib/time.ts";
import { isOpen } from "../basics.ts";
import { accept, type Decider, refuse } from "../decision.ts";
import type { NewEvent } from "../events.ts";
import { DIAGNOSE, VERIFY } from "../work.ts";
import type { Opening } from "./events.ts";
import { ended, moveTo } from "./transition.ts";

// A storm's one investigation waits to see more than its first alert.
const STORM_GATHERS_MS = 5000;

/** Whoever opens an incident leads it, until someone else does. */
export const open =
  (opening: Opening): Decider =>
  (_incident, { actor, now }) => {
    const facts: NewEvent[] = [{ type: "incident_opened", ...opening, title: truncate(oneLine(opening.title), 300) }];
    if (actor.kind === "person") facts.push({ type: "lead_assigned", lead: actor });
    return accept(facts, [opening.storm ? { ...DIAGNOSE, at: after(now, STORM_GATHERS_MS) } : DIAGNOSE]);
  };

export const takeLeadIfVacant: Decider = ({ lead }, { actor }) =>
  accept(!lead && actor.kind === "person" ? [{ type: "lead_assigned", lead: actor }] : []);

export interface Closing {
  overrideReason?: string;
  byApprover: boolean;
}

const resolve = ({ overrideReason, byApprover }: Closing): Decider =>
  moveTo({ to: "resolved", override: overrideReason !== undefined, reason: overrideReason, byApprover });

/** Resolves now if it can. An override waits for a running command, and an old proof is checked again first. */
export const close =
  (closing: Closing): Decider =>
  (incident, context) => {
    const decision = resolve(closing)(incident, context);
    if (decision.ok) return decision;
    const request: NewEvent = { type: "close_requested", ...closing };
    if (decision.code === "command_running" && closing.overrideReason !== undefined) return accept([request]);
    if (decision.code === "unproven" && incident.recovery?.check?.verdict === "recovered") {
      return accept([request], [VERIFY]);
    }
    return decision;
  };

/** Settles a close that had to wait. */
export const finishClosing: Decider = (incident, context) => {
  if (!incident.closeRequest) return accept();
  const decision = resolve(incident.closeRequest)(incident, context);
  if (decision.ok || decision.code === "command_running") return decision;
  return accept([{ type: "close_declined", reason: decision.reason }]);
};

export const reopen =
  (reason: string): Decider =>
  (incident, context) => {
    const { status, mergedInto } = incident;
    if (isOpen(incident)) return refuse("wrong_status", "This incident is still open.");
    if (mergedInto) return ended(incident);
    if (status === "aborted") {
      return refuse("wrong_status", "An aborted incident stays so. `/incident start <title>` opens a new one.");
    }
    return moveTo({ to: "investigating", reason })(incident, context);
  };
