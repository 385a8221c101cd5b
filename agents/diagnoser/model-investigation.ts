import { readFile } from "node:fs/promises";
import { type Catalogue, entriesOf } from "../../src/incident/actions/catalogue.ts";
import type { InvestigationSummary } from "../../src/incident/diagnosis/ending.ts";
import { Conclusion, type Findings } from "../../src/incident/diagnosis/findings.ts";
import type { Loop } from "../../src/incident/diagnosis/report.ts";
import type { Assessment, Cause, ToolResult } from "../../src/incident/diagnosis/result.ts";
import { isSameCause } from "../../src/incident/diagnosis/same-cause.ts";
import { servicesOf } from "../../src/incident/diagnosis/subject.ts";
import type { FindRemedy, MetricSource, Model, Shell, TelemetryTool, Usage } from "../../src/incident/ports.ts";
import { type EvidenceStore, show } from "../shared/evidence-store.ts";
import { readGuidance } from "../shared/guidance.ts";
import { readOnlyCommands } from "./commands.ts";
import { assessConclusion, isSupported } from "./conclusion.ts";
import { assessTriage, type FirstAnswer, noteDegraded, withRemedy } from "./first-answer.ts";
import { type HypothesisTestListener, openHypothesisTests } from "./hypothesis-tests.ts";
import { changesBrief, measuredOnset, serviceMapBrief } from "./snapshot-brief.ts";
import { snapshotTools } from "./snapshot-tools.ts";

const BRIEFED = { resultCharacters: 3000, suspects: 10 };

const NO_ACTIONS: Catalogue = { serviceActions: {}, hasCluster: false };

export const SUBMIT_DIAGNOSIS = {
  name: "submit_diagnosis",
  description: "Ends the investigation with its findings.",
  input: Conclusion,
};

export interface ModelInvestigationDeps {
  model: Model;
  shell?: Shell;
  /** Judges suggested commands where there is no shell. With neither, every command is risky. */
  classify?: Shell["classify"];
  findRemedy?: FindRemedy;
  catalogue?: Catalogue;
  /** The paths of the team's own files. */
  guidance?: { principles: string; antiPatterns: string };
}

export interface InvestigationRequest {
  incidentId: string;
  first: FirstAnswer;
  evidenceStore: EvidenceStore;
  tools: readonly TelemetryTool[];
  /** The providers that recovery criteria may name. */
  metrics: ReadonlyMap<string, MetricSource>;
  ruledOut: readonly Cause[];
  /** Stored results that Claude is shown at the start, besides triage's. */
  background?: readonly ToolResult[];
  /** Puts what is known of the incident around these facts. */
  brief(facts: Record<string, unknown>): string;
  listener?: HypothesisTestListener;
  signal: AbortSignal;
}

export interface InvestigationResult extends Omit<InvestigationSummary, "problem" | "changes"> {
  usage: Usage;
  fellBack?: boolean;
  /** Why Claude did not conclude, if it did not. The assessment then holds what was known by then. */
  cutShort?: string;
}

const shipped = (name: string): Promise<string> => readFile(new URL(name, import.meta.url), "utf8");

