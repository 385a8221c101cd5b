import { blamedChange } from "../../src/incident/diagnosis/ending.ts";
import type { Findings, Quote } from "../../src/incident/diagnosis/findings.ts";
import { type Assessment, DEGRADED, type ToolResult } from "../../src/incident/diagnosis/result.ts";
import { type Constraints, enforceEvidence } from "../../src/incident/diagnosis/rules.ts";
import { sourcesIn } from "../../src/incident/diagnosis/sources.ts";
import type { FindRemedy, Redact, Triage } from "../../src/incident/ports.ts";
import type { LeadingSignal, LogRow, Snapshot, TriageReport } from "../../src/incident/snapshot.ts";
import { withDeadline } from "../../src/lib/deadline.ts";
import { messageOf } from "../../src/lib/errors.ts";
import { truncate } from "../../src/lib/text.ts";
import type { EvidenceStore } from "../shared/evidence-store.ts";

export interface FirstAnswer {
  snapshot: Snapshot;
  findings: Findings;
  /** Triage's analyses, as stored. */
  results: ToolResult[];
  suspects: string[];
  signal?: LeadingSignal;
}

export interface TriageDeps {
  triage: Triage;
  redact: Redact;
  findRemedy?: FindRemedy;
}

/** A few milliseconds' worth, so that Slack is still answered meanwhile. */
const LINES_PER_TURN = 2000;
const TIME_LIMIT_MS = 120_000;

async function redactLogs(logs: readonly LogRow[], redact: Redact): Promise<LogRow[]> {
  const done: LogRow[] = [];
  for (const row of logs) {
    if (done.push({ ...row, message: redact(row.message) }) % LINES_PER_TURN === 0) await new Promise(setImmediate);
  }
  return done;
}

/** Triage shortens what it quotes, and half a secret can no longer be recognised. */
const redacted = async (snapshot: Snapshot, redact: Redact): Promise<Snapshot> => ({
  ...snapshot,
  logs: await redactLogs(snapshot.logs, redact),
  changes: snapshot.changes.map((change) => ({
    ...change,
    description: redact(change.description),
    diff: change.diff && redact(change.diff),
  })),
  degraded: snapshot.degraded.map(redact),
});

/** Runs triage and stores its analyses. Its findings have still to pass the rules. */
export async function runTriage(
  { triage, redact }: TriageDeps,
  raw: Snapshot,
  evidenceStore: EvidenceStore,
  label: string,
  signal: AbortSignal,
): Promise<FirstAnswer> {
  const snapshot = await redacted(raw, redact);
  const triaged = withDeadline(TIME_LIMIT_MS, (limited) => triage(snapshot, label, limited), { signal });
  const report = await triaged.catch((error: unknown): TriageReport => {
    signal.throwIfAborted();
    const why = truncate(redact(messageOf(error)), 200);
    const summary = `Inconclusive: triage failed (${why}).`;
    return { results: [], suspects: [], findings: { summary, hypotheses: [], nextActions: [] } };
  });
  const asStored = ({ path, snippet }: Quote): Quote => ({ path, snippet: redact(snippet) });
  const hypotheses = report.findings.hypotheses.map((claim) => ({
    ...claim,
    supportingEvidence: claim.supportingEvidence.map(asStored),
    contradictingEvidence: claim.contradictingEvidence.map(asStored),
  }));
  const results = await Promise.all(report.results.map((result) => evidenceStore.keep({ ...result, pooled: true })));
  return {
    snapshot,
    results,
    suspects: report.suspects,
    signal: report.signal,
    findings: { ...report.findings, hypotheses },
  };
}

/** Adds the remedy that the config or the cluster offers for a confident leading hypothesis. */
export function withRemedy(assessment: Assessment, snapshot: Snapshot, findRemedy: FindRemedy | undefined): Assessment {
  const [leading] = assessment.hypotheses;
  if (!leading || leading.confidence === "low") return assessment;
  const remedy = findRemedy?.(leading, blamedChange(leading, snapshot.changes), snapshot);
  if (!remedy) return assessment;
  const { description: action, template, criteria = assessment.resolutionCriteria } = remedy;
  const next = {
    action,
    justification: leading.statement,
    blastRadius: "risky",
    requiresApproval: true,
    template,
  } as const;
  return { ...assessment, nextActions: [...assessment.nextActions, next], resolutionCriteria: criteria };
}

/** Triage's findings under the rules, with the remedy for the hypothesis that then leads. */
export const assessTriage = (
  { findings, results, snapshot }: FirstAnswer,
  findRemedy: FindRemedy | undefined,
  constraints: Omit<Constraints, "snapshot">,
): Assessment => withRemedy(enforceEvidence(findings, results, { ...constraints, snapshot }), snapshot, findRemedy);

/** Adds the providers that failed, as a hypothesis of low confidence that comes last. */
export async function noteDegraded(
  assessment: Assessment,
  failures: string[],
  evidenceStore: EvidenceStore,
): Promise<Assessment> {
  if (failures.length === 0) return assessment;
  const lines = [...new Set(failures)];
  const result = await evidenceStore.keep({
    signal: "record",
    provider: "sitrep",
    query: "provider health",
    output: lines.join("\n"),
  });
  const degraded = {
    id: DEGRADED,
    statement: `Monitoring degraded: ${lines.join("; ")}`,
    confidence: "low" as const,
    supportingEvidence: sourcesIn([result]).verify([{ path: result.path, snippet: result.output }]).evidence,
    contradictingEvidence: [],
  };
  return { ...assessment, hypotheses: [...assessment.hypotheses, degraded] };
}
