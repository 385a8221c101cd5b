// What the record says happened, whichever tool wrote it. Each section is worded from this.
import { z } from "zod";
import { isSameCause, isSameRef } from "../incident/diagnosis/likeness.ts";
import { DEGRADED } from "../incident/diagnosis/result.ts";
import { Comparison, describeGoal } from "../incident/recovery/criteria.ts";
import type { Source } from "./citations.ts";
import type { DiagnosisFile } from "./format.ts";
import { type Cited, groupedBy, type IncidentRecord, type Line, type Moment, momentsOf, parseJson } from "./record.ts";
import { timeOf } from "./wording.ts";

export interface Change extends Line<"changelog.jsonl"> {
  /** The row that gives its status now. */
  last: Line<"changelog.jsonl">;
  rows: Line<"changelog.jsonl">[];
}

export interface Leading extends Cited<DiagnosisFile["hypotheses"][number]> {
  confirmation?: Moment;
}

export interface Recovery {
  verified: boolean;
  metric?: string;
  goal?: string;
  observedValue?: number;
  sources: Source[];
}

export interface Story {
  record: IncidentRecord;
  title: string;
  openedAt: string;
  opening: Source;
  status: string;
  ending?: { at: string; source: Source; override?: string };
  /** As they stand, without those deleted. */
  observations: Line<"observations.jsonl">[];
  priorChanges: Change[];
  changes: Change[];
  /** The last change that succeeded and was left in place. */
  remedy?: Change;
  leading?: Leading;
  recovery?: Recovery;
}

const CONFIDENCE = ["high", "medium", "low"];

function leadingOf(record: IncidentRecord): Leading | undefined {
  const rulings = momentsOf(record, "hypothesis_confirmed", "hypothesis_ruled_out");
  const isRuledOut = (cause: Moment["cause"]): boolean =>
    rulings.findLast((ruling) => cause && ruling.cause && isSameCause(ruling.cause, cause))?.kind ===
    "hypothesis_ruled_out";
  const confirmation = rulings.findLast(({ kind, cause }) => kind === "hypothesis_confirmed" && !isRuledOut(cause));
  const confirmedIn = record.diagnoses.find(({ diagnosisId }) => diagnosisId === confirmation?.diagnosisId);
  const diagnosis = confirmedIn ?? record.diagnoses.at(-1);

  const hypotheses = (diagnosis?.hypotheses ?? []).filter(({ id }) => id !== DEGRADED);
  // Sitrep lists the leading hypothesis first; agent-bober promises no order.
  if (!record.isNative) hypotheses.sort((a, b) => CONFIDENCE.indexOf(a.confidence) - CONFIDENCE.indexOf(b.confidence));
  const found = hypotheses.find((one) => (confirmedIn ? one.id === confirmation?.hypothesisId : !isRuledOut(one)));
  return (
    found && { ...found, citation: `${diagnosis?.citation}#${found.id}`, confirmation: confirmedIn && confirmation }
  );
}

const EvidenceFile = z.object({
  criteria: z.object({
    metricName: z.string(),
    threshold: z.number(),
    comparison: Comparison,
    windowMinutes: z.number(),
    provider: z.string().default(""),
    baselineComparison: z.enum(["absolute", "percent-of-baseline"]).optional(),
    baseline: z.number().optional(),
  }),
  samples: z.array(z.object({ value: z.number().nullable() })).default([]),
  allSamplesPassed: z.boolean(),
});

