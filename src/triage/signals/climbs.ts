import { sum } from "../../lib/collections.ts";
import { median } from "../../lib/statistics.ts";

export interface Climb {
  /** The samples at which it began and was highest. */
  at: number;
  peak: number;
  /** Where it was nearly as high before, and then fell. Left out if it began from a calm, lower level. */
  earlierPeaks: number[];
}

const LEAST_SAMPLES = 8;
/** The samples are cut into this many parts, and each must be higher than the last. */
const PARTS = 5;
/** A first peak that comes later than this many climbs' time ends a calm stretch. */
const CALM_CLIMBS = 3;
export const LEAST_GROWTH = 1.4;

function isSteady(values: readonly number[]): boolean {
  const levels = Array.from({ length: PARTS }, (_, part) =>
    median(values.slice(Math.floor((part * values.length) / PARTS), Math.floor(((part + 1) * values.length) / PARTS))),
  );
  const gains = levels.slice(1).map((level, part) => level - (levels[part] ?? NaN));
  const even = sum(gains) / gains.length;
  return gains.every((gain) => gain > even / 4);
}

/**
 * Use that grew steadily, as a leak's does, and not in a step as under load. It must have been growing at `recent` or
 * later. It may have collapsed since, when the process was killed.
 */
export function findClimb(values: readonly number[], recent: number): Climb | undefined {
  const top = values.slice(recent).reduce((most, value) => Math.max(most, value), 0);
  const peak = values.indexOf(top, recent);
  const collapses = collapsesIn(values).filter((at) => at < peak);
  // Back to the last restart, or else to the start.
  const restart = collapses.at(-1) ?? -1;
  const run = values.slice(restart + 1, peak + 1);
  const low = median(run.slice(0, 3));
  const left = run.findLastIndex((value) => value <= low + (top - low) / 20);
  const climbing = run.slice(left);
  const isClimb = climbing.length >= LEAST_SAMPLES && top >= LEAST_GROWTH * low && low > 0 && isSteady(climbing);
  if (!isClimb) return undefined;
  const peaks = collapses.filter((at) => (values[at] ?? 0) > low + (top - low) / 2);
  const beganCalm = (peaks[0] ?? 0) > CALM_CLIMBS * climbing.length;
  return { at: restart + 1 + left, peak, earlierPeaks: beganCalm ? [] : peaks };
}

/** Where use fell at once from a high level, in order. */
export const collapsesIn = (values: readonly number[]): number[] =>
  values.flatMap((value, at) => (value > LEAST_GROWTH * (values[at + 1] ?? NaN) ? at : []));

/** In a crash loop the later lives are too short to judge, so the climb is sought in those that led up to them. */
export function findClimbBeforeCrashes(values: readonly number[], crashes: readonly number[]): Climb | undefined {
  return crashes
    .flatMap((crash) => findClimb(values.slice(0, crash + 1), crash) ?? [])
    .find(({ at, peak }) => values.length - (crashes.at(-1) ?? 0) <= 2 * (peak - at));
}
