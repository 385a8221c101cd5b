import type { Snapshot, TriageReport } from "../incident/snapshot.ts";
import { challenge, confidenceIn, witnessesOf } from "./challenge.ts";
import { judgeChanges, releasesOf } from "./changes.ts";
import { rank } from "./rank.ts";
import { report } from "./report.ts";
import { survey } from "./survey.ts";

const MAX_HYPOTHESES = 3;

/** The whole of triage, on the calling thread: measure, rank, try to disprove, write up. */
export function analyse(snapshot: Snapshot, label: string): TriageReport {
  const surveyed = survey(snapshot);
  const ranking = rank(surveyed);
  const releases = releasesOf(snapshot.changes);
  const cases = ranking.suspects.slice(0, MAX_HYPOTHESES).map((suspect) => {
    const changes = judgeChanges(suspect, releases, surveyed);
    const checks = challenge(suspect, ranking, surveyed, changes);
    const witnesses = witnessesOf(suspect, ranking, surveyed);
    return { suspect, changes, checks, witnesses, confidence: confidenceIn(witnesses, checks, changes) };
  });
  const { period, unjudged } = surveyed;
  return report({ snapshot, label, period, unjudged, suspects: ranking.suspects, releases, cases });
}
