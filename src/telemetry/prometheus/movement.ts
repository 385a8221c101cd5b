// A rough measure, from a dozen points, of how far a metric has lately moved. It decides what is read first.

import { partition } from "../../lib/collections.ts";
import { median } from "../../lib/statistics.ts";
import { meaningOfName } from "../metric-names.ts";
import type { RawSeries } from "./api.ts";
import { failuresIn } from "./conventions/failures.ts";

const LATE_POINTS = 3;
/** So few events are chance. */
const FEW_EVENTS = 5;

/** The sum over series at each time. For a counter, of what it gained since the time before. */
function totals(rows: readonly RawSeries[], times: number[], isCounter: boolean): number[] {
  const sums = new Map(times.map((time) => [time, 0]));
  for (const row of rows) {
    for (const [index, time] of row.times.entries()) {
      const [value = 0, before = 0] = [row.values[index], isCounter ? row.values[index - 1] : 0];
      if (Number.isFinite(value)) sums.set(time, (sums.get(time) ?? 0) + (value >= before ? value - before : value));
    }
  }
  return [...sums.values()].slice(isCounter ? 1 : 0);
}

function logRatio(values: number[], least: number): number[] {
  const usual = Math.abs(median(values.slice(0, Math.ceil(values.length / 2))));
  const floor = Math.max(least, usual / 20, Number.MIN_VALUE);
  return values.slice(-LATE_POINTS).map((value) => Math.min(5, Math.log((Math.abs(value) + floor) / (usual + floor))));
}

/** 0 for a steady metric, about 1 for one that has tripled, and twice that for failures. */
export function movementOf(name: string, rows: readonly RawSeries[]): number {
  const times = [...new Set(rows.flatMap((row) => row.times))].sort((a, b) => a - b);
  const isCounter = /_(?:total|count|sum)$/.test(name);
  const least = isCounter && !name.endsWith("_sum") ? FEW_EVENTS : 0;
  const isFailure = meaningOfName(name).meaning === "errors" ? () => true : failuresIn(rows)?.test;
  const [failed, others] = partition(rows, ({ labels }) => isFailure?.(labels) ?? false);
  const moves = [
    ...logRatio(totals(failed, times, isCounter), Math.min(least, 1)).map((move) => 2 * move),
    ...logRatio(totals(others, times, isCounter), least).map(Math.abs),
  ];
  return Math.max(0, ...moves.filter(Number.isFinite));
}
