import { once } from "node:events";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import type { Triage } from "../incident/ports.ts";
import type { Snapshot, TriageReport } from "../incident/snapshot.ts";
import type { Delivery } from "./worker.ts";

/** Copying rows to a thread blocks the sender, so they go a few milliseconds' worth at a time. */
const BATCH = 2000;
const KEPT_MS = 30_000;
const LONGEST_TURN_MS = 2000;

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

/** Analyses each snapshot in a thread, which is ended if `signal` fires. One is kept a while, since incidents cluster. */
function inThreads(): Triage {
  let spare: { worker: Worker; retirement: NodeJS.Timeout } | undefined;

  function take(): Worker | undefined {
    const worker = spare?.worker;
    clearTimeout(spare?.retirement);
    spare = undefined;
    worker?.ref();
    return worker;
  }

  function keep(worker: Worker): void {
    void take()?.terminate();
    worker.unref();
    spare = { worker, retirement: setTimeout(() => take()?.terminate(), KEPT_MS).unref() };
  }

  return async (snapshot, label, signal) => {
    signal.throwIfAborted();
    const worker = take() ?? startWorker();
    try {
      const [[report]] = await Promise.all([
        once(worker, "message", { signal }),
        send(worker, snapshot, label, signal),
      ]);
      keep(worker);
      return report as TriageReport;
    } catch (error) {
      await worker.terminate();
      throw error;
    }
  };
}

/**
 * A new thread compiles the analysis afresh, and a burst of them would take every core from intake. So analyses take
 * turns on the one that is warm, and the next starts its own only when a turn runs long.
 */
export function createTriage(): Triage {
  const triage = inThreads();
  let line: Promise<unknown> = Promise.resolve();
  return (snapshot, label, signal) => {
    const report = line.then(() => triage(snapshot, label, signal));
    line = line.then(() => Promise.race([report.catch(() => {}), sleep(LONGEST_TURN_MS, undefined, { ref: false })]));
    return report;
  };
}
