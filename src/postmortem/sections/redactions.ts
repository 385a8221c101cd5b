import type { Sentence } from "../../incident/postmortem/events.ts";
import { count } from "../../incident/text.ts";
import { say } from "../citations.ts";
import type { IncidentRecord } from "../record.ts";

const marksIn = (text: string): number => text.split("[REDACTED]").length - 1;

/** One sentence for each file that holds a redaction. */
export function redactions(record: IncidentRecord): Sentence[] {
  const { files, edition, timeline, observations, actions, changelog, steps, rollbacks, diagnoses } = record;
  const rows = new Set(
    [timeline, observations, actions, changelog, steps, rollbacks].flat().map(({ citation }) => citation),
  );
  // A version counts only what was there when it was written.
  const counted =
    edition &&
    new Set([...diagnoses.map(({ citation }) => citation), ...edition.redactedFiles.map(({ path }) => path)]);

  return [...files.keys()].sort().flatMap((path) => {
    const hasRows = path.endsWith(".jsonl");
    if (path.startsWith("postmortem") || (!hasRows && counted?.has(path) === false)) return [];
    const lines = (files.get(path) ?? "")
      .split("\n")
      .map((text, index) => ({ number: index + 1, marks: marksIn(text), citation: `${path}#L${index + 1}` }))
      .filter(({ marks, citation }) => marks > 0 && (!hasRows || rows.has(citation)));
    if (lines.length === 0) return [];
    const total = lines.reduce((sum, { marks }) => sum + marks, 0);
    const where = lines.map(({ number, marks }) => `${marks} on line ${number}`).join(", ");
    return [say(`${count(total, "redaction")} in ${path}: ${where}`, ...(path.endsWith(".json") ? [path] : lines))];
  });
}
