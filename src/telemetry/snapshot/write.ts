import { mkdir, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { MetricSeries, Snapshot } from "../../incident/snapshot.ts";
import { InputError } from "../../lib/errors.ts";
import { iso } from "../../lib/time.ts";
import type { Context } from "./format.ts";

const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;
const csv = (...cells: string[]): string =>
  cells.map((cell) => (/[",\n\r]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell)).join();

function* metricLines(metrics: readonly MetricSeries[]): Iterable<string> {
  yield "timestamp,service,metric,instance,peer,value\n";
  for (const { service, metric, instance = "", peer = "", times, values } of metrics) {
    const names = csv(service, metric, instance, peer);
    yield times.map((time, index) => `${iso(time)},${names},${values[index]}\n`).join("");
  }
}

/** A thousand lines to a write. */
function* jsonLines<Row>(rows: readonly Row[], shape: (row: Row) => object): Iterable<string> {
  for (let from = 0; from < rows.length; from += 1000) {
    yield rows
      .slice(from, from + 1000)
      .map((row) => `${JSON.stringify(shape(row))}\n`)
      .join("");
  }
}

/** Writes a folder that `readSnapshot` reads back. It holds the rows as given, so redact them first. */
export async function writeSnapshot(dir: string, snapshot: Snapshot): Promise<void> {
  const { alert, metrics, logs, traces, topology, changes, ...known } = snapshot;
  await mkdir(dir, { recursive: true });
  if ((await readdir(dir)).length > 0) throw new InputError(`${dir} is not empty. Save the snapshot in a new folder.`);

  const context: Context = { ...known, series: metrics.map(({ times, values, ...description }) => description) };
  const files = {
    "metrics.csv": metricLines(metrics),
    "logs.ndjson": jsonLines(logs, ({ time, ...row }) => ({ timestamp: iso(time), ...row })),
    "traces.ndjson": jsonLines(traces, (span) => ({ ...span, start: iso(span.start) })),
    "topology.csv": `caller,callee\n${topology.map(({ caller, callee }) => `${csv(caller, callee)}\n`).join("")}`,
    "changes.json": json(changes),
    "context.json": json(context),
    // Last, so that a folder left half written is no snapshot.
    "alert.json": json(alert),
  };
  for (const [name, content] of Object.entries(files)) await writeFile(join(dir, name), content, { mode: 0o600 });
}
