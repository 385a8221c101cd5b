import { join } from "node:path";
import type { MetricSeries, Snapshot } from "../../incident/snapshot.ts";
import { partition } from "../../lib/collections.ts";
import { InputError } from "../../lib/errors.ts";
import { pluralize } from "../../lib/text.ts";
import { parseCluster } from "./cluster.ts";
import { parseCsv } from "./files/csv.ts";
import { parseJsonFile, parseJsonLines } from "./files/json.ts";
import { readTextFile, type TextFile } from "./files/text-file.ts";
import { Alert, Changes, Context, LogLine, SpanLine } from "./format.ts";
import { parseMetrics } from "./metrics-csv.ts";

export interface ReadOptions {
  /** The files are still being written: leave out a last line that has no line ending yet. */
  growing?: boolean;
}

function parseTopology(file: TextFile): Snapshot["topology"] {
  const { rows, refuse } = parseCsv(file, ["caller", "callee"]);
  const incomplete = rows.findIndex(({ caller, callee }) => !caller || !callee);
  if (incomplete >= 0) throw refuse(incomplete, "a call needs both a caller and a callee");
  return rows;
}

/** A file that is missing or empty gives nothing. */
async function readIfAny<Parsed>(
  path: string,
  parse: (file: TextFile) => Parsed,
  { growing }: ReadOptions = {},
): Promise<Parsed | undefined> {
  const file = await readTextFile(path);
  if (file && growing) file.text = file.text.slice(0, file.text.lastIndexOf("\n") + 1);
  return file?.text.trim() ? parse(file) : undefined;
}

/** A date that can be read two ways is taken to be the one nearer to `near`. */
export const readMetrics = async (
  dir: string,
  near: number,
  options: ReadOptions,
  described?: Context["series"],
): Promise<MetricSeries[]> =>
  (await readIfAny(join(dir, "metrics.csv"), (file) => parseMetrics(file, near, described), options)) ?? [];

/** Everything in a snapshot's folder but its alert. */
export async function readTelemetry(
  dir: string,
  alert: Snapshot["alert"],
  options: ReadOptions = {},
): Promise<Snapshot> {
  const { series, ...context } =
    (await readIfAny(join(dir, "context.json"), (file) => parseJsonFile(file, Context))) ?? {};
  const cluster = await readIfAny(join(dir, "kubernetes.json"), (file) => parseCluster(file, alert));
  const topology = await readIfAny(join(dir, "topology.csv"), parseTopology);
  const changes = await readIfAny(join(dir, "changes.json"), (file) => parseJsonFile(file, Changes));
  const lines = (await readIfAny(join(dir, "logs.ndjson"), (file) => parseJsonLines(file, LogLine), options)) ?? [];
  const [undated, logs] = partition(lines, ({ time }) => Number.isNaN(time));
  return {
    alert,
    metrics: await readMetrics(dir, Date.parse(alert.firedAt), options, series),
    logs,
    traces: (await readIfAny(join(dir, "traces.ndjson"), (file) => parseJsonLines(file, SpanLine), options)) ?? [],
    providers: { metrics: "snapshot", logs: "snapshot", traces: "snapshot", changes: "snapshot", cluster: "snapshot" },
    degraded: undated.length > 0 ? [`Left out ${pluralize(undated.length, "log line")} whose time was never set.`] : [],
    ...cluster,
    topology: [...(topology ?? []), ...(cluster?.topology ?? [])],
    changes: [...(changes ?? []), ...(cluster?.changes ?? [])],
    ...context,
  };
}

/** Reads a recorded incident, as described in docs/triage.md. What is malformed is refused with its file and line. */
export async function readSnapshot(dir: string, options: ReadOptions = {}): Promise<Snapshot> {
  const alert = await readTextFile(join(dir, "alert.json"));
  if (!alert) throw new InputError(`${dir} is not a snapshot: it has no alert.json.`);
  return readTelemetry(dir, parseJsonFile(alert, Alert), options);
}
