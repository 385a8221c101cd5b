import { once } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import type { Triage } from "../incident/ports.ts";
import type { Snapshot, TriageReport } from "../incident/snapshot.ts";
import type { Delivery } from "./worker.ts";

/** Copying rows to a thread blocks the sender, so they go a few milliseconds' worth at a time. */
const BATCH = 2000;

function startWorker(): Worker {
  if (!import.meta.url.endsWith(".ts")) return new Worker(new URL("./worker.js", import.meta.url));
  // Run from source, a thread does not inherit whatever compiles TypeScript for its parent.
  const load = `const { createRequire } = require("node:module"), { workerData } = require("node:worker_threads");
    createRequire(workerData)("tsx/cjs/api").require("./worker.ts", workerData);`;
  return new Worker(load, { eval: true, workerData: import.meta.url, execArgv: [] });
}

async function send(worker: Worker, snapshot: Snapshot, label: string, signal: AbortSignal): Promise<void> {
  const { metrics, logs, traces, ...rest } = snapshot;
  for (let from = 0; from < Math.max(metrics.length, logs.length, traces.length); from += BATCH) {
    const batch = <Row>(rows: Row[]): Row[] => rows.slice(from, from + BATCH);
    worker.postMessage({ metrics: batch(metrics), logs: batch(logs), traces: batch(traces) } satisfies Delivery);
    await nextTurn(undefined, { signal });
  }
  worker.postMessage({ rest, label } satisfies Delivery);
}

/** Analyses a snapshot in a thread of its own, which ends with the analysis or when `signal` fires. */
export const triage: Triage = async (snapshot, label, signal) => {
  signal.throwIfAborted();
  const worker = startWorker();
  try {
    const [[report]] = await Promise.all([once(worker, "message", { signal }), send(worker, snapshot, label, signal)]);
    return report as TriageReport;
  } finally {
    await worker.terminate();
  }
};
