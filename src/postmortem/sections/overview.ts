// The header, the summary and the impact.
import type { Sentence } from "../../incident/postmortem/events.ts";
import { count, duration, figure } from "../../incident/text.ts";
import { type Source, say, whole } from "../citations.ts";
import type { TableRow } from "../markdown.ts";
import { momentsOf } from "../record.ts";
import type { Recovery, Story } from "../story.ts";
import { capitalised, clause, clockOf, listed, quote, timeOf, utc } from "../wording.ts";

function elapsed(from: string | undefined, to: string | undefined): string | undefined {
  const ms = timeOf(to ?? "") - timeOf(from ?? "");
  return ms >= 0 ? duration(ms) : undefined;
}

export function header({ record, openedAt, opening, status, ending, remedy }: Story): TableRow[] {
  const { timeline, incident, isNative, edition } = record;
  const row = (name: string, value: string | undefined, ...sources: Source[]): TableRow => ({
    cells: [name, value ?? "Not on record"],
    citations: say("", ...(value === undefined ? [opening] : sources)).citations,
  });
  const since = (name: string, at: string | undefined, source: Source): TableRow =>
    row(name, elapsed(openedAt, at), opening, source);

  const graded = timeline.findLast(({ severity }) => severity);
  const led = timeline.findLast(({ lead }) => lead);
  const [onset] = timeline.filter(({ startedAt }) => startedAt);
  const acknowledged = timeline.find(({ source, eventKind }) => source === "human" && eventKind !== "incident_created");
  const moved = timeline.findLast((moment) => moment.status);
  const mitigated = remedy?.rows.findLast((change) => change.status === "executed");
  return [
    row("Incident", incident.incidentId + (edition ? `, postmortem version ${edition.revision}` : ""), "incident.json"),
    row("Severity", isNative ? graded?.severity?.toUpperCase() : incident.severity, graded ?? "incident.json"),
    row("Status", capitalised(status) + (ending?.override ? ", without proof of recovery" : ""), moved ?? opening),
    row("Lead", led?.lead, led),
    row("Opened", `${utc(openedAt)} UTC`, opening),
    row("Time to detect", elapsed(onset?.startedAt, openedAt), onset, opening),
    since("Time to acknowledge", acknowledged?.timestamp, acknowledged),
    since("Time to mitigate", mitigated?.executedAt, mitigated),
    since("Time to resolve", status === "resolved" ? ending?.at : undefined, ending?.source),
  ];
}

export function describeRecovery({ verified, metric, goal, observedValue, sources }: Recovery): Sentence {
  const subject = metric ? clause(metric, 200) : "the metric";
  const against = goal ? `, against a goal of ${clause(goal)}` : "";
  const reading = observedValue === undefined ? "gave no usable reading" : `read ${figure(observedValue)}`;
  if (verified && observedValue === undefined) return say(`Recovery was verified on ${subject}${against}`, ...sources);
  return say(`Recovery was ${verified ? "" : "not "}verified: ${subject} ${reading}${against}`, ...sources);
}

/** A sentence of the summary. Its topic leads its line on the Slack card. */
export type Point = Sentence & { topic?: string };

function cause({ record, leading, opening }: Story): Sentence {
  if (!leading) return say("No cause was established", record.diagnoses.at(-1) ?? opening);
  const standing = leading.confirmation
    ? "A responder confirmed the cause"
    : `The leading hypothesis has ${leading.confidence} confidence`;
  return say(`${standing}: ${clause(leading.statement)}`, leading, leading.confirmation);
}

function fix({ remedy, changes }: Story): Sentence | undefined {
  if (remedy) {
    const approved = remedy.approvedBy?.length ? `, approved by ${listed(remedy.approvedBy)}` : "";
    return say(
      `${quote(remedy.description)} was applied at ${clockOf(remedy.executedAt)}${approved}`,
      remedy,
      remedy.last,
    );
  }
  const tried = changes.slice(-3).map(({ last }) => last);
  return tried.length > 0
    ? say(`No remedy was left in place, after ${count(changes.length, "change")}`, ...tried)
    : undefined;
}

function proof({ ending, recovery }: Story): Sentence | undefined {
  if (!ending?.override) return recovery && describeRecovery(recovery);
  return say(`It was closed without proof of recovery, for the reason ${quote(ending.override)}`, ending.source);
}

export function summary(story: Story): Point[] {
  const { openedAt, opening, status, ending } = story;
  const lasted = elapsed(openedAt, ending?.at);
  const outcome = ending
    ? `was ${status}${lasted ? ` ${lasted} later` : ""}`
    : `is still open, with the status ${status}`;
  const points = {
    When: say(`The incident opened at ${utc(openedAt)} UTC and ${outcome}`, opening, ending?.source),
    Cause: cause(story),
    Fix: fix(story),
    Proof: proof(story),
  };
  return Object.entries(points).flatMap(([topic, sentence]) => (sentence ? [{ ...sentence, topic }] : []));
}

export function impact({ record, observations, recovery, ending, opening }: Story): Sentence[] {
  const seen = observations
    .filter(({ verified, phase }) => verified && phase <= 2)
    .map((row) => say(`At ${clockOf(row.timestamp)}, ${clause(row.source)} reported ${quote(row.observation)}`, row));
  const nothingSeen =
    record.observations.length === 0
      ? "No observation was recorded"
      : "No observation from before the first approved action was confirmed";
  return [
    ...(seen.length > 0 ? seen : [say(nothingSeen, ...whole(record, "observations.jsonl", record.observations))]),
    recovery ? describeRecovery(recovery) : say("No measurement of recovery is on record", ending?.source ?? opening),
  ];
}

/** What came to light after a version was written. It stands right under the summary, which it may overrule. */
export const revisions = ({ record }: Story): Sentence[] =>
  momentsOf(record, "postmortem_corrected", "incident_reopened").map((moment) => {
    const did = moment.kind === "postmortem_corrected" ? "corrected this postmortem" : "reopened the incident";
    return say(
      `At ${utc(moment.timestamp)} UTC, ${moment.actor ?? moment.source} ${did}: ${quote(moment.reason ?? moment.summary, 3000)}`,
      moment,
    );
  });
