import type { TimeWindow } from "../../src/incident/basics.ts";
import { troubleSpan } from "../../src/incident/episodes/window.ts";
import type { MetricSource, Telemetry } from "../../src/incident/ports.ts";
import { isAbout, narrowed, presenceQuery } from "../../src/incident/recovery/alert-rule.ts";
import {
  type FixedCriteria,
  isBareRule,
  isRelative,
  passes,
  windowMs,
  withScrapeInterval,
} from "../../src/incident/recovery/criteria.ts";
import { trafficQueryFor } from "../../src/incident/recovery/traffic.ts";
import {
  failuresIn,
  mayBeAbsent,
  type Readings,
  type Sample,
  type Series,
  samplesInWindow,
  totals,
} from "../../src/incident/recovery/verdict.ts";
import type { Incident } from "../../src/incident/state.ts";
import { messageOf } from "../../src/lib/errors.ts";
import { median } from "../../src/lib/statistics.ts";
import { after, MINUTE } from "../../src/lib/time.ts";

const RECENT = 2 * MINUTE;
const NO_DATA = "the query returned no data";

/** Reads metrics for checks and for recovery. What cannot be read throws, but for the last three. */
export interface MetricReader {
  /** The present value of each series, sampled no earlier than `notBefore`. */
  latest(provider: string, query: string, signal: AbortSignal, notBefore?: string): Promise<number[]>;
  /** What the criteria measure and, for a rule, when it was true. */
  history(criteria: FixedCriteria, window: TimeWindow, signal: AbortSignal): Promise<Readings>;
  /** The history, with all else that a verdict needs. */
  read(criteria: FixedCriteria, window: TimeWindow, signal: AbortSignal): Promise<Readings>;
  freeze(criteria: FixedCriteria, incident: Incident, signal: AbortSignal): Promise<FixedCriteria>;
  /** Reads again whatever of the past could not be read when they were frozen. */
  fillIn(criteria: FixedCriteria, incident: Incident, signal: AbortSignal): Promise<FixedCriteria>;
  isFailing(criteria: FixedCriteria, signal: AbortSignal): Promise<boolean>;
}

export const between = (start: Date | string, end: Date | string): TimeWindow => ({
  start: new Date(start).toISOString(),
  end: new Date(end).toISOString(),
});

function usualLevel(samples: Sample[]): number | undefined {
  const values = samples.map(({ value }) => value).filter(Number.isFinite);
  return values.length > 0 ? median(values) : undefined;
}

function guessTraffic({ rule, metricName }: FixedCriteria, range?: string): string | undefined {
  const { expression = metricName, labels = {} } = rule?.expanded ?? rule ?? {};
  return trafficQueryFor(expression, Object.keys(labels), range);
}

