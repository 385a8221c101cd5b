import { parentPort } from "node:worker_threads";
import type { Snapshot } from "../incident/snapshot.ts";
import { analyse } from "./analyse.ts";

type Rows = Pick<Snapshot, "metrics" | "logs" | "traces">;

/** Batches of rows, then the rest of the snapshot. */
export type Delivery = Rows | { rest: Omit<Snapshot, keyof Rows>; label: string };

const noRows = (): Rows => ({ metrics: [], logs: [], traces: [] });
let rows = noRows();

parentPort?.on("message", (delivery: Delivery) => {
  if ("rest" in delivery) {
    parentPort?.postMessage(analyse({ ...delivery.rest, ...rows }, delivery.label));
    rows = noRows();
    return;
  }
  rows.metrics.push(...delivery.metrics);
  rows.logs.push(...delivery.logs);
  rows.traces.push(...delivery.traces);
});
