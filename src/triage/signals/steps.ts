import { maxBy, sum } from "../../lib/collections.ts";
import { median, quantile } from "../../lib/statistics.ts";
import { saturate } from "../anomaly.ts";
import { findRise, largest, MIN_LOG_LIKELIHOOD, shareOf, type Tally } from "../statistics.ts";

const MIN_BASELINE = 4;
const MAX_STEPS = 3;
/** In units of the baseline's noise: the least shift worth reporting, and the one of half strength. */
const NOTABLE = 3;
const LARGE = 10;
/** However steady a series was, a move of this share of its level counts as one unit of noise. */
const NOISE_FLOOR = 0.05;
/** Samples in a row that make an excursion an episode rather than a spike. */
const SUSTAINED = 3;

/**
 * Where the samples from `start` to `end` divide best into a lower level and then a higher one, by least squares; then
 * the same for the higher part, in case the first step was an earlier incident's.
 */
function stepsIn(values: readonly number[], start: number, end: number, latest: number, depth = MAX_STEPS): number[] {
  const total = sum(values.slice(start, end));
  let before = 0;
  let best: number | undefined;
  let most = 0;
  for (let at = start + 1; at <= Math.min(latest, end - 1); at++) {
    before += values[at - 1] ?? 0;
    const fit = ((total - before) / (end - at) - before / (at - start)) * Math.sqrt((at - start) * (end - at));
    if (at >= MIN_BASELINE && fit > most) [best, most] = [at, fit];
  }
  return best === undefined || depth === 0 ? [] : [best, ...stepsIn(values, best, end, latest, depth - 1)];
}

/** Spikes are part of a series' noise. An episode is an earlier incident, and is no measure of what is normal. */
function withoutEpisodes(baseline: readonly number[], threshold: number): number[] {
  const calm: number[] = [];
  let run: number[] = [];
  for (const value of baseline) {
    if (value > threshold) run.push(value);
    else {
      calm.push(...(run.length < SUSTAINED ? run : []), value);
      run = [];
    }
  }
  return calm.concat(run);
}

export interface Step {
  at: number;
  from: number;
  to: number;
  /** In units of noise, of which a flat baseline has only the floor. */
  size: number;
  noise: number;
  flat: boolean;
  /** The share of the samples since that have the new level. */
  persistence: number;
  /** For a level that comes and goes: how many of the samples since have it. */
  fitful?: Tally;
}

function levelOf(baseline: readonly number[], to: number): Pick<Step, "from" | "flat" | "noise"> {
  const from = median(baseline);
  const deviations = baseline.map((value) => Math.abs(value - from));
  // Of normally distributed noise, 95% is within two standard deviations.
  const noise = Math.max(quantile(deviations, 0.95) / 2, NOISE_FLOOR * (Math.abs(from) || Math.abs(to)));
  return { from, noise, flat: largest(deviations) === 0 };
}

/** Measures a step up at `at`, if it holds until `end`. */
function measureStep(values: readonly number[], at: number, end: number): Step | undefined {
  const since = values.slice(at, end);
  const to = quantile(since, since.length > 2 ? 0.5 : 0);
  const earlier = values.slice(0, at);
  const baseline = withoutEpisodes(earlier, (median(earlier) + to) / 2);
  const { from, noise, flat } = levelOf(baseline, to);
  const raised = since.map((value) => value > (from + to) / 2);
  if (!(to > from) || !raised.slice(-SUSTAINED).includes(true)) return undefined;
  // Noise gives every plateau small steps of its own. The rise began when the series left its baseline.
  const margin = Math.max((to - from) / 4, 2 * noise);
  const left = Math.max(MIN_BASELINE, earlier.findLastIndex((value) => value - from <= margin) + 1);
  if (left < at) return measureStep(values, left, end);
  // A sample or two are no news in a series that spikes as high now and then.
  const spikes = baseline.filter((value) => value > (from + to) / 2);
  if (since.length < SUSTAINED && spikes.length >= SUSTAINED - 1) return undefined;
  const size = (to - from) / noise;
  const held = raised.filter(Boolean).length / Math.max(since.length, SUSTAINED);
  // In a series that has never moved, even a sample or two are unlikely to be chance.
  const persistence = flat ? Math.sqrt(held) : held;
  return { at, from, to, size, noise, flat, persistence };
}

/** Spikes that became common and still come. Too few samples have them to move the median. */
function measureSpikes(values: readonly number[], latest: number): Step | undefined {
  const bar = (median(values) + (Float64Array.from(values).sort().at(-SUSTAINED) ?? NaN)) / 2;
  const rise = findRise(
    values.map((value, time) => ({ time, hit: value > bar })),
    latest - 1,
  );
  if (!rise || rise.evidence < MIN_LOG_LIKELIHOOD || rise.onset < MIN_BASELINE) return undefined;
  const { onset: at, after } = rise;
  const lull = values.length - values.findLastIndex((value) => value > bar);
  const to = median(values.slice(at).filter((value) => value > bar));
  const { from, noise, flat } = levelOf(values.slice(0, at), to);
  const size = (to - from) / noise;
  if (after.hits < SUSTAINED || lull > (2 * after.of) / after.hits || size < LARGE) return undefined;
  return { at, from, to, size, noise, flat, persistence: Math.sqrt(shareOf(after)), fitful: after };
}

/** The clearest rise that began no later than the sample at `latest`. */
export function findStep(values: readonly number[], latest: number): Step | undefined {
  // The trouble may have ended since the alert, or have shown fully only after it.
  const steps = [...new Set([latest + 1, values.length])].flatMap((end) =>
    stepsIn(values, 0, end, latest).flatMap((at) => measureStep(values, at, end) ?? []),
  );
  return (
    maxBy(
      steps.filter(({ size }) => size >= NOTABLE),
      ({ size, persistence }) => saturate(size, LARGE) * persistence,
    ) ?? measureSpikes(values, latest)
  );
}
