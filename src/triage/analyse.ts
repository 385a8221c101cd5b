import type { Confidence } from "../incident/diagnosis/result.ts";
import type { Snapshot, TriageReport } from "../incident/snapshot.ts";
import { judgeChanges, STRONG_TIE } from "./changes/judge.ts";
import { challenge } from "./checks.ts";
import { corroborationsOf } from "./corroboration.ts";
import { withOneSpelling } from "./names.ts";
import { type Ranking, rank, type Suspect, standsOut } from "./rank.ts";
import type { Case } from "./report/case.ts";
import { report } from "./report/report.ts";
import { type Survey, survey } from "./survey.ts";
import { troubleOf } from "./trouble.ts";

const MAX_HYPOTHESES = 3;

function confidenceIn({ corroborations, checks, changes: { blamed } }: Omit<Case, "confidence">): Confidence {
  if (corroborations.length + (blamed ? 1 : 0) < 2 || checks.some(({ survived }) => !survived)) return "low";
  // Timing alone makes a change medium at most.
  if (blamed && blamed.tie < STRONG_TIE && blamed.reach !== "new only") return "medium";
  const measured = corroborations.filter(({ completes }) => !completes).length;
  return measured + (blamed ? 1 : 0) > 2 ? "high" : "medium";
}

function caseAgainst(suspect: Suspect, ranking: Ranking, surveyed: Survey): Case {
  const trouble = troubleOf(suspect, ranking, surveyed);
  const changes = judgeChanges(suspect, trouble, surveyed);
  const checks = challenge({ suspect, trouble, changes }, ranking, surveyed);
  const corroborations = corroborationsOf(suspect, trouble, ranking, surveyed);
  const found = { suspect, trouble, changes, checks, corroborations };
  return { ...found, confidence: confidenceIn(found) };
}

/** The whole of triage, on the calling thread: measure, rank, try to disprove, write up. */
export function analyse(given: Snapshot, label: string): TriageReport {
  const snapshot = withOneSpelling(given);
  const surveyed = survey(snapshot);
  const ranking = rank(surveyed);
  const { suspects } = ranking;
  const leading = suspects.some(standsOut) ? suspects.slice(0, MAX_HYPOTHESES) : [];
  const cases = leading.map((suspect) => caseAgainst(suspect, ranking, surveyed));
  return report({ snapshot, label, survey: surveyed, suspects, cases });
}
