import type { IncidentEvent } from "../events.ts";
import type { DiagnosisResult, Hypothesis } from "./result.ts";

export interface Investigation {
  runs: number;
  running: boolean;
  diagnoses: readonly DiagnosisResult[];
}

export const NO_INVESTIGATION: Investigation = { runs: 0, running: false, diagnoses: [] };

export const leadingHypothesis = ({ diagnoses }: Investigation): Hypothesis | undefined =>
  diagnoses.at(-1)?.hypotheses[0];

export function evolveInvestigation(current: Investigation, event: IncidentEvent): Investigation {
  switch (event.type) {
    case "diagnosis_started":
      return { ...current, runs: event.run, running: true };
    case "diagnosis_completed":
      return { ...current, running: false, diagnoses: [...current.diagnoses, event.diagnosis] };
    case "diagnosis_failed":
      return { ...current, running: false };
    default:
      return current;
  }
}
