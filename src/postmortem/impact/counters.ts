// Reads the counters behind a rate, step by step. `rate` misses the first sample of a series, and most libraries make
// the series for a status only when it first occurs. So rates show an outage late, and too small.
import type { MetricSource } from "../../incident/ports.ts";
import type { Series } from "../../incident/recovery/verdict.ts";
import type { MetricSeries } from "../../incident/snapshot.ts";
import { minBy, uniq } from "../../lib/collections.ts";
import { bucketsIn, replaceRates } from "../../lib/promql.ts";

/** The requests that were first counted in the step that ends at `time`. */
export interface Step {
  time: number;
  all: number;
  /** Failed, or slow. */
  bad: number;
}

export interface CounterReader {
  failures(errors: MetricSeries, traffic: MetricSeries): Promise<Step[] | undefined>;
  /** By the first bucket of the histogram that is at least `leastSeconds`. */
  slowRequests(
    latency: MetricSeries,
    leastSeconds: number,
  ): Promise<{ steps: Step[]; overSeconds: number } | undefined>;
}

/** A series that has not been seen for this long is a new one, which began at 0. */
const FORGOTTEN_AFTER = "1h";

/** A series that is new, or was reset, grew by its whole value. */
function growthPerSecond(selector: string, seconds: number): string {
  const now = `last_over_time(${selector}[${seconds}s])`;
  const before = `last_over_time(${selector}[${FORGOTTEN_AFTER}] offset ${seconds}s)`;
  return `((${now} - ${before} >= 0 or ${now}) / ${seconds})`;
}

export function counterReader(
  history: NonNullable<MetricSource["history"]>,
  span: { from: number; to: number; stepMs: number },
  signal: AbortSignal,
): CounterReader {
  const seconds = Math.ceil(span.stepMs / 1000);
  const count = Math.ceil((span.to - span.from) / 1000 / seconds) + 1;
  const times = Array.from({ length: count }, (_, index) => span.to - (count - 1 - index) * seconds * 1000);
  const window = { start: new Date(times[0] ?? span.to).toISOString(), end: new Date(span.to).toISOString() };

  /** A team's own query may give rows of other services too. */
  async function rowsOf(query: string | undefined, service: string): Promise<Series[]> {
    const growth = query && replaceRates(query, (selector) => growthPerSecond(selector, seconds));
    const rows = growth ? await history(growth, window, seconds, signal) : [];
    return rows.filter(({ labels: { le: _, ...naming } }) => {
      const names = Object.values(naming);
      return names.length === 0 || names.includes(service);
    });
  }

  /** A server may move the times, to suit its cache. */
  function valuesOf({ samples }: Series): number[] {
    const stepOf = (time: number): number => Math.round((span.to - time) / 1000 / seconds);
    const found = new Map(samples.map(({ timestamp, value }) => [stepOf(Date.parse(timestamp)), value]));
    return times.map((time) => found.get(stepOf(time)) || 0);
  }

  const stepsOf = (rates: number[], badShare: (index: number) => number): Step[] =>
    times.map((time, index) => {
      const all = (rates[index] ?? 0) * seconds;
      return { time, all, bad: all > 0 ? all * badShare(index) : 0 };
    });

  return {
    async failures(errors, traffic) {
      const rows = await Promise.all([errors, traffic].map(({ query, service }) => rowsOf(query, service)));
      const [failing, all] = rows.map(([only, other]) => (only && !other ? valuesOf(only) : undefined));
      if (!failing || !all) return undefined;
      return stepsOf(all, (index) => (failing[index] ?? 0) / (errors.unit === "ratio" ? 1 : (all[index] ?? 0)));
    },

    async slowRequests({ query = "", service }, leastSeconds) {
      const scale = query.endsWith("/ 1000") ? 1000 : 1;
      const buckets = (await rowsOf(bucketsIn(query), service)).map((row) => ({
        bound: Number(row.labels.le?.replace("+Inf", "Infinity")) / scale,
        values: valuesOf(row),
      }));
      const limit = minBy(
        buckets.filter(({ bound }) => bound >= leastSeconds),
        ({ bound }) => bound,
      );
      const all = buckets.find(({ bound }) => bound === Infinity);
      if (!limit || !all || limit === all || uniq(buckets.map(({ bound }) => bound)).length < buckets.length)
        return undefined;
      const steps = stepsOf(all.values, (index) => 1 - (limit.values[index] ?? 0) / (all.values[index] ?? 0));
      return { steps, overSeconds: limit.bound };
    },
  };
}
