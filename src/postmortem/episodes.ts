// Each period of trouble, with its own onset, cause, remedy and figures.
import { statedIn } from "../incident/postmortem/corrections.ts";
import { groupsOf } from "../lib/collections.ts";
import { isTiedIn, type Leading, leadingOf } from "./cause.ts";
import { type Change, didItsJob, isInPlace } from "./changes.ts";
import { inThePast } from "./past-tense.ts";
import type { ImpactFile } from "./record/format.ts";
import { type Cited, type IncidentRecord, type Line, type Moment, momentsOf, type Source } from "./record/record.ts";
import { timeOf } from "./timestamps.ts";

export interface Instant {
  at: string;
  source: Source;
}

export interface Episode {
  number: number;
  timeline: Moment[];
  /** When the incident opened, or the trouble was known to be back. */
  noticed: Instant;
  /** When it began. One that was not measured is the start that its alert reports. */
  onset?: Instant & { measured: boolean };
  /** The leading hypothesis, unless that is only a guess or a person has stated the cause. */
  cause?: Leading;
  guess?: Leading;
  stated?: Moment & { text: string };
  /** The change that the cause's evidence names. */
  change?: Change;
  /** What recovery followed. */
  remedy?: Change;
  recovered?: Instant;
  impact?: Cited<ImpactFile>;
}

type Row = Pick<Line<"episodes.jsonl">, "firstSeq" | "cause" | "recoveredAt" | "remedies"> & { citation?: string };

/** A person opened the incident, and no alert joined it. */
export const isUnalerted = ({ number, timeline }: Pick<Episode, "number" | "timeline">): boolean =>
  number === 1 && timeline[0]?.source === "human" && !timeline.some(({ kind }) => kind === "alert_fired");

/** The corrections as they now stand, oldest first. */
export const correctionsIn = (record: IncidentRecord): (Moment & { text: string })[] =>
  momentsOf(record, "postmortem_corrected", "correction_edited")
    .filter(({ withdrawn }) => !withdrawn)
    .map((moment) => ({ ...moment, text: moment.reason ?? moment.summary }));

function leadingIn(record: IncidentRecord, { cause }: Row): Leading | undefined {
  const diagnosis = record.diagnoses.find(({ diagnosisId }) => diagnosisId === cause?.diagnosisId);
  const found = diagnosis?.hypotheses.find(({ id }) => id === cause?.hypothesisId);
  const confirmation = momentsOf(record, "hypothesis_confirmed", "merged_from").findLast(
    ({ diagnosisId, mergedFrom }) =>
      cause?.confirmed && (mergedFrom ? diagnosis?.by === undefined : diagnosisId === cause.diagnosisId),
  );
  if (!found) return undefined;
  const statement = diagnosis?.by === "triage" ? inThePast(found.statement) : found.statement;
  return { ...found, statement, citation: `${diagnosis?.citation}#${found.id}`, confirmation };
}

function remedyIn(
  changes: Change[],
  row: Row,
  timeline: Moment[],
  { impact }: Pick<Episode, "impact">,
): Change | undefined {
  const [named] = row.remedies;
  if (named)
    return changes.findLast(({ id, description }) => (named.id ? id === named.id : description === named.description));
  // Closed without proof, an episode may still have been measured to end.
  const end = row.recoveredAt ? undefined : impact?.symptom?.end;
  const tried = changes.filter((change) => change.role === "remedy" && timeline.some(({ seq }) => seq === change.seq));
  return end
    ? tried.findLast((change) => isInPlace(change) && didItsJob(change) && timeOf(change.executedAt) <= timeOf(end))
    : undefined;
}

function onsetOf(timeline: Moment[], { impact, cause }: Pick<Episode, "impact" | "cause">): Episode["onset"] {
  const alert = timeline.find(({ startedAt }) => startedAt);
  if (impact?.symptom) return { at: impact.symptom.start, source: impact, measured: true };
  // Where nothing was measured, Claude's diagnosis has the time of the alert in its place.
  const marks = [timeline[0]?.timestamp, ...timeline.flatMap(({ startedAt, noticedAt }) => [startedAt, noticedAt])];
  const isAMark = (time: string): boolean => marks.some((mark) => mark && timeOf(mark) === timeOf(time));
  if (cause?.onset && !isAMark(cause.onset)) return { at: cause.onset, source: cause, measured: true };
  return alert?.startedAt ? { at: alert.startedAt, source: alert, measured: false } : undefined;
}

export function episodesIn(record: IncidentRecord, changes: Change[]): [Episode, ...Episode[]] {
  const known = groupsOf(record.episodes, ({ episode }) => String(episode)).map(({ last }) => last);
  const [first = { firstSeq: 0, remedies: [] }, ...later]: Row[] = known;

  function episodeOf(row: Row, index: number): Episode {
    const until = later[index]?.firstSeq ?? Infinity;
    const timeline = record.timeline.filter(({ seq = 0 }) => seq >= row.firstSeq && seq < until);
    const path = momentsOf(record, "impact_measured").findLast(({ episode }) => episode === index + 1)?.refPath;
    const impact = record.impacts.find(({ citation }) => citation === path);
    const leading = row.citation ? leadingIn(record, row) : leadingOf(record);
    const given = new Set(momentsOf({ ...record, timeline }, "postmortem_corrected").map((one) => one.correctionId));
    const stated = statedIn(
      correctionsIn(record).filter(({ correctionId }) => given.has(correctionId)),
      "cause",
    );
    const isEstablished = leading && (leading.confirmation || leading.confidence !== "low");
    const cause = isEstablished && !stated ? leading : undefined;
    const lastInEffect = changes.findLast(
      (change) => change.role === "remedy" && isInPlace(change) && didItsJob(change),
    );
    const proof = timeline.findLast(({ kind, outcome }) => kind === "recovery_checked" && outcome === "recovered");
    const noticed =
      index > 0 && timeline[0]
        ? { at: timeline[0].timestamp, source: timeline[0] }
        : { at: record.incident.createdAt, source: record.opening };
    return {
      number: index + 1,
      timeline,
      noticed,
      onset: onsetOf(timeline, { impact, cause: isEstablished ? leading : undefined }),
      cause,
      guess: isEstablished ? undefined : leading,
      stated,
      change: cause && changes.findLast((change) => change.role === "prior" && isTiedIn(change, cause)),
      remedy: row.citation
        ? remedyIn(changes, row, timeline, { impact })
        : record.recovery?.verified
          ? lastInEffect
          : undefined,
      recovered: row.recoveredAt ? { at: row.recoveredAt, source: proof ?? row.citation } : undefined,
      impact,
    };
  }
  return [episodeOf(first, 0), ...later.map((row, index) => episodeOf(row, index + 1))];
}
