// Reads a query right up to the present, and whole. Proof must not rest on a partial answer or on repeated values.
import type { TimeWindow } from "../../incident/basics.ts";
import type { MetricSource } from "../../incident/ports.ts";
import { groupBy } from "../../lib/collections.ts";
import { MINUTE } from "../../lib/time.ts";
import { asSamples, type PrometheusApi, type RawSeries, seriesIn, stepFor } from "./api.ts";

/** VictoriaMetrics repeats old values over the last 30 s of a range, unless its step is at least this long. */
const UNADJUSTED_STEP_SECONDS = 60;
const HIDDEN_POINTS = 10;

/** A window is read at 30 points, and a long span at up to 300, so that a short failure in it is not stepped over. */
const stepMsFor = (window: TimeWindow): number =>
  Math.round(1000 * Math.min(stepFor(window, 30), Math.max(2, stepFor(window, 300))));

export function presentReader(api: PrometheusApi): MetricSource["series"] {
  let hiddenMs: number | undefined;

  async function range(
    query: string,
    from: number,
    to: number,
    stepMs: number,
    signal: AbortSignal,
  ): Promise<RawSeries[]> {
    const [start, end] = [new Date(from).toISOString(), new Date(to).toISOString()];
    const step = String(from === to ? UNADJUSTED_STEP_SECONDS : stepMs / 1000);
    const params = { query, start, end, step, nocache: "1" };
    return seriesIn(await api.get("api/v1/query_range", params, signal, { whole: true }));
  }

  /** A server that repeats values shows a clock that has stopped. */
  async function measureHidden(signal: AbortSignal): Promise<number> {
    const [now, stepMs] = [Date.now(), 5000];
    const [clock] = await range("vector(time())", now - 5 * MINUTE, now, stepMs, signal);
    const [previous, last] = clock?.values.slice(-2) ?? [];
    return last !== undefined && last === previous && last * 1000 > now - 5 * MINUTE ? now - last * 1000 : 0;
  }

  return async (query, window, signal) => {
    hiddenMs ??= await measureHidden(signal);
    const [end, stepMs] = [Date.parse(window.end), stepMsFor(window)];
    // Counted back from the end, so that the last point is the present.
    const start = end - Math.floor((end - Date.parse(window.start)) / stepMs) * stepMs;
    const shownUntil = hiddenMs > 0 ? Date.now() - hiddenMs : end;
    if (shownUntil >= end || start === end) return (await range(query, start, end, stepMs, signal)).map(asSamples);

    const from = Math.max(start, shownUntil);
    const times = Array.from({ length: HIDDEN_POINTS }, (_, n) =>
      Math.round(from + ((n + 1) * (end - from)) / HIDDEN_POINTS),
    );
    const parts = await Promise.all([
      start < shownUntil ? range(query, start, shownUntil, stepMs, signal) : [],
      ...times.map((time) => range(query, time, time, stepMs, signal)),
    ]);
    return [...groupBy(parts.flat().map(asSamples), ({ labels }) => JSON.stringify(labels)).values()].map((pieces) => ({
      labels: pieces[0].labels,
      samples: pieces.flatMap(({ samples }) => samples),
    }));
  };
}
