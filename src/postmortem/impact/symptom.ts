// What the people who use a service met with: for how long, how badly, and in how many requests.
import type { MetricSource } from "../../incident/ports.ts";
import type { MetricSeries, Snapshot } from "../../incident/snapshot.ts";
import { uniq } from "../../lib/collections.ts";
import type { ImpactFile } from "../record/format.ts";
import { type CounterReader, counterReader } from "./counters.ts";
import {
  failuresDuring,
  isNoise,
  isServed,
  requestsDuring,
  trafficOf,
  wasServedAsUsual,
  worstHit,
} from "./requests.ts";
import { type Spell, spellIn } from "./spell.ts";
import { spanAround, tallyOf } from "./tally.ts";

type Symptom = NonNullable<ImpactFile["symptom"]>;

const iso = (time: number): string => new Date(time).toISOString();

/** Of the symptom's own rise. Less than this elsewhere is not worth naming. */
const NOTABLE = 0.25;
/** Times what the rates show. A count above this holds the whole past of a counter that was first scraped late. */
const PAST_INCLUDED = 2;

/** Of each of `services` in turn: its errors, its latency, whether it was up. An alert about latency puts that first. */
export function symptomIn(
  { metrics, alert }: Snapshot,
  services: string[],
  noticedAt: number,
  overAt: number,
): Spell | undefined {
  const meanings = /latency|slow|p9\d/i.test(alert.title)
    ? ["latency", "errors", "liveness"]
    : ["errors", "latency", "liveness"];
  const ranked = services.flatMap((name) =>
    meanings.flatMap((wanted) =>
      metrics.filter((one) => isServed(one) && one.service === name && one.meaning === wanted),
    ),
  );
  return ranked.flatMap((series) => spellIn(series, noticedAt, overAt) ?? []).find((spell) => !isNoise(spell, metrics));
}

type Figures = Pick<Spell, "start" | "end"> & Pick<Symptom, "requests" | "failed" | "slow">;

/** Undefined where the source has no counters behind the spell's series. */
async function counted(
  spell: Spell,
  metrics: MetricSeries[],
  counters: CounterReader,
  noticedAt: number,
): Promise<Figures | undefined> {
  const { series, usual } = spell;
  const traffic = trafficOf(metrics, series.service);
  const slow = series.unit === "seconds" ? await counters.slowRequests(series, 2 * usual) : undefined;
  const countsFailures = traffic && failuresDuring(spell, metrics) !== undefined;
  const steps = countsFailures ? await counters.failures(series, traffic) : slow?.steps;
  if (!steps) return undefined;
  const { bad, ...figures } = tallyOf(spell, steps, noticedAt);
  if (figures.requests > PAST_INCLUDED * (requestsDuring({ ...spell, ...figures }, metrics) ?? Infinity))
    return undefined;
  return slow ? { ...figures, slow: { requests: bad, overSeconds: slow.overSeconds } } : { ...figures, failed: bad };
}

const estimated = (spell: Spell, metrics: MetricSeries[]): Figures => ({
  start: spell.start,
  end: spell.end,
  requests: requestsDuring(spell, metrics),
  failed: failuresDuring(spell, metrics),
});

export async function describeSymptom(
  spell: Spell,
  { metrics }: Snapshot,
  noticedAt: number,
  source: MetricSource | undefined,
  signal: AbortSignal,
): Promise<Symptom> {
  const { series, usual, peak, peakAt } = spell;
  const { service, metric, meaning, unit, query } = series;
  async function figuresOf(one: Spell): Promise<Figures> {
    const counters = source?.history && counterReader(source.history, spanAround(one), signal);
    const exact = counters && (await counted(one, metrics, counters, noticedAt).catch(() => undefined));
    return exact ?? estimated(one, metrics);
  }
  const { start, end, requests, failed, slow } = await figuresOf(spell);
  const countsNoRequests = failed === undefined && meaning !== "latency";
  const hit = countsNoRequests ? worstHit(spell, metrics) : undefined;
  const elsewhere = hit && { service: hit.spell.series.service, failed: (await figuresOf(hit.spell)).failed ?? 0 };
  const isNotable = (other: Spell | undefined): boolean =>
    other !== undefined &&
    !isNoise(other, metrics) &&
    Math.abs(other.peak - other.usual) >= NOTABLE * Math.abs(peak - usual);
  const others = metrics.filter(
    (one) => isServed(one) && one.service !== service && one.meaning === meaning && one.unit === unit,
  );
  return {
    service,
    metric,
    meaning,
    unit,
    query,
    start: iso(start),
    end: end === undefined ? undefined : iso(end),
    intermittent: spell.isIntermittent || undefined,
    usual,
    peak,
    peakAt: iso(peakAt),
    requests: requests && Math.max(Math.round(requests), failed ?? 0, slow?.requests ?? 0),
    failed,
    slow,
    caller: hit?.isCaller ? elsewhere : undefined,
    meanwhile: hit?.isCaller ? undefined : elsewhere,
    servedAsUsual: (countsNoRequests && !hit && wasServedAsUsual(spell, metrics)) || undefined,
    alsoHit: uniq(others.filter((one) => isNotable(spellIn(one, peakAt))).map((one) => one.service)),
  };
}
