import { isOpen } from "../basics.ts";
import { accept, type Decider, refuse } from "../decision.ts";
import type { FactOf } from "../events.ts";
import { ended } from "../lifecycle/decide.ts";
import { DIAGNOSE, PLAN } from "../work.ts";

export const requestDiagnosis: Decider = (incident) => (isOpen(incident) ? accept([], [DIAGNOSE]) : ended(incident));

export const startDiagnosis: Decider = (incident) =>
  isOpen(incident) ? accept([{ type: "diagnosis_started", run: incident.investigation.runs + 1 }]) : ended(incident);

export const endDiagnosis =
  (ending: FactOf<"diagnosis_completed" | "diagnosis_failed">): Decider =>
  ({ investigation }) => {
    if (ending.run !== investigation.runs) return refuse("superseded", "A later run has taken over.");
    const hasRemedy =
      ending.type === "diagnosis_completed" && ending.diagnosis.nextActions.some((next) => next.requiresApproval);
    return accept([ending], hasRemedy ? [PLAN] : []);
  };
