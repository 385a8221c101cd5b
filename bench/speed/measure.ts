import { setTimeout as sleep } from "node:timers/promises";
import { inParallel } from "../rig/basics.ts";

export interface Sizes {
  /** Of each stretch of load. */
  seconds: number;
  /** The larger size in the two tests of growth. */
  size: number;
  samples: number;
  /** How many send at once in the test of intake. */
  clients: number;
}

/** One row of the table, for one store. */
export interface Figure {
  work: string;
  target: string;
  measured: string;
  /** Undefined where there is nothing to compare with. */
  met: boolean | undefined;
}

export function quantile(values: number[], q: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.max(0, Math.ceil(q * sorted.length) - 1)] ?? Number.NaN;
}

export const median = (values: number[]): number => quantile(values, 0.5);

export const ms = (value: number): string =>
  Number.isFinite(value) ? `${value.toFixed(value < 10 ? 1 : 0)} ms` : "no answer";

export async function timeEach(times: number, work: (n: number) => Promise<unknown>): Promise<number[]> {
  const spans: number[] = [];
  await inParallel(times, 1, async (n) => {
    const began = performance.now();
    await work(n);
    spans.push(performance.now() - began);
  });
  return spans;
}

/** Answers a second, with `clients` that each send again as soon as they are answered. */
export async function throughput(clients: number, seconds: number, work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  let answered = 0;
  await inParallel(clients, clients, async () => {
    while (performance.now() - began < seconds * 1000)
      await work().then(
        () => answered++,
        () => {},
      );
  });
  return answered / ((performance.now() - began) / 1000);
}

/**
 * Sends on a schedule, answered or not. Each wait counts from when the request was due, so a stall cannot hide the
 * requests behind it, and a failure counts as endless.
 */
export async function atRate(
  perSecond: number,
  seconds: number,
  work: (n: number) => Promise<unknown>,
): Promise<number[]> {
  const began = performance.now();
  const waits: Promise<number>[] = [];
  for (let n = 0; n < perSecond * seconds; n++) {
    const due = began + (n * 1000) / perSecond;
    if (due > performance.now()) await sleep(due - performance.now());
    waits.push(
      work(n).then(
        () => performance.now() - due,
        () => Number.POSITIVE_INFINITY,
      ),
    );
  }
  return Promise.all(waits);
}
