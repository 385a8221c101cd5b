// Reads an incident folder into what the document is written from.
import type { z } from "zod";
import { InputError } from "../incident/errors.ts";
import { problemsOf } from "../incident/text.ts";
import { DiagnosisFile, type Files, IncidentFile, ROWS, type Row, type RowFile } from "./format.ts";

export type Cited<T> = T & { citation: string };
export type Line<File extends RowFile> = Cited<Row<File>>;
export type Moment = Line<"timeline.jsonl"> & { kind: string };

export interface IncidentRecord {
  files: Files;
  incident: IncidentFile;
  /** Written by Sitrep, whose timeline holds the whole story. Else agent-bober wrote it. */
  isNative: boolean;
  edition?: Line<"postmortem-versions.jsonl">;
  timeline: Moment[];
  observations: Line<"observations.jsonl">[];
  actions: Line<"actions.jsonl">[];
  changelog: Line<"changelog.jsonl">[];
  steps: Line<"runbook-execution.jsonl">[];
  rollbacks: Line<"rollback-execution.jsonl">[];
  /** Oldest first. */
  diagnoses: Cited<DiagnosisFile>[];
  /** What could not be read, and was left out. */
  problems: string[];
}

export function parseJson<T>(schema: z.ZodType<T>, text: string): { value?: T; problem?: string } {
  try {
    const { data, error } = schema.safeParse(JSON.parse(text));
    return error ? { problem: problemsOf(error)[0] } : { value: data };
  } catch {
    return { problem: "it is torn, or not JSON" };
  }
}

/** The record as it stood when a version of the postmortem was written: the latest, unless another is named. */
export function readRecord(files: Files, revision?: number | "now"): IncidentRecord {
  const problems: string[] = [];
  function read<T>(schema: z.ZodType<T>, text: string, citation: string): Cited<T>[] {
    const { value, problem } = parseJson(schema, text);
    if (problem) problems.push(`Skipped ${citation}: ${problem}`);
    return value ? [{ ...value, citation }] : [];
  }
  const rowsOf = <File extends RowFile>(file: File): Line<File>[] =>
    (files.get(file) ?? "")
      .split("\n")
      .flatMap(
        (line, index) =>
          (line.trim() ? read(ROWS[file] as z.ZodType<unknown>, line, `${file}#L${index + 1}`) : []) as Line<File>[],
      );

  const { value: incident, problem } = parseJson(IncidentFile, files.get("incident.json") ?? "");
  if (!incident) throw new InputError(`incident.json cannot be read: ${problem}`);

  const edition = rowsOf("postmortem-versions.jsonl").findLast(
    (row) => revision === undefined || row.revision === revision,
  );
  const asItStood = <T extends { seq?: number }>(rows: T[]): T[] =>
    rows.filter(({ seq = 0 }) => seq < (edition?.seq ?? Infinity));
  const timeline = asItStood(rowsOf("timeline.jsonl")).map((row) => ({ ...row, kind: row.type ?? row.eventKind }));
  const diagnoses = [...files.keys()]
    .filter((path) => /^diagnoses\/[^/]+\.json$/.test(path))
    .sort()
    .flatMap((path) => read(DiagnosisFile, files.get(path) ?? "", path))
    .sort((a, b) => (a.seq ?? 0) - (b.seq ?? 0) || Date.parse(a.timestamp) - Date.parse(b.timestamp) || 0);

  return {
    files,
    incident,
    isNative: timeline.some(({ type }) => type !== undefined),
    edition,
    timeline,
    observations: asItStood(rowsOf("observations.jsonl")),
    actions: asItStood(rowsOf("actions.jsonl")),
    changelog: asItStood(rowsOf("changelog.jsonl")),
    steps: asItStood(rowsOf("runbook-execution.jsonl")),
    rollbacks: asItStood(rowsOf("rollback-execution.jsonl")),
    diagnoses: asItStood(diagnoses),
    problems,
  };
}

export const momentsOf = ({ timeline }: IncidentRecord, ...kinds: string[]): Moment[] =>
  timeline.filter(({ kind, eventKind }) => kinds.includes(kind) || kinds.includes(eventKind));

/** The rows that share each key, in the order that the keys first appear. */
export function groupedBy<T>(rows: readonly T[], keyOf: (row: T) => string): { first: T; last: T; rows: T[] }[] {
  const groups = new Map<string, { first: T; last: T; rows: T[] }>();
  for (const row of rows) {
    const group = groups.get(keyOf(row)) ?? { first: row, last: row, rows: [] };
    group.rows.push(row);
    groups.set(keyOf(row), { ...group, last: row });
  }
  return [...groups.values()];
}
