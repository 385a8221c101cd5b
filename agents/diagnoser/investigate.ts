import { writeReport } from "../../src/incident/diagnosis/ending.ts";
import type { RootCauseReport } from "../../src/incident/diagnosis/report.ts";
import type { Assessment, ToolResult } from "../../src/incident/diagnosis/result.ts";
import type { Usage } from "../../src/incident/ports.ts";
import type { Snapshot } from "../../src/incident/snapshot.ts";
import { openNotebook } from "../shared/notebook.ts";
import { type DigParts, dig } from "./dig.ts";
import { runTriage, type TriageParts } from "./first-answer.ts";

export interface Investigated {
  assessment: Assessment;
  report: RootCauseReport;
  results: readonly ToolResult[];
  usage: Usage;
  /** Why Claude did not conclude, if it did not. The assessment is then triage's. */
  cutShort?: string;
}

/** Triage and then Claude, on a snapshot alone: no store, no Slack and no live provider. */
export async function investigateSnapshot(
  snapshot: Snapshot,
  parts: TriageParts & DigParts,
  signal: AbortSignal,
): Promise<Investigated> {
  const notebook = openNotebook({ write: async () => {} }, parts.redact, "replay", "claude");
  const first = await runTriage(parts, snapshot, notebook, "triage", signal);
  const brief = (facts: object): string => JSON.stringify({ recordedIncident: snapshot.alert, ...facts }, null, 1);
  const dug = await dig(parts, { first, notebook, instruments: [], ruledOut: [], brief, signal });
  const report = writeReport({ ...dug, problem: snapshot.alert.title, changes: snapshot.changes });
  return { assessment: dug.assessment, report, results: notebook.results, usage: dug.usage, cutShort: dug.cutShort };
}
