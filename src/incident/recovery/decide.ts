import { isOpen } from "../basics.ts";
import { accept, type Decider, inTurn, refuse } from "../decision.ts";
import type { FactOf } from "../events.ts";
import { shiftTo } from "../lifecycle/transition.ts";
import { DIAGNOSE, FINISH_CLOSING, VERIFY, type Work } from "../work.ts";
import type { Criteria } from "./criteria.ts";

/** Starts the window afresh, on the given criteria or else on those already fixed. */
export const watchRecovery = (given?: Criteria): Decider =>
  inTurn(shiftTo("monitoring"), (incident) => {
    const criteria = given ?? incident.recovery?.criteria;
    return criteria && isOpen(incident) ? accept([{ type: "recovery_watched", criteria }], [VERIFY]) : accept();
  });

/** `since` names the watch that was judged: a verdict on an earlier one is void. */
export const recordCheck =
  (since: string, check: FactOf<"recovery_checked">): Decider =>
  (incident, occasion) => {
    if (incident.status !== "monitoring" || incident.recovery?.since !== since) {
      return refuse("superseded", "Something has changed since those samples were taken.");
    }
    const work: Work[] = incident.closeRequest ? [FINISH_CLOSING] : [];
    if (check.verdict !== "failing") return accept([check], work);
    return inTurn(() => accept([check], [...work, DIAGNOSE]), shiftTo("investigating"))(incident, occasion);
  };
