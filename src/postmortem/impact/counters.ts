// Reads the counters behind a rate, step by step. `rate` misses the first sample of a series, and most libraries make
// the series for a status only when it first occurs. So rates show an outage late, and too small.
import type { MetricSource } from "../../incident/ports.ts";
import type { Series } from "../../incident/recovery/verdict.ts";
import type { MetricSeries } from "../../incident/snapshot.ts";
import { minBy, uniq } from "../../lib/collections.ts";
import { quantileIn, replaceRates } from "../../lib/promql.ts";

/** The requests that were first counted in the step that ends at `time`. */
export interface Step {
  time: number;
  all: number;
  /** Failed, or slow. */
  bad: number;
}

/** Each gives undefined where there are no counters, or none that can be trusted. */
export interface CounterReader {
  failures(errors: MetricSeries, traffic: MetricSeries): Promise<Step[] | undefined>;
  /** By the first bucket of the histogram that is at least `leastSeconds`. */
  slowRequests(
    latency: MetricSeries,
    leastSeconds: number,
  ): Promise<{ steps: Step[]; overSeconds: number } | undefined>;
}

/** Steps are as short as scrapes where they can be: what a counter gained before a reset in the same step is lost. */
const MOST_STEPS = 2000;
/** A series that has not been seen for this long is a new one, which began at 0. */
const FORGOTTEN_AFTER = "1h";
/** In requests, and in multiples of a busy step. */
const SPIKE = { least: 30, times: 3 };

/** A series that is new, or was reset, grew by its whole value. */
function growthPerSecond(selector: string, seconds: number): string {
  const now = `last_over_time(${selector}[${seconds}s])`;
  const before = `last_over_time(${selector}[${FORGOTTEN_AFTER}] offset ${seconds}s)`;
  return `((${now} - ${before} >= 0 or ${now}) / ${seconds})`;
}

/** A series that is only new to Prometheus, as after a change of labels, brings its whole past in one step. */
function holdsThePast(steps: Step[]): boolean {
  const busy = steps.map(({ all }) => all).sort((a, b) => a - b)[Math.floor(0.9 * steps.length)] ?? 0;
  // After missed scrapes, a step holds what they would have.
  const covered = (index: number): number => index - steps.slice(0, index).findLastIndex(({ all }) => all > 0);
  return steps.some(({ all }, index) => all > SPIKE.least && all > SPIKE.times * busy * covered(index));
}

export function counterReader(
  history: NonNullable<MetricSource["history"]>,
  span: { from: number; to: number },
  scrapeSeconds: number,
  signal: AbortSignal,
): CounterReader {
  const seconds = Math.ceil(Math.max(scrapeSeconds, (span.to - span.from) / 1000 / MOST_STEPS));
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

  function stepsOf(rates: number[], badShare: (index: number) => number): Step[] | undefined {
    const steps = times.map((time, index) => {
      const all = (rates[index] ?? 0) * seconds;
      return { time, all, bad: all > 0 ? all * badShare(index) : 0 };
    });
    return holdsThePast(steps) ? undefined : steps;
  }

  return {
    async failures(errors, traffic) {
      const rows = await Promise.all([errors, traffic].map(({ query, service }) => rowsOf(query, service)));
      const [failing, all] = rows.map(([only, other]) => (only && !other ? valuesOf(only) : undefined));
      if (!failing || !all) return undefined;
      return stepsOf(all, (index) => (failing[index] ?? 0) / (errors.unit === "ratio" ? 1 : (all[index] ?? 0)));
    },

    async slowRequests({ query = "", service }, leastSeconds) {
      const quantile = quantileIn(query);
      if (!quantile) return undefined;
      const buckets = (await rowsOf(quantile.buckets, service)).map((row) => ({
        bound: Number(row.labels.le?.replace("+Inf", "Infinity")) * quantile.factor,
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
      return steps && { steps, overSeconds: limit.bound };
    },
  };
}
