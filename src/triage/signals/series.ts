// Puts a series in the form in which it is judged.
import type { MetricSeries } from "../../incident/snapshot.ts";
import { groupBy } from "../../lib/collections.ts";
import { median } from "../../lib/statistics.ts";
import { largest } from "../statistics.ts";

/** A running total is judged by how fast it climbs. One that counts rare events is left as it is. */
function asRate(series: MetricSeries): MetricSeries {
  const { metric, times, values, cumulative } = series;
  if (!cumulative) return series;
  const rates = values.slice(1).map((value, at) => {
    const seconds = ((times[at + 1] ?? NaN) - (times[at] ?? NaN)) / 1000;
    return (value - (values[at] ?? NaN)) / seconds;
  });
  if (!(rates.every((rate) => rate >= 0) && median(rates) > 0)) return series;
  return { ...series, metric: `${metric} per second`, unit: undefined, times: times.slice(1), values: rates };
}

/** A series of errors often exists only from the first error on. While its peers were sampled, there were none. */
function withZerosBefore(series: MetricSeries, sampled: readonly number[]): MetricSeries {
  const { meaning, lowerIsWorse, instance, times, values } = series;
  if (meaning !== "errors" || lowerIsWorse || instance) return series;
  const missed = sampled.filter((time) => time < (times[0] ?? 0));
  // One that has been mostly absent since is a few stray errors.
  if (missed.length === 0 || 2 * times.length <= sampled.length - missed.length) return series;
  return { ...series, times: [...missed, ...times], values: [...missed.map(() => 0), ...values] };
}

/** No request takes no time, so a latency of 0 means that there were none. */
function measured(series: MetricSeries): MetricSeries {
  const { times, values, meaning } = series;
  const isReading = (value = NaN): boolean => Number.isFinite(value) && (value > 0 || meaning !== "latency");
  if (values.every((value) => isReading(value))) return series;
  const isKept = (_: number, at: number): boolean => isReading(values[at]);
  return { ...series, times: times.filter(isKept), values: values.filter(isKept) };
}

/** `sampled` is when the service's other series have samples. */
export const prepared = (series: MetricSeries, sampled: readonly number[]): MetricSeries =>
  withZerosBefore(asRate(measured(series)), sampled);

/** What a success rate is a share of. It is judged by what it lacks: from 99.9% to 99% is ten times the failures. */
export function wholeOf({ meaning, lowerIsWorse, values }: MetricSeries): number {
  if (meaning !== "errors" || !lowerIsWorse) return 0;
  const top = largest(values);
  return [1, 100].find((full) => top <= full && top > full / 2) ?? 0;
}

/** The samples from `start` on. */
export const since = ({ times, values }: MetricSeries, start: number): number[] =>
  values.filter((_, at) => (times[at] ?? 0) >= start);

/** Whether two series are in the same unit, so that their moves can be compared. */
export const areAlike = (a: MetricSeries, b: MetricSeries): boolean =>
  a.metric === b.metric || (a.unit !== undefined && a.unit === b.unit);

export type Traffic = (
  service: string,
  from: number,
) => { metric: string; level: number; perSecond: boolean } | undefined;

/** How many requests each service has been taking since a time. */
export function trafficIn(metrics: readonly MetricSeries[]): Traffic {
  const served = metrics.filter(
    ({ meaning, side, instance }) => meaning === "traffic" && side !== "client" && !instance,
  );
  const byService = groupBy(served, ({ service }) => service);
  return (service, from) => {
    const [series] = byService.get(service) ?? [];
    const level = series && median(since(asRate(series), from));
    return series && level ? { metric: series.metric, level, perSecond: series.unit === "per_second" } : undefined;
  };
}
