import { count, cut, oneLine } from "../text.ts";
import type { Claim, Findings, Quote } from "./findings.ts";
import { Confidence, type DiagnosisResult, type Evidence, type Hypothesis, type ToolResult } from "./result.ts";

type Results = ReadonlyMap<string, ToolResult>;
type Correct = (what: string) => void;

const sourceOf = ({ signal, provider }: ToolResult): string => `${signal}:${provider}`;

function genuine(quotes: Quote[], results: Results): Evidence[] {
  return quotes.flatMap(({ path, snippet }) => {
    const result = results.get(path);
    const quoted = oneLine(snippet);
    if (!result || !quoted || !oneLine(result.output).includes(quoted)) return [];
    return [{ source: sourceOf(result), path, snippet: cut(quoted, 200), timestamp: result.at }];
  });
}

/** Why a claim may not be confident, if there is a reason. The incident's own record is no source. */
function doubt(claim: Claim, support: Evidence[], results: Results): string | undefined {
  const sources = new Set(support.map(({ source }) => source).filter((source) => !source.startsWith("record:")));
  if (sources.size < 2) return `it rests on ${count(sources.size, "independent source")}, not two`;
  if (!claim.disproofAttempt || !results.has(claim.disproofAttempt.path)) return "nothing was tried to disprove it";
  return undefined;
}

function judge(claim: Claim, results: Results, correct: Correct): Omit<Hypothesis, "id">[] {
  const { statement, service, change } = claim;
  const named = `“${cut(statement, 80)}”`;
  const supportingEvidence = genuine(claim.supportingEvidence, results);
  const contradictingEvidence = genuine(claim.contradictingEvidence, results);
  if (supportingEvidence.length === 0) {
    correct(`Dropped ${named}: no stored result supports it.`);
    return [];
  }
  const claimed = claim.supportingEvidence.length + claim.contradictingEvidence.length;
  const invented = claimed - supportingEvidence.length - contradictingEvidence.length;
  if (invented > 0) correct(`Dropped ${count(invented, "quote")} for ${named}: not in the stored result.`);

  const reason = claim.confidence === "low" ? undefined : doubt(claim, supportingEvidence, results);
  if (reason) correct(`Lowered ${named} from ${claim.confidence} to low: ${reason}.`);
  const confidence = reason ? "low" : claim.confidence;
  return [{ statement, confidence, service, change, supportingEvidence, contradictingEvidence }];
}

const rank = ({ confidence }: { confidence: Confidence }): number => Confidence.options.indexOf(confidence);

/** Rule 1: keeps of the findings only what the stored results bear out. */
export function enforceEvidence(
  findings: Findings,
  stored: readonly ToolResult[],
): Omit<DiagnosisResult, "diagnosisId" | "incidentId" | "timestamp"> {
  const results = new Map(stored.map((result) => [result.path, result]));
  const corrections: string[] = [];
  const hypotheses = findings.hypotheses
    .flatMap((claim) => judge(claim, results, (what) => corrections.push(what)))
    .sort((a, b) => rank(b) - rank(a) || b.supportingEvidence.length - a.supportingEvidence.length)
    .map((hypothesis, index) => ({ id: `h${index + 1}`, ...hypothesis }));

  const [leading] = hypotheses;
  const { resolutionCriteria } = findings;
  const confident = leading !== undefined && leading.confidence !== "low";
  const probes = findings.nextActions.filter(({ blastRadius }) => blastRadius === "safe");
  const remedies = findings.nextActions.filter(({ blastRadius }) => blastRadius === "risky");
  const lacking = confident ? !resolutionCriteria && "recovery criteria" : "a medium or high hypothesis";
  if (lacking)
    corrections.push(...remedies.map(({ action }) => `Held back “${cut(action, 80)}”: it needs ${lacking}.`));

  return {
    summary: leading ? findings.summary : "Inconclusive: no hypothesis is backed by stored evidence.",
    hypotheses,
    nextActions: [...probes, ...(lacking ? [] : remedies)].map((next) => ({
      ...next,
      requiresApproval: next.blastRadius === "risky",
    })),
    resolutionCriteria,
    corrections,
  };
}
