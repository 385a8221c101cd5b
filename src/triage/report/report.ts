import type { Claim, Quote } from "../../incident/diagnosis/findings.ts";
import type { TriageReport } from "../../incident/snapshot.ts";
import type { Analysis, Case } from "./case.ts";
import { statementOf, summaryOf } from "./prose.ts";
import { blameLine, checkLine, clueLine, pathOf, resultsOf } from "./results.ts";
import { leadingSignal } from "./signal.ts";

const MAX_QUOTES = 4;

function claimOf(each: Case, label: string): Claim {
  const { suspect, trouble, changes, checks, corroborations, confidence } = each;
  const { service, clues } = suspect;
  const { blamed } = changes;
  const quote = (name: string, snippet: string): Quote => ({ path: pathOf(label, name), snippet });
  const cited = new Set([
    ...corroborations,
    trouble.surge ?? trouble.headline,
    trouble.headline,
    ...clues.slice(0, MAX_QUOTES),
  ]);
  const quotes = new Map([...cited].map((clue) => [clueLine(clue), quote(clue.signal, clueLine(clue))]));
  return {
    statement: statementOf(each),
    confidence,
    service,
    change: blamed?.ref,
    kind: blamed ? "change" : trouble.kind,
    instance: blamed ? undefined : trouble.instance,
    onset: new Date(trouble.onset).toISOString(),
    supportingEvidence: [...(blamed ? [quote("changes", blameLine(suspect, blamed))] : []), ...quotes.values()].slice(
      0,
      MAX_QUOTES,
    ),
    contradictingEvidence: checks
      .filter(({ survived }) => !survived)
      .map((check) => quote("checks", checkLine(suspect, check))),
    disproofAttempt: {
      check: `Looked for a dependency, a rival or a change that explains the trouble better than ${service} does`,
      path: pathOf(label, "checks"),
    },
  };
}

/** A diagnosis orders equally confident hypotheses by their evidence, so none may cite more than the one above it. */
function inOrder(claims: Claim[]): Claim[] {
  let most = MAX_QUOTES;
  return claims.map((claim) => {
    most = Math.min(most, claim.supportingEvidence.length);
    return { ...claim, supportingEvidence: claim.supportingEvidence.slice(0, most) };
  });
}

export function report(analysis: Analysis): TriageReport {
  const hypotheses = inOrder(analysis.cases.map((each) => claimOf(each, analysis.label)));
  return {
    results: resultsOf(analysis),
    findings: { summary: summaryOf(analysis), hypotheses, nextActions: [] },
    suspects: analysis.suspects.map(({ service }) => service),
    signal: leadingSignal(analysis),
  };
}
