// Times `sitrep replay` on a snapshot, and on one with ten times its series, requests and log lines.
import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import type { Snapshot } from "../src/incident/snapshot.ts";
import { median } from "../src/lib/statistics.ts";
import { readSnapshot } from "../src/telemetry/snapshot/read.ts";

const RUNS = 3;
const CLI = fileURLToPath(new URL("../src/cli/main.js", import.meta.url));
const REPORT_USAGE = `data:text/javascript,import { isMainThread } from "node:worker_threads";
  if (isMainThread) process.on("exit", () => console.error(JSON.stringify(process.resourceUsage())))`;

const iso = (time: number): string => new Date(time).toISOString();
const csv = (...cells: string[]): string => cells.map((cell) => `"${cell.replaceAll('"', '""')}"`).join();

function write(dir: string, { alert, metrics, logs, traces, topology, changes }: Snapshot, copies: number): void {
  const append = (name: string, lines: string[]): void => appendFileSync(join(dir, name), `${lines.join("\n")}\n`);
  writeFileSync(join(dir, "alert.json"), JSON.stringify(alert));
  writeFileSync(join(dir, "changes.json"), JSON.stringify(changes));
  append("topology.csv", ["caller,callee", ...topology.map(({ caller, callee }) => csv(caller, callee))]);
  append("metrics.csv", ["timestamp,service,metric,value"]);
  for (let copy = 0; copy < copies; copy++) {
    const own = (name: string): string => (copy === 0 ? name : `${name}.${copy}`);
    append(
      "metrics.csv",
      metrics.flatMap((row) =>
        row.times.map((time, at) => `${iso(time)},${csv(row.service, own(row.metric))},${row.values[at]}`),
      ),
    );
    append(
      "logs.ndjson",
      logs.map(({ time, traceId, ...row }) =>
        JSON.stringify({ ...row, timestamp: iso(time), traceId: traceId && own(traceId) }),
      ),
    );
    append(
      "traces.ndjson",
      traces.map((span) => JSON.stringify({ ...span, start: iso(span.start), traceId: own(span.traceId) })),
    );
  }
}

async function measure(dir: string): Promise<{ wall: number; cpu: number; megabytes: number }> {
  // With no environment and no .env in its folder, the command has no key, and so calls no model.
  const { stderr, durationMs } = await execa(process.execPath, ["--import", REPORT_USAGE, CLI, "replay", dir], {
    cwd: dir,
    extendEnv: false,
    env: {},
  });
  const usage: NodeJS.ResourceUsage = JSON.parse(stderr.split("\n").at(-1) ?? "");
  return {
    wall: durationMs / 1000,
    cpu: (usage.userCPUTime + usage.systemCPUTime) / 1e6,
    megabytes: usage.maxRSS / 1024,
  };
}

const [source] = process.argv.slice(2);
if (!source) {
  console.error("Usage: node dist/bench/replay-scale.js <snapshot dir>");
  process.exit(2);
}
const snapshot = await readSnapshot(source);
for (const copies of [1, 10]) {
  const dir = mkdtempSync(join(tmpdir(), "sitrep-scale-"));
  try {
    write(dir, snapshot, copies);
    const runs: Awaited<ReturnType<typeof measure>>[] = [];
    for (let run = 0; run < RUNS; run++) runs.push(await measure(dir));
    const typical = (key: keyof (typeof runs)[number], digits: number): string =>
      median(runs.map((run) => run[key])).toFixed(digits);
    const rows = copies * (snapshot.metrics.length + snapshot.logs.length + snapshot.traces.length);
    console.log(`${rows} rows: ${typical("wall", 2)} s, ${typical("cpu", 2)} s of CPU, ${typical("megabytes", 0)} MB`);
  } finally {
    rmSync(dir, { recursive: true });
  }
}