function recoveryOf(record: IncidentRecord): Recovery | undefined {
  const { files, incident, isNative } = record;
  // A new watch or a reopening voids the checks before it.
  const last = momentsOf(record, "recovery_checked", "recovery_watched", "incident_reopened").at(-1);
  const check = last?.kind === "recovery_checked" ? last : undefined;
  const stated = isNative ? undefined : incident.resolutionEvidence;
  const folder = [...files.keys()].filter((file) => /^resolution-evidence\/.*\.json$/.test(file)).sort();
  const named = (check?.refPath ?? stated?.evidencePath)?.split(/[\\/]/).at(-1);
  const path = folder.find((file) => file.endsWith(`/${named}`)) ?? (isNative ? undefined : folder.at(-1));
  const evidence = parseJson(EvidenceFile, files.get(path ?? "") ?? "").value;
  if (!check && !evidence && !stated?.verified && stated?.observedValue === undefined) return undefined;
  return {
    verified: check ? check.outcome === "recovered" : (stated?.verified ?? evidence?.allSamplesPassed ?? false),
    metric: evidence?.criteria.metricName,
    goal: evidence ? describeGoal(evidence.criteria) : isNative ? undefined : incident.resolutionCriteria,
    observedValue: check
      ? check.observedValue
      : (stated?.observedValue ?? evidence?.samples.at(-1)?.value ?? undefined),
    sources: [check ?? "incident.json", evidence && path],
  };
}

/** Sitrep's incident.json moves on after a version is written, so its own folders are read from the timeline. */
function standingOf(record: IncidentRecord): Pick<Story, "status" | "ending"> {
  const { incident, isNative, timeline } = record;
  if (isNative) {
    const last = timeline.findLast(({ status }) => status !== undefined);
    const status = last?.status ?? "investigating";
    const override = last?.eventKind === "incident_resolved_override" ? last.reason : undefined;
    const hasEnded = last && (status === "resolved" || status === "aborted");
    return { status, ending: hasEnded ? { at: last.timestamp, source: last, override } : undefined };
  }
  const { status, resolvedAt, resolutionEvidence } = incident;
  const last = momentsOf(record, "incident_resolved", "incident_resolved_override", "incident_aborted").at(-1);
  const at =
    status === "resolved" ? (resolvedAt ?? last?.timestamp) : status === "aborted" ? last?.timestamp : undefined;
  const override =
    resolutionEvidence?.override?.reason ?? (last?.kind === "incident_resolved_override" ? last.summary : undefined);
  return { status, ending: at ? { at, source: resolvedAt || !last ? "incident.json" : last, override } : undefined };
}

export function storyOf(record: IncidentRecord): Story {
  const { incident, changelog } = record;
  const all = groupedBy(changelog, ({ id }) => id).map(({ first, last, rows }): Change => ({ ...first, last, rows }));
  const isPrior = ({ executedAt, ref }: Change): boolean =>
    ref !== undefined || timeOf(executedAt) < timeOf(incident.createdAt);
  const changes = all.filter((change) => !isPrior(change));
  return {
    record,
    title: incident.symptom,
    openedAt: incident.createdAt,
    opening: (record.isNative && momentsOf(record, "incident_created")[0]) || "incident.json",
    ...standingOf(record),
    observations: groupedBy(record.observations, ({ id, citation }) => id ?? citation)
      .map(({ first, last }) => ({ ...last, timestamp: first.timestamp }))
      .filter(({ deleted }) => !deleted),
    priorChanges: all.filter(isPrior),
    changes,
    remedy: changes.findLast(
      ({ type, last }) => last.status === "executed" && !/^(?:rollback|follow-up|safe-action)/.test(type),
    ),
    leading: leadingOf(record),
    recovery: recoveryOf(record),
  };
}

/** Whether the leading hypothesis's own evidence names the change. */
export function isTiedIn({ ref, id }: Change, leading: Leading): boolean {
  const name = ref ?? id;
  return leading.supportingEvidence.some(({ source, snippet }) => {
    const words = snippet.split(/[\s,;:()"'“”]+/).map((word) => word.replace(/\.$/, ""));
    const isBlamed = leading.change !== undefined && isSameRef(leading.change, name) && source.includes("changes");
    return isBlamed || (!/^\d{1,4}$/.test(name) && words.some((word) => isSameRef(word, name)));
  });
}
