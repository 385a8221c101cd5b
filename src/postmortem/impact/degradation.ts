// When a series left its usual level, how far it went, and when it came back.

import type { MetricSeries } from "../../incident/snapshot.ts";
import { rangesIn } from "../../lib/promql.ts";
import { median } from "../../lib/statistics.ts";
import { MINUTE } from "../../lib/time.ts";

/** Times are epoch milliseconds. */
export interface Degradation {
  series: MetricSeries;
  usual: number;
  /** What it had reached when it was noticed. */
  level: number;
  peak: number;
  peakAt: number;
  start: number;
  /** Left out when the series had not come back. */
  end?: number;
  /** It stopped for a time, and came back. */
  isIntermittent: boolean;
  /** The first and last points that show it. */
  points: [from: number, to: number];
  stepMs: number;
  /** How late the series shows what happened. */
  lagMs: number;
}

/** Of the way from the usual level to the one that was noticed, where trouble is taken to begin. */
const EDGE = 0.2;
/** In multiples of the usual scatter. */
const NOISE = 5;
/** A dip shorter than this many points does not end a degradation. */
const DIP = 3;
const LEAST_USUAL_POINTS = 3;
const LONGEST_BACK_OFF = 5 * MINUTE;

export const isLowBad = ({ meaning, lowerIsWorse }: MetricSeries): boolean => lowerIsWorse ?? meaning === "liveness";

/** A rate over a range shows a change late, and for as long as the range. */
const smearMs = ({ query = "" }: MetricSeries): number => rangesIn(query)[0]?.ms ?? 0;

function matters({ meaning, unit }: MetricSeries, usual: number, peak: number): boolean {
  if (meaning === "errors" && unit === "ratio" && Math.abs(peak - usual) < 0.01) return false;
  return meaning === "liveness" || Math.abs(peak - usual) > Math.abs(usual) / 2;
}

/** The trouble that was going on at `noticedAt`, with all that it grew into, and its returns up to `overAt`. */
export function degradationIn(series: MetricSeries, noticedAt: number, overAt = noticedAt): Degradation | undefined {
  const { times } = series;
  const sign = isLowBad(series) ? -1 : 1;
  const values = series.values.map((value) => sign * value);
  const at = (index: number): number => times[index] ?? Number.NaN;
  const stepMs = median(times.slice(1).map((time, index) => time - at(index)));
  const smear = smearMs(series);
  const highest = (after: number, until: number): number =>
    Math.max(...values.filter((_, index) => at(index) >= after && at(index) <= until));

  // The trouble may fill most of the time before it was noticed, so the usual level is that of the better half.
  const earlier = values.filter((_, index) => at(index) < noticedAt).sort((a, b) => a - b);
  if (earlier.length < LEAST_USUAL_POINTS) return undefined;
  const floor = median(earlier.slice(0, Math.max(LEAST_USUAL_POINTS, earlier.length / 2)));
  // What was bad enough to notice sets the scale. Against a later peak, it might look like nothing.
  const [lately, soon] = [noticedAt - Math.max(smear, 10 * stepMs), noticedAt + Math.max(smear, 2 * stepMs)];
  const level = highest(lately, soon);
  const top = values.findIndex((value, index) => value === level && at(index) >= lately);
  if (top < 0) return undefined;
  const edge = floor + EDGE * (level - floor);

  function reach(first: number, direction: 1 | -1): number {
    let found = first;
    for (let index = first; values[index] !== undefined && Math.abs(index - found) <= DIP; index += direction) {
      if ((values[index] ?? edge) > edge) found = index;
    }
    return found;
  }
  const from = reach(top, -1);
  const before = values.slice(0, from);
  const usual = median(before);
  const scatter = median(before.map((value) => Math.abs(value - usual)));
  if (before.length < LEAST_USUAL_POINTS || level - usual <= NOISE * scatter || !matters(series, usual, level))
    return undefined;

  const lastAsBad = values.findLastIndex((value, index) => at(index) <= overAt && value >= (floor + level) / 2);
  const lastSeen = reach(Math.max(top, lastAsBad), 1);
  const last = values.length - 1;
  // Restarts that had paused when the alert fired are only waiting out their back-off.
  const isBackingOff =
    series.unit === "count" &&
    series.meaning === "errors" &&
    at(lastSeen) < noticedAt &&
    at(last) - at(lastSeen) < LONGEST_BACK_OFF;
  const to = isBackingOff ? last : lastSeen;
  const peak = highest(at(from), at(to));
  // A range is four scrapes long. Its samples span three of them, and the newest is half a scrape old.
  const [span, age] = [smear * 0.75, smear / 8];
  const shareOf = (height: number): number => (edge - floor) / (height - floor);
  const [rising, falling] = [shareOf(highest(at(from), at(from) + smear)), shareOf(highest(at(to) - smear, at(to)))];
  const start = Math.min(noticedAt, at(from) - stepMs / 2 - age - rising * span);
  const end = Math.max(start + stepMs, at(to) + stepMs / 2 - age - (1 - falling) * span);
  return {
    series,
    usual: sign * usual,
    level: sign * level,
    peak: sign * peak,
    peakAt: at(values.indexOf(peak, from)),
    start,
    end: to < last ? end : undefined,
    isIntermittent: to > reach(top, 1),
    points: [from, to],
    stepMs,
    lagMs: smear / 2,
  };
}
