import type { Confidence } from "../../incident/diagnosis/result.ts";
import type { Snapshot } from "../../incident/snapshot.ts";
import type { CandidateCause, Check } from "../checks.ts";
import type { Corroboration } from "../corroboration.ts";
import type { Suspect } from "../rank.ts";
import type { Survey } from "../survey.ts";

export interface Case extends CandidateCause {
  checks: Check[];
  corroborations: Corroboration[];
  confidence: Confidence;
}

export interface Analysis {
  snapshot: Snapshot;
  label: string;
  survey: Survey;
  suspects: Suspect[];
  /** The leading suspects. None when nothing stands out. */
  cases: Case[];
}
