// Finds a degradation's edges again in the counters, where they are sharp, and counts the requests between them.
import { maxBy, sumBy } from "../../lib/collections.ts";
import type { Step } from "./counters.ts";
import type { Degradation } from "./degradation.ts";

export interface Tally {
  start: number;
  end?: number;
  requests: number;
  bad: number;
}

/** Of the way from the usual share of bad requests to that of the trouble, where a step is taken to be part of it. */
const EDGE = 0.3;

const shareIn = (steps: Step[]): number => sumBy(steps, ({ bad }) => bad) / sumBy(steps, ({ all }) => all) || 0;

/** How far from where the rates put it an edge is looked for. */
const reachOf = ({ lagMs, stepMs }: Degradation): number => 2 * Math.max(lagMs, 2 * stepMs);

/** What to read: the degradation, the reach of its edges, and twice that before, for the usual share. */
export function spanAround(degradation: Degradation): { from: number; to: number } {
  const { series, start, end = Infinity } = degradation;
  const to = Math.min(end + reachOf(degradation), series.times.at(-1) ?? start);
  return { from: start - 3 * reachOf(degradation), to };
}

/** `inward` runs from outside the trouble into it. `filled` is the part of the outermost step that was in trouble. */
function edgeIn(inward: Step[], usual: number, level: number): { step: Step; filled: number } | undefined {
  const tolerated = usual + EDGE * (level - usual);
  const excessFrom = (step: Step): number =>
    sumBy(inward.slice(inward.indexOf(step)), ({ all, bad }) => bad - tolerated * all);
  const step = maxBy(
    inward.filter(({ all, bad }) => bad > tolerated * all),
    excessFrom,
  );
  if (!step || level <= usual) return undefined;
  const inner = shareIn(inward.slice(inward.indexOf(step) + 1));
  return { step, filled: inner > usual ? Math.min(1, (shareIn([step]) - usual) / (inner - usual)) : 0.5 };
}

export function tallyOf(degradation: Degradation, steps: Step[], noticedAt: number): Tally {
  const { start: seenStart, end: seenEnd, lagMs } = degradation;
  const stepMs = (steps[1]?.time ?? 0) - (steps[0]?.time ?? 0);
  // The newest sample is half a scrape old.
  const ageMs = Math.min(lagMs / 4, stepMs / 2);
  const within = (from: number, to: number): Step[] =>
    steps.filter(({ time }) => time - ageMs > from && time - ageMs - stepMs < to);
  const [reach, until] = [reachOf(degradation), seenEnd ?? Infinity];
  const usual = shareIn(within(-Infinity, seenStart - reach - stepMs));

  const [early, late] = [Math.min(seenStart + reach, until), Math.max(until - reach, seenStart)];
  const first = edgeIn(within(seenStart - reach, early), usual, shareIn(within(seenStart, early)));
  const last = edgeIn(within(late, until + reach).reverse(), usual, shareIn(within(late, until)));
  const start = Math.min(noticedAt, first ? first.step.time - ageMs - first.filled * stepMs : seenStart);
  const end = last ? Math.max(start + stepMs, last.step.time - ageMs - (1 - last.filled) * stepMs) : seenEnd;

  const overlap = ({ time }: Step): number =>
    (Math.min(time - ageMs, end ?? Infinity) - Math.max(time - ageMs - stepMs, start)) / stepMs;
  const requests = sumBy(within(start, end ?? Infinity), (step) => step.all * overlap(step));
  // Instances are scraped at different times, so a few bad requests fall just outside the edges.
  const wider = within(start - stepMs, (end ?? Infinity) + stepMs);
  const usualOutside = usual * (sumBy(wider, ({ all }) => all) - requests);
  const bad = Math.max(0, sumBy(wider, (step) => step.bad) - usualOutside);
  return { start, end, requests: Math.round(requests), bad: Math.round(bad) };
}
