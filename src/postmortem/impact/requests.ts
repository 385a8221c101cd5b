// How many requests there were, and how many failed, from series of rates.
import { mean } from "es-toolkit";
import type { MetricSeries } from "../../incident/snapshot.ts";
import { maxBy, sortBy, sumBy } from "../../lib/collections.ts";
import { type Degradation, degradationIn } from "./degradation.ts";

/** Fewer failures than this are what any service has on a good day, unless they are a large share. */
export const FEW = { failures: 5, share: 0.25 };

/** Of the usual traffic. With less, requests may be failing before they reach the service. */
const MOST_TRAFFIC = 0.8;

export const isServed = ({ instance, side }: MetricSeries): boolean => !instance && side !== "client";

export const trafficOf = (metrics: MetricSeries[], service: string): MetricSeries | undefined =>
  metrics.find(
    (one) => isServed(one) && one.service === service && one.meaning === "traffic" && one.unit === "per_second",
  );

const valueAt = ({ times, values }: MetricSeries, time: number): number => values[times.indexOf(time)] ?? 0;

/** The requests between a degradation's start and its end, or the last reading. */
export function requestsDuring(
  { series, start, end, lagMs }: Degradation,
  metrics: MetricSeries[],
): number | undefined {
  const traffic = trafficOf(metrics, series.service);
  if (!traffic) return undefined;
  const until = end ?? series.times.at(-1) ?? start;
  // Each reading stands for the time since the one before it. The last also stands for what has not shown yet.
  const edges = traffic.times.map((time, index, { length }) => (index === length - 1 ? Infinity : time - lagMs));
  const within = (time = -Infinity): number => Math.min(Math.max(time, start), until);
  return sumBy(traffic.values, (value, index) => (value * (within(edges[index]) - within(edges[index - 1]))) / 1000);
}

/** Undefined where the degradation's series counts something else, or its traffic is not known. */
export function failuresDuring(degradation: Degradation, metrics: MetricSeries[]): number | undefined {
  const { series: errors, points, stepMs, lagMs, end } = degradation;
  const traffic = errors.unit === "ratio" && isServed(errors) ? trafficOf(metrics, errors.service) : undefined;
  if (errors.meaning !== "errors" || errors.lowerIsWorse || !(traffic || errors.unit === "per_second"))
    return undefined;
  const rate = (time = 0): number => valueAt(errors, time) * (traffic ? valueAt(traffic, time) : 1);
  // A rate spreads each failure over its range, so the failures are summed over the whole of the bump.
  const [from = 0, to = 0] = [errors.times[points[0]], errors.times[points[1]]];
  const bump = errors.times.filter((time) => time >= from - stepMs && time <= to + stepMs);
  const unseen = end === undefined ? rate(bump.at(-1)) * Math.max(0, lagMs - stepMs / 2) : 0;
  return Math.round((sumBy(bump, (time) => rate(time) * stepMs) + unseen) / 1000);
}

export const isNoise = (degradation: Degradation, metrics: MetricSeries[]): boolean =>
  degradation.series.unit === "ratio" &&
  degradation.peak < FEW.share &&
  (failuresDuring(degradation, metrics) ?? Infinity) < FEW.failures;

/** What another series shows of a degradation's time, taken at its worst. Of several crashes, any one may have hit it. */
function failuresMeanwhile(
  { start, end = Infinity, lagMs }: Degradation,
  errors: MetricSeries,
): Degradation | undefined {
  const during = errors.times.filter((time) => time >= start && time <= end + lagMs);
  const worstAt = maxBy(during, (time) => valueAt(errors, time));
  return worstAt === undefined ? undefined : degradationIn(errors, worstAt, during.at(-1));
}

/** False where its traffic or its failures are not measured. */
export function wasServedAsUsual(degradation: Degradation, metrics: MetricSeries[]): boolean {
  const { series, start, end = Infinity, stepMs, lagMs } = degradation;
  const own = metrics.filter((one) => isServed(one) && one.service === series.service);
  const traffic = trafficOf(own, series.service);
  const errors = own.find(({ meaning, unit }) => meaning === "errors" && unit === "ratio");
  if (!traffic || !errors) return false;
  const between = (one: MetricSeries, from: number, to: number): number[] =>
    series.times.filter((time) => time >= from && time < to).map((time) => valueAt(one, time));
  const wasAllDown = own.some((one) => one.meaning === "liveness" && between(one, start - stepMs, end).includes(0));
  const failing = failuresMeanwhile(degradation, errors);
  if (wasAllDown || (failing && !isNoise(failing, metrics))) return false;
  const usual = mean(traffic.values.filter((_, index) => (traffic.times[index] ?? start) < start));
  return usual > 0 && mean(between(traffic, start + lagMs, end + lagMs)) >= MOST_TRAFFIC * usual;
}

/** The other services that began to fail with it: those known to call it first, and then the worst hit. */
export function failingWith(
  degradation: Degradation,
  metrics: MetricSeries[],
): { degradation: Degradation; isCaller: boolean }[] {
  const { series, start, end = Infinity, stepMs, lagMs } = degradation;
  const callers = new Set(metrics.filter(({ peer }) => peer === series.service).map(({ service }) => service));
  const failed = (other: Degradation): number => failuresDuring(other, metrics) ?? 0;
  const hit = metrics
    .filter((one) => isServed(one) && one.service !== series.service && one.meaning === "errors")
    .flatMap((errors) => failuresMeanwhile(degradation, errors) ?? [])
    .filter(
      (other) =>
        other.start >= start - 2 * Math.max(stepMs, lagMs) && other.start <= end && failed(other) >= FEW.failures,
    )
    .map((other) => ({ degradation: other, isCaller: callers.has(other.series.service) }));
  return sortBy(hit, [({ isCaller }) => Number(!isCaller), ({ degradation: other }) => -failed(other)]);
}