/** The same for every incident, so that it is served from the prompt cache. */
async function instructions({ guidance }: ModelInvestigationDeps): Promise<{ prompt: string; antiPatterns: string[] }> {
  const [prompt, known, extra = "", principles] = await Promise.all([
    shipped("./prompt.md"),
    shipped("./anti-patterns.md"),
    readGuidance(guidance?.antiPatterns),
    readGuidance(guidance?.principles),
  ]);
  return {
    prompt: [prompt, known, extra, principles && `# The team's principles\n\n${principles}`].filter(Boolean).join("\n"),
    antiPatterns: [...`${known}\n${extra}`.matchAll(/^## +(.+)$/gm)].map(([, name = ""]) => name.trim()),
  };
}

/** What the loops had confirmed when the run stopped. Unfinished work is never confident. */
const salvage = (loops: readonly Loop[]): Findings["hypotheses"] =>
  loops
    .filter(({ verdict }) => verdict === "confirmed")
    .map(({ hypothesis, evidence }) => ({
      ...hypothesis,
      confidence: "low",
      supportingEvidence: evidence,
      contradictingEvidence: [],
    }));

/** Free text cannot be checked. Once a hypothesis was dropped it is `tainted`, for it may say the same. */
function notesIn(
  conclusion: Conclusion,
  { stands, tainted }: { stands: boolean; tainted: boolean },
): InvestigationResult["notes"] {
  const { rollback, partial, repairPlan, fallback, escalationNotes } = conclusion;
  const plans = stands && { rollback, partial, ...(!tainted && { repairPlan, fallback }) };
  return { ...plans, ...(!tainted && { escalationNotes }) };
}

/** Lets Claude test triage's answer and look further. */
export async function investigateWithModel(
  deps: ModelInvestigationDeps,
  task: InvestigationRequest,
): Promise<InvestigationResult> {
  const { model, shell, findRemedy, catalogue = NO_ACTIONS, classify = shell?.classify } = deps;
  const { serviceActions } = catalogue;
  const { first, evidenceStore, metrics, background = [], signal } = task;
  const { snapshot } = first;
  const triaged = assessTriage(first, findRemedy, { ruledOut: task.ruledOut });
  const tests = openHypothesisTests(
    evidenceStore,
    task.ruledOut,
    triaged.hypotheses,
    (cause, quotes) => isSupported(cause, quotes, first, evidenceStore.results),
    task.listener,
  );
  const commands = shell && readOnlyCommands(shell, evidenceStore);
  const isSafe = (command: string): boolean => classify?.(command).blastRadius === "safe";
  const { prompt, antiPatterns } = await instructions(deps);
  const onset = measuredOnset(first);
  const checks = [...snapshotTools(snapshot, Date.parse(onset)), ...task.tools].map(evidenceStore.tool);
  const brief = task.brief({
    onset,
    triage: { ...triaged, suspects: first.suspects.slice(0, BRIEFED.suspects) },
    storedResults: [...first.results, ...background].map((result) => show(result, BRIEFED.resultCharacters)),
    serviceMap: serviceMapBrief(first),
    recentChanges: changesBrief(first),
    metricProviders: [...metrics.keys()],
    configuredActions: entriesOf(catalogue),
    monitoringDegraded: snapshot.degraded,
    ruledOut: task.ruledOut.map(({ statement }) => statement),
  });
  evidenceStore.briefed(brief, [...servicesOf(snapshot), ...(snapshot.instances ?? []).map(({ name }) => name)]);

  const assess = (findings: Findings): ReturnType<typeof assessConclusion> =>
    assessConclusion(findings, {
      first,
      stored: evidenceStore.results,
      ruledOut: tests.ruledOut(),
      serviceActions,
      metrics,
      isSafe,
      objectToRunning: (command) => shell && evidenceStore.objectToSending(shell.textSentBy(command)),
      signal,
    });

  const outcome = await model.perform({
    incidentId: task.incidentId,
    prompt,
    brief,
    tools: [
      ...tests.tools,
      evidenceStore.search,
      ...[...checks, ...(commands ? [commands.tool] : [])].map(tests.limit),
    ],
    submit: SUBMIT_DIAGNOSIS,
    review: async (findings) => (await assess(findings)).feedback,
    signal,
  });

  const constraints = { ruledOut: tests.ruledOut(), isSafe };
  const own = outcome.ok ? (await assess(outcome.result)).assessment : undefined;
  await tests.close(own?.hypotheses[0]);
  const stands = own !== undefined && own.hypotheses.length > 0;
  const tainted = outcome.ok && outcome.result.hypotheses.length > (own?.hypotheses.length ?? 0);
  // Claude may have a remedy of its own, or know that undoing the change would be costly.
  const leavesRemedyOpen =
    outcome.ok &&
    !outcome.result.nextActions.some(({ blastRadius, template }) => blastRadius === "risky" || template) &&
    !(own?.hypotheses[0]?.change && outcome.result.rollback === false);
  const assessment = stands ? withRemedy(own, snapshot, leavesRemedyOpen ? findRemedy : undefined) : fallBack(own);
  const named = outcome.ok ? outcome.result.antiPattern?.trim().toLowerCase() : undefined;
  const notes = outcome.ok && notesIn(outcome.result, { stands, tainted });

  /** Triage's answer, less what the loops disproved and with what they confirmed. */
  function fallBack(empty: Assessment | undefined): Assessment {
    const known = first.findings.hypotheses;
    const extra = salvage(tests.ended).filter((claim) => !known.some((other) => isSameCause(other, claim)));
    const summary = known.length === 0 && extra[0] ? extra[0].statement : first.findings.summary;
    const findings = { ...first.findings, summary, hypotheses: [...known, ...extra] };
    const base = assessTriage({ ...first, findings, results: [...evidenceStore.results] }, findRemedy, constraints);
    return {
      ...base,
      nextActions: [...((!tainted && empty?.nextActions) || []), ...base.nextActions],
      advice: tainted ? undefined : empty?.advice,
      corrections: [...(empty?.corrections ?? []), ...base.corrections],
    };
  }

  const suggested = (commands?.refused ?? []).map((next) => ({ ...next, requiresApproval: false }));
  return {
    assessment: await noteDegraded(
      { ...assessment, nextActions: [...suggested, ...assessment.nextActions] },
      [...snapshot.degraded, ...evidenceStore.silentProviders()],
      evidenceStore,
    ),
    notes: { ...notes, antiPattern: antiPatterns.find((name) => name.toLowerCase() === named) },
    loops: tests.ended,
    ruledOut: constraints.ruledOut,
    usage: outcome.usage,
    fellBack: !stands,
    cutShort: outcome.ok ? undefined : outcome.reason,
  };
}
