// How large a metric's move must be to matter. From 0 to 0.001 is an infinite factor, and usually nothing.
import { memoize } from "es-toolkit";
import type { MetricSeries, Unit } from "../../incident/snapshot.ts";
import { groupBy } from "../../lib/collections.ts";
import { median } from "../../lib/statistics.ts";
import { largest } from "../statistics.ts";

/** Amounts that nobody would be woken for. */
const TRIFLES: Partial<Record<Unit, number>> = { bytes: 2 ** 24, seconds: 0.002, cores: 0.05, count: 1, ratio: 0.005 };
/** A metric that was zero everywhere has no usual size, so its largest value counts as a rise of this factor. */
const FROM_NOTHING = 15;
const SHARE_OF_USUAL = 0.1;

/** With no unit to go by: a part of what the same metric reads across all services, early in the window. */
function trifleOf(same: readonly MetricSeries[]): number {
  const early = same.flatMap(({ values }) => values.slice(0, Math.ceil(values.length / 3)));
  const positive = early.filter((value) => value > 0);
  if (positive.length === 0) return largest(same.map(({ values }) => largest(values))) / FROM_NOTHING;
  // Where it is mostly zero, any usual reading is noise.
  return median(positive) * Math.max(SHARE_OF_USUAL, 1 - positive.length / early.length);
}

/** For each series, an amount that is added to both its levels before they are compared. */
export function noiseFloors(all: readonly MetricSeries[]): (series: MetricSeries) => number {
  const byName = groupBy(all, ({ metric }) => metric);
  const measure = memoize((metric: string) => trifleOf(byName.get(metric) ?? []));
  return ({ metric, unit, meaning, resource }) => {
    if (unit === "bytes" && resource !== "memory" && resource !== "disk") return measure(metric);
    const stated = meaning === "saturation" && unit === "ratio" ? 0.05 : unit && TRIFLES[unit];
    return stated || measure(metric);
  };
}
