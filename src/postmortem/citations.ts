// Rule 5: no sentence without a citation that resolves.
import { z } from "zod";
import type { Sentence } from "../incident/postmortem/events.ts";
import { parseRecordJson } from "./record/read.ts";
import { type IncidentRecord, momentsOf, rowsIn, type Source } from "./record/record.ts";
import { listed } from "./wording.ts";

export const citationsOf = (...sources: Source[]): string[] => [
  ...new Set(sources.flatMap((source) => (typeof source === "object" ? source.citation : source || []))),
];

export const say = (text: string, ...sources: Source[]): Sentence => ({ text, citations: citationsOf(...sources) });

/** For what the record lacks. A merged incident has a record of its own, of which only a part is copied. */
export function deny(record: IncidentRecord, text: string, ...sources: Source[]): Sentence {
  const merges = momentsOf(record, "merged_from");
  const others = listed(merges.flatMap(({ mergedFrom }) => mergedFrom ?? []));
  return say(others ? `${text}, leaving aside the record of ${others}` : text, ...sources, ...merges);
}

/** For a statement about a whole file: its first and last rows, or its name alone when it is empty. */
export function whole({ files }: IncidentRecord, file: string, rows: { citation: string }[]): Source[] {
  if (rows.length > 0) return [rows[0], rows.at(-1)];
  return [files.has(file) ? file : "incident.json"];
}

/** The text that a citation points at. A file of lines that is named alone resolves, and backs no claim. */
export type Resolve = (citation: string) => string | undefined;

export function resolverFor(record: IncidentRecord): Resolve {
  const { files, edition, diagnoses } = record;
  const readable = new Set(citationsOf(edition).concat(rowsIn(record).map(({ citation }) => citation)));
  const lines = new Map<string, string[]>();

  return (citation) => {
    const [, path = "", fragment] = /^([^#]*)(?:#(.*))?$/s.exec(citation) ?? [];
    const text = files.get(path);
    if (text === undefined) return undefined;
    if (path.startsWith("diagnoses/")) {
      const diagnosis = diagnoses.find((found) => found.citation === path);
      const part = fragment === undefined ? diagnosis : diagnosis?.hypotheses.find(({ id }) => id === fragment);
      return part && JSON.stringify(part);
    }
    if (path.endsWith(".json"))
      return fragment === undefined && parseRecordJson(z.unknown(), text).value ? text : undefined;
    if (fragment === undefined) return "";
    if (path.endsWith(".jsonl") && !readable.has(citation)) return undefined;
    if (!lines.has(path)) lines.set(path, text.split("\n"));
    return lines.get(path)?.[Number(/^L(\d+)$/.exec(fragment)?.[1]) - 1] || undefined;
  };
}
