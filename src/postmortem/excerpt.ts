import { cut } from "../incident/text.ts";
import { resolverFor } from "./citations.ts";
import type { IncidentRecord } from "./record.ts";
import { storyOf } from "./story.ts";
import { withoutEmails } from "./wording.ts";

const LINE_LENGTH = 1500;
const ROWS_AT_EACH_END = 100;

const ends = <T>(rows: T[]): T[] =>
  rows.length > 2 * ROWS_AT_EACH_END ? [...rows.slice(0, ROWS_AT_EACH_END), ...rows.slice(-ROWS_AT_EACH_END)] : rows;

/** As much of the record as a model should read, by citation. Of a long file, that is how it began and how it ended. */
export function citableLines(record: IncidentRecord): Record<string, string> {
  const { leading, observations } = storyOf(record);
  const latest = record.diagnoses.at(-1);
  const rows = [record.timeline, observations, record.changelog, record.steps, record.rollbacks];
  const citations = [
    ...rows.flatMap((file) => ends(file.map(({ citation }) => citation))),
    ...(latest?.hypotheses.map(({ id }) => `${latest.citation}#${id}`) ?? []),
    ...(leading ? [leading.citation] : []),
  ];
  const resolve = resolverFor(record);
  return Object.fromEntries(
    citations.map((citation) => [citation, cut(withoutEmails(resolve(citation) ?? ""), LINE_LENGTH)]),
  );
}
