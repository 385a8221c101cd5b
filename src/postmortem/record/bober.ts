// What agent-bober's folder says only in prose, read as the facts that Sitrep's own folder states.
import { Confidence } from "../../incident/diagnosis/result.ts";
import { describeGoal, passes } from "../../incident/recovery/criteria.ts";
import { formatNumber } from "../../lib/text.ts";
import { MINUTE } from "../../lib/time.ts";
import { timeOf } from "../timestamps.ts";
import { namesIn } from "../wording.ts";
import type { MeasurementFile } from "./format.ts";
import { disproofsIn } from "./notes.ts";
import {
  type ChangeRow,
  type Check,
  type Folder,
  type IncidentRecord,
  type Moment,
  measuredAt,
  momentsOf,
  type Recovery,
} from "./record.ts";

const UNMET = /post-?condition[\w ]{0,12}?(?:fail|not met)|failed (?:its |the )?post-?condition/i;
const REOPENS = /^re-?opened|resolved ?(?:→|->|to) ?investigating/i;
const ENDS = /(?:→|->|\bto) ?(?:resolved|aborted)/i;

/** The change that a row names; if it names none, the last one before it. */
function changeMeant({ summary, timestamp }: Moment, changelog: ChangeRow[]): string | undefined {
  const names = namesIn(summary);
  const named =
    changelog.find(({ id }) => names.includes(id)) ??
    changelog.findLast(({ description }) => description && summary.includes(description));
  if (named || /^action (?!aborted)/i.test(summary)) return named?.id;
  return changelog.findLast(({ executedAt }) => timeOf(executedAt) <= timeOf(timestamp))?.id;
}

function interpreted(timeline: Moment[], changelog: ChangeRow[]): Moment[] {
  let isResolved = false;
  return timeline.map((moment) => {
    const { kind, summary } = moment;
    if (kind === "action_aborted" && UNMET.test(summary) && !/rejected/i.test(summary)) {
      const actionId = changeMeant(moment, changelog);
      return { ...moment, kind: "action_checked", stage: "postcondition", outcome: "fail", actionId };
    }
    if (kind === "action_aborted" && /precondition/i.test(summary)) {
      return { ...moment, kind: "action_checked", stage: "precondition", outcome: "fail" };
    }
    if (kind === "phase_transition" && (REOPENS.test(summary) || (isResolved && !ENDS.test(summary)))) {
      isResolved = false;
      return { ...moment, kind: "incident_reopened", reason: /Reason: (.+)/s.exec(summary)?.[1] };
    }
    isResolved ||= kind.startsWith("incident_resolved");
    return kind === "incident_resolved_override"
      ? { ...moment, reason: summary.replace(/.*SKIP_METRIC_VERIFY:\s*/, "") }
      : moment;
  });
}

/** The first sample that failed, or else the last. */
const readingOf = ({ criteria, samples, allSamplesPassed }: MeasurementFile): number | undefined =>
  (allSamplesPassed ? samples.at(-1) : samples.find(({ value }) => value !== undefined && !passes(criteria, value)))
    ?.value;

/** They are in files of their own, and not on the timeline. */
function checksIn({ measurements, incident }: Folder): Check[] {
  const check = (citation: string, timestamp: string, passed: boolean, value?: number): Check => ({
    citation,
    timestamp,
    outcome: passed ? "recovered" : "failing",
    reason: value === undefined ? undefined : `it read ${formatNumber(value)}`,
  });
  const { reason, sampledAt = "", observedValue } = incident.resolutionEvidence ?? {};
  if (measurements.length === 0 && reason === "OUTLIER")
    return [check("incident.json", sampledAt, false, observedValue)];
  return measurements
    .filter(({ samples }) => samples.length > 0)
    .map((file) => check(file.citation, file.verifiedAt, file.allSamplesPassed, readingOf(file)));
}

/** agent-bober leaves the proof in incident.json when it reopens an incident. */
function recoveryOf(record: Folder): Recovery | undefined {
  const { incident, measurements } = record;
  const reopening = momentsOf(record, "incident_reopened").at(-1);
  const stated = reopening && incident.status !== "resolved" ? undefined : incident.resolutionEvidence;
  const evidence =
    measuredAt(record, stated?.evidencePath) ??
    measurements.findLast(({ verifiedAt }) => !reopening || timeOf(verifiedAt) > timeOf(reopening.timestamp));
  if (!evidence && !stated?.verified && stated?.observedValue === undefined) return undefined;
  const read = evidence && readingOf(evidence);
  const failed = evidence?.allSamplesPassed === false;
  return {
    verified: !failed && (stated?.verified ?? true),
    metric: evidence?.criteria.metricName,
    goal: evidence ? describeGoal(evidence.criteria) : incident.resolutionCriteria,
    observedValue: failed ? read : (stated?.observedValue ?? read),
    sources: ["incident.json", evidence],
  };
}

function endingOf(record: Folder): IncidentRecord["ending"] {
  const { status, resolvedAt, resolutionEvidence } = record.incident;
  const last = momentsOf(record, "incident_resolved", "incident_resolved_override", "incident_aborted").at(-1);
  const at =
    status === "resolved" ? (resolvedAt ?? last?.timestamp) : status === "aborted" ? last?.timestamp : undefined;
  const override = resolutionEvidence?.override?.reason ?? last?.reason;
  return at ? { at, source: resolvedAt || !last ? "incident.json" : last, override } : undefined;
}

function assessed({ actions, steps }: Folder, row: ChangeRow): ChangeRow {
  // `type` is open, so a change is risky unless its own type or proposal says otherwise.
  const proposals = actions.filter(({ action }) => action === row.description);
  const proposedAsRisky = (proposals.length > 0 ? proposals : actions).some(
    ({ blastRadius }) => blastRadius === "risky",
  );
  // Only a playbook's step has a precondition, and its row is written when the step ends.
  const isNear = (timestamp: string): boolean => Math.abs(timeOf(timestamp) - timeOf(row.executedAt)) <= 5 * MINUTE;
  const checked = steps.some(({ preconditionResult, timestamp }) => preconditionResult === "pass" && isNear(timestamp));
  return { ...row, risky: row.type === "risky-action" || proposedAsRisky, precondition: checked ? "pass" : undefined };
}

const LEVELS: readonly string[] = Confidence.options;
const strength = ({ confidence }: { confidence: string }): number => LEVELS.indexOf(confidence);

export function fromBober(folder: Folder): IncidentRecord {
  const record = { ...folder, timeline: interpreted(folder.timeline, folder.changelog) };
  const { severity, status, resolutionEvidence } = folder.incident;
  const latest = folder.diagnoses.at(-1);
  return {
    ...record,
    changelog: folder.changelog.map((row) => assessed(folder, row)),
    // Sitrep lists the leading hypothesis first; agent-bober promises no order.
    diagnoses: folder.diagnoses.map((one) => ({
      ...one,
      hypotheses: one.hypotheses.toSorted((a, b) => strength(b) - strength(a)),
    })),
    opening: "incident.json",
    severity: [severity, "incident.json"],
    status,
    ending: endingOf(record),
    checks: checksIn(record),
    recovery: recoveryOf(record),
    unverifiable: ["NO_PROVIDER", "MCP_ERROR"].find((reason) => reason === resolutionEvidence?.reason),
    disproofs: disproofsIn(folder.files),
    contradictions: (latest?.hypotheses ?? []).flatMap(({ id, statement, contradictingEvidence: [against] }) =>
      against ? { id, statement, snippet: against.snippet, citation: `${latest?.citation}#${id}` } : [],
    ),
  };
}
