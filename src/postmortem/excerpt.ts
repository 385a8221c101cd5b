import { truncate } from "../lib/text.ts";
import { latestDiagnosis } from "./cause.ts";
import { citationsOf, resolverFor } from "./citations.ts";
import type { IncidentRecord, Source } from "./record/record.ts";
import { withoutEmails } from "./sanitize.ts";
import { storyOf } from "./story.ts";

const LINE_LENGTH = 1500;
const ROWS_AT_EACH_END = 100;

const ends = <T>(rows: T[]): T[] =>
  rows.length > 2 * ROWS_AT_EACH_END ? [...rows.slice(0, ROWS_AT_EACH_END), ...rows.slice(-ROWS_AT_EACH_END)] : rows;

/** As much of the record as a model should read, by citation. Of a long file, that is how it began and how it ended. */
export function citableLines(record: IncidentRecord): Map<string, string> {
  const { episodes, observations, recovery } = storyOf(record);
  const latest = latestDiagnosis(record);
  const timeline = record.timeline.filter(({ withdrawn }) => !withdrawn);
  const rows = [timeline, observations, record.actions, record.changelog, record.steps, record.rollbacks];
  const citations = citationsOf(
    "incident.json",
    ...rows.flatMap((file) => ends<Source>(file)),
    latest,
    ...(latest?.hypotheses.map(({ id }) => `${latest.citation}#${id}`) ?? []),
    ...episodes.flatMap(({ cause, impact }) => [cause, impact]),
    ...(recovery?.sources ?? []),
  );
  const resolve = resolverFor(record);
  return new Map(
    citations.map((citation) => [citation, truncate(withoutEmails(resolve(citation) ?? ""), LINE_LENGTH)]),
  );
}
