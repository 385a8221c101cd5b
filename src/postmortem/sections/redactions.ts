import type { Sentence } from "../../incident/postmortem/events.ts";
import { sumBy } from "../../lib/collections.ts";
import { pluralize } from "../../lib/text.ts";
import { marksIn } from "../../redaction/spans.ts";
import { say } from "../citations.ts";
import { type IncidentRecord, momentsOf, rowsIn } from "../record/record.ts";

/** A version counts only what was there when it was written, and will stay where it is. */
function coverageOf(record: IncidentRecord): (path: string, line: string, number: number) => boolean {
  const { edition, diagnoses } = record;
  const rows = new Set(rowsIn(record).map(({ citation }) => citation));
  const stored = new Set([
    ...diagnoses.map(({ citation }) => citation),
    ...(edition?.redactedFiles ?? []).map(({ path }) => path),
  ]);
  const verdicts = momentsOf(record, "loop_ended", "hypothesis_confirmed", "hypothesis_ruled_out").length;
  return (path, line, number) => {
    if (path.endsWith(".jsonl")) return rows.has(`${path}#L${number}`);
    if (!edition) return true;
    if (path === "incident.json") return line.includes('"symptom":');
    return path === "hypotheses.md" ? number <= verdicts : stored.has(path);
  };
}

/** One sentence for each file that holds a redaction. */
export function redactions(record: IncidentRecord): Sentence[] {
  const covers = coverageOf(record);
  return [...record.files.keys()].sort().flatMap((path) => {
    const lines = (record.files.get(path) ?? "").split("\n").flatMap((text, index) => {
      const [marks, number] = [marksIn(text), index + 1];
      return marks > 0 && covers(path, text, number) ? { marks, number, citation: `${path}#L${number}` } : [];
    });
    if (lines.length === 0) return [];
    const total = sumBy(lines, ({ marks }) => marks);
    const where =
      lines.length === 1
        ? `, on line ${lines[0]?.number}`
        : `: ${lines.map(({ number, marks }) => `${marks} on line ${number}`).join(", ")}`;
    return say(`${pluralize(total, "redaction")} in ${path}${where}`, ...(path.endsWith(".json") ? [path] : lines));
  });
}
