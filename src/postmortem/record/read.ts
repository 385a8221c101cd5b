// Reads an incident folder into what the document is written from.
import type { z } from "zod";
import { InputError, problemsOf } from "../../lib/errors.ts";
import { timeOf } from "../timestamps.ts";
import { fromBober } from "./bober.ts";
import { DiagnosisFile, type Files, ImpactFile, IncidentFile, MeasurementFile, ROWS, type RowFile } from "./format.ts";
import type { Cited, IncidentRecord, Line } from "./record.ts";
import { fromSitrep } from "./sitrep.ts";

/** Other writers put `null` where the format leaves a field out. */
const withoutNulls = (key: string, value: unknown): unknown => (key && value === null ? undefined : value);

export function parseRecordJson<T>(schema: z.ZodType<T>, text: string): { value?: T; problem?: string } {
  try {
    const { data, error } = schema.safeParse(JSON.parse(text, withoutNulls));
    return error ? { problem: problemsOf(error)[0] } : { value: data };
  } catch {
    return { problem: "it is torn, or not JSON" };
  }
}

/** The record as it stood when a version of the postmortem was written: the latest, unless another is named. */
export function readRecord(files: Files, revision?: number | "now"): IncidentRecord {
  const problems: string[] = [];
  function read<T>(schema: z.ZodType<T>, text: string, citation: string): Cited<T>[] {
    const { value, problem } = parseRecordJson(schema, text);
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
  const jsonIn = <T>(folder: string, schema: z.ZodType<T>): Cited<T>[] =>
    [...files.keys()]
      .filter((path) => path.startsWith(`${folder}/`) && path.endsWith(".json"))
      .sort()
      .flatMap((path) => read(schema, files.get(path) ?? "", path));

  const { value: incident, problem } = parseRecordJson(IncidentFile, files.get("incident.json") ?? "");
  if (!incident) throw new InputError(`incident.json cannot be read: ${problem}`);

  const edition = rowsOf("postmortem-versions.jsonl").findLast(
    (row) => revision === undefined || row.revision === revision,
  );
  const lastCovered = edition ? (edition.covers ?? edition.seq - 1) : Infinity;
  const asItStood = <T extends { seq?: number }>(rows: T[]): T[] => rows.filter(({ seq = 0 }) => seq <= lastCovered);
  const rows = asItStood(rowsOf("timeline.jsonl"));
  const normalise = rows.some(({ type, seq }) => type !== undefined && seq !== undefined) ? fromSitrep : fromBober;
  const lastWords = new Map(rows.map((row) => [row.correctionId, row]));
  const timeline = rows.map((row) => ({
    ...row,
    kind: row.eventKind,
    withdrawn: row.correctionId !== undefined && lastWords.get(row.correctionId) !== row,
  }));
  const diagnoses = jsonIn("diagnoses", DiagnosisFile).sort(
    (a, b) => (a.seq ?? 0) - (b.seq ?? 0) || timeOf(a.timestamp) - timeOf(b.timestamp) || 0,
  );

  return normalise({
    files,
    incident,
    edition,
    timeline,
    observations: asItStood(rowsOf("observations.jsonl")),
    actions: asItStood(rowsOf("actions.jsonl")),
    changelog: asItStood(rowsOf("changelog.jsonl")),
    steps: asItStood(rowsOf("runbook-execution.jsonl")),
    rollbacks: asItStood(rowsOf("rollback-execution.jsonl")),
    episodes: asItStood(rowsOf("episodes.jsonl")),
    impacts: jsonIn("impact", ImpactFile),
    diagnoses: asItStood(diagnoses),
    measurements: jsonIn("resolution-evidence", MeasurementFile),
    problems,
  });
}
