import type { Change } from "../snapshot.ts";
import type { Conclusion } from "./findings.ts";
import type { Loop, RootCauseReport } from "./report.ts";
import { type Assessment, type Cause, causeOf, causesIn, DEGRADED } from "./result.ts";
import { isSameRef } from "./same-cause.ts";

const CONFIDENCE = { found: 0.9, rollback: 0.85, partial: 0.6, unknown: 0.3 };

export interface InvestigationSummary {
  problem: string;
  assessment: Assessment;
  notes: Omit<Conclusion, "summary" | "hypotheses" | "nextActions">;
  loops: readonly Loop[];
  ruledOut: readonly Cause[];
  /** The changes made shortly before the incident. */
  changes: readonly Change[];
}

export const blamedChange = ({ change }: Cause, changes: readonly Change[]): Change | undefined =>
  change ? changes.findLast(({ ref }) => isSameRef(ref, change)) : undefined;

function escalationNotes({ assessment, notes }: InvestigationSummary): string {
  const open = causesIn(assessment).map(({ statement }) => `Not settled: ${statement}`);
  const blind = assessment.hypotheses.find(({ id }) => id === DEGRADED)?.statement;
  return [notes.escalationNotes ?? (open.length > 0 ? "" : assessment.summary), ...open, blind]
    .filter(Boolean)
    .join("\n");
}

/** The ending follows from what survived the rules. An investigator can ask for a weaker one, never a stronger. */
export function writeReport(summary: InvestigationSummary): RootCauseReport {
  const { problem, assessment, notes, loops, changes } = summary;
  const [leading] = causesIn(assessment);
  const common = {
    problem,
    evidence: leading?.supportingEvidence ?? [],
    loops: [...loops],
    ruledOut: [...new Set(summary.ruledOut.map(({ statement }) => statement))],
    antiPattern: notes.antiPattern,
  };
  if (!leading || leading.confidence === "low") {
    return { ...common, ending: "unknown", confidence: CONFIDENCE.unknown, escalationNotes: escalationNotes(summary) };
  }

  const remedy = assessment.nextActions.find(({ requiresApproval }) => requiresApproval);
  const known = {
    ...common,
    cause: causeOf(leading),
    repairPlan: notes.repairPlan ?? remedy?.action ?? "No remedy is known for this cause. A person must choose one.",
    fallback:
      notes.fallback ?? "If the metric does not recover, undo the remedy. The investigation then starts afresh.",
  };
  if (notes.rollback && remedy && blamedChange(leading, changes)) {
    return { ...known, ending: "rollback", confidence: CONFIDENCE.rollback };
  }
  const whole = leading.confidence === "high" && !notes.partial;
  return { ...known, ending: "found", confidence: whole ? CONFIDENCE.found : CONFIDENCE.partial };
}