export function createMetricReader(
  { metrics }: Pick<Telemetry, "metrics">,
  { baselineMinutes, baselineGapMinutes }: { baselineMinutes: number; baselineGapMinutes: number },
): MetricReader {
  function source(provider: string): MetricSource {
    const found = metrics.get(provider);
    if (!found) throw new Error(`no metrics provider is named “${provider}”`);
    return found;
  }

  /** One rule watches many services, so only the series of the alert's own subject count. */
  async function series(
    { provider, rule }: Pick<FixedCriteria, "provider" | "rule">,
    query: string,
    window: TimeWindow,
    signal: AbortSignal,
  ): Promise<Series[]> {
    const all = samplesInWindow(window, await source(provider).series(query, window, signal));
    return all.filter(({ labels }) => isAbout(rule?.labels ?? {}, labels));
  }

  const latest: MetricReader["latest"] = async (provider, query, signal, notBefore) => {
    const now = new Date();
    const start = Math.max(now.getTime() - RECENT, Date.parse(notBefore ?? "") || 0);
    const window = between(new Date(start), now);
    const found = await series({ provider }, query, window, signal);
    const values = found.flatMap(({ samples }) => samples.slice(-1).map(({ value }) => value));
    if (values.length === 0) throw new Error(NO_DATA);
    if (!values.every(Number.isFinite)) throw new Error("the query returned values that are not numbers");
    const scraped = (await source(provider).lastScrapeTimes?.(query, window, signal)) ?? [];
    if (scraped.some((time) => Date.parse(time) < start)) throw new Error("the data is stale");
    return values;
  };

  const history: MetricReader["history"] = async (criteria, window, signal) => {
    const { rule, metricName } = criteria;
    const [measured, firing] = await Promise.all([
      isBareRule(criteria) ? [] : series(criteria, metricName, window, signal),
      rule && series(criteria, rule.expression, window, signal),
    ]);
    return { window, series: measured, firing };
  };

  /** Whether the criteria hold at this moment, or else why that cannot be told. */
  async function present(
    criteria: FixedCriteria,
    signal: AbortSignal,
  ): Promise<{ holds?: boolean; unreadable?: string }> {
    const { provider, metricName, rule } = criteria;
    const now = new Date();
    try {
      if (rule) return { holds: (await series(criteria, rule.expression, between(now, now), signal)).length === 0 };
      const values = await latest(provider, metricName, signal);
      if (isRelative(criteria) && criteria.baseline === undefined) return {};
      return { holds: values.every((value) => passes(criteria, value)) };
    } catch (error) {
      const unreadable = messageOf(error);
      return unreadable === NO_DATA && mayBeAbsent(criteria) ? { holds: true } : { unreadable };
    }
  }

  /** A guess that has returned nothing since the trouble began is a wrong one. */
  async function findTraffic(
    criteria: FixedCriteria,
    span: TimeWindow,
    signal: AbortSignal,
  ): Promise<string | undefined> {
    const guess = guessTraffic(criteria);
    const found = guess && (await series(criteria, guess, span, signal).catch(() => undefined));
    return found?.length === 0 ? undefined : guess;
  }

  const fillIn: MetricReader["fillIn"] = async (criteria, incident, signal) => {
    const { provider, metricName, rule } = criteria;
    const span = troubleSpan(incident, new Date());
    const trafficQuery = criteria.trafficQuery ?? (await findTraffic(criteria, span, signal));
    const end = after(incident.openedAt, -baselineGapMinutes * MINUTE);
    const before = between(after(end, -baselineMinutes * MINUTE), end);
    const past = async (query: string | undefined): Promise<Series[]> =>
      query ? series(criteria, query, before, signal).catch(() => []) : [];
    const [baseline, usualTraffic, scrapeSeconds] = await Promise.all([
      criteria.baseline ??
        past(isRelative(criteria) ? metricName : undefined).then((all) =>
          usualLevel(all.flatMap((one) => one.samples)),
        ),
      criteria.usualTraffic ?? past(trafficQuery).then((all) => usualLevel(totals(all))),
      criteria.scrapeSeconds ??
        metrics
          .get(provider)
          ?.scrapeSeconds?.(rule ? `(${metricName}) or (${narrowed(rule)})` : metricName, signal)
          .catch(() => undefined),
    ]);
    const filled = withScrapeInterval({ ...criteria, trafficQuery, baseline, usualTraffic }, scrapeSeconds);
    if (filled.hasFailed) return filled;
    const trouble = await history(filled, span, signal).catch(() => undefined);
    return { ...filled, hasFailed: trouble && failuresIn(filled, trouble).length > 0 };
  };

  /** A rule that is false proves nothing unless it could have been true. */
  async function couldSee(
    criteria: FixedCriteria,
    window: TimeWindow,
    signal: AbortSignal,
  ): Promise<Pick<Readings, "presence" | "recentTraffic" | "blindSpot">> {
    const { rule, trafficQuery } = criteria;
    if (!rule) return {};
    const { blindSpots = [] } = rule;
    const seconds = Math.ceil(windowMs(criteria) / 1000);
    const recent = trafficQuery && guessTraffic(criteria, `${seconds}s`);
    const [presence, recentTraffic, ...blind] = await Promise.all([
      series(criteria, presenceQuery(rule, seconds / 2), window, signal),
      recent ? series(criteria, recent, between(window.end, window.end), signal) : undefined,
      ...blindSpots.map(({ query }) => series(criteria, query, window, signal)),
    ]);
    return { presence, recentTraffic, blindSpot: blindSpots.find((_, index) => blind[index]?.length)?.reason };
  }

  return {
    latest,
    history,
    fillIn,

    async read(criteria, window, signal) {
      const { provider, metricName, trafficQuery } = criteria;
      const { lastScrapeTimes } = source(provider);
      const middle = new Date((Date.parse(window.start) + Date.parse(window.end)) / 2).toISOString();
      // Where no failure has been counted yet, only the requests can show that the data is fresh.
      const query = (mayBeAbsent(criteria) && trafficQuery) || metricName;
      const scrapesAt = async (asOf: string): Promise<{ asOf: string; times: string[] }> => ({
        asOf,
        times: (await lastScrapeTimes?.(query, { start: window.start, end: asOf }, signal)) ?? [],
      });
      const [found, traffic, sight, scrapes] = await Promise.all([
        history(criteria, window, signal),
        trafficQuery === undefined ? undefined : series(criteria, trafficQuery, window, signal),
        couldSee(criteria, window, signal),
        Promise.all([middle, window.end].map(scrapesAt)),
      ]);
      return { ...found, ...sight, traffic, scrapes };
    },

    async freeze(criteria, incident, signal) {
      const fixed = await fillIn(criteria, incident, signal);
      const { holds, unreadable } = await present(fixed, signal);
      signal.throwIfAborted();
      return { ...fixed, unreadable, alreadyHold: holds === true, hasFailed: holds === false || fixed.hasFailed };
    },

    isFailing: async (criteria, signal) => (await present(criteria, signal)).holds === false,
  };
}
