// What the people who use a service met with: for how long, how badly, and in how many requests.

import type { Snapshot } from "../../incident/snapshot.ts";
import { uniq } from "../../lib/collections.ts";
import { iso } from "../../lib/time.ts";
import type { Symptom } from "../record/format.ts";
import { type Degradation, degradationIn } from "./degradation.ts";
import { failuresElsewhere, figuresOf, type Measuring } from "./request-totals.ts";
import { isNoise, isServed, wasServedAsUsual } from "./requests.ts";

/** Of the symptom's own rise. Less than this elsewhere is not worth naming. */
const NOTABLE = 0.25;

/** Of each of `services` in turn: its errors, its latency, whether it was up. An alert about latency puts that first. */
export function symptomIn(
  { metrics, alert }: Snapshot,
  services: string[],
  noticedAt: number,
  overAt: number,
): Degradation | undefined {
  const meanings = /latency|slow|p9\d/i.test(alert.title)
    ? ["latency", "errors", "liveness"]
    : ["errors", "latency", "liveness"];
  const ranked = services.flatMap((name) =>
    meanings.flatMap((wanted) =>
      metrics.filter((one) => isServed(one) && one.service === name && one.meaning === wanted),
    ),
  );
  return ranked
    .flatMap((series) => degradationIn(series, noticedAt, overAt) ?? [])
    .find((degradation) => !isNoise(degradation, metrics));
}

export async function describeSymptom(
  degradation: Degradation,
  noticedAt: number,
  measuring: Measuring,
): Promise<Symptom> {
  const { metrics } = measuring;
  const { series, usual, peak, peakAt } = degradation;
  const { service, metric, meaning, unit, query } = series;
  const { start, end, requests, failed, slow } = await figuresOf(degradation, noticedAt, measuring);
  const countsNoRequests = failed === undefined && meaning !== "latency";
  const elsewhere = countsNoRequests ? await failuresElsewhere(degradation, measuring) : undefined;
  const isNotable = (other: Degradation | undefined): boolean =>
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
    intermittent: degradation.isIntermittent || undefined,
    usual,
    peak,
    peakAt: iso(peakAt),
    requests: requests && Math.max(Math.round(requests), failed ?? 0, slow?.requests ?? 0),
    failed,
    slow,
    ...elsewhere,
    servedAsUsual: (countsNoRequests && !elsewhere && wasServedAsUsual(degradation, metrics)) || undefined,
    alsoHit: uniq(others.filter((one) => isNotable(degradationIn(one, peakAt))).map((one) => one.service)),
  };
}
