// A degradation's figures: counted where the source has counters, and otherwise estimated from rates.
import type { MetricSource } from "../../incident/ports.ts";
import type { MetricSeries } from "../../incident/snapshot.ts";
import { sumBy } from "../../lib/collections.ts";
import type { Symptom } from "../record/format.ts";
import { spanAround, tallyOf } from "./counter-edges.ts";
import { type CounterReader, counterReader } from "./counters.ts";
import type { Degradation } from "./degradation.ts";
import { FEW, failingWith, failuresDuring, requestsDuring, trafficOf } from "./requests.ts";

type Figures = Pick<Degradation, "start" | "end"> & Pick<Symptom, "requests" | "failed" | "slow">;

export interface Measuring {
  metrics: MetricSeries[];
  source: MetricSource | undefined;
  signal: AbortSignal;
}

const MOST_SERVICES_COUNTED = 3;

/** Undefined if they cannot be read, since the rates will do then. */
async function fromCounters<T>(
  { source, signal }: Measuring,
  degradation: Degradation,
  read: (counters: CounterReader) => Promise<T | undefined>,
): Promise<T | undefined> {
  if (!source?.history) return undefined;
  try {
    const scrapeSeconds =
      (await source.scrapeSeconds?.(degradation.series.query ?? "", signal)) ?? degradation.stepMs / 1000;
    return await read(counterReader(source.history, spanAround(degradation), scrapeSeconds, signal));
  } catch {
    signal.throwIfAborted();
    return undefined;
  }
}

export async function figuresOf(degradation: Degradation, noticedAt: number, measuring: Measuring): Promise<Figures> {
  const { series, usual, start, end } = degradation;
  const traffic = trafficOf(measuring.metrics, series.service);
  const [requests, failed] = [
    requestsDuring(degradation, measuring.metrics),
    failuresDuring(degradation, measuring.metrics),
  ];
  const estimated = { start, end, requests, failed };
  const countsFailures = traffic && failed !== undefined;
  if (!countsFailures && series.unit !== "seconds") return estimated;

  const counted = await fromCounters(measuring, degradation, async (counters): Promise<Figures | undefined> => {
    const slow = countsFailures ? undefined : await counters.slowRequests(series, 2 * usual);
    const steps = countsFailures ? await counters.failures(series, traffic) : slow?.steps;
    if (!steps) return undefined;
    const { bad, ...figures } = tallyOf(degradation, steps, noticedAt);
    return slow ? { ...figures, slow: { requests: bad, overSeconds: slow.overSeconds } } : { ...figures, failed: bad };
  });
  return counted ?? estimated;
}

/** A service that is down counts no failures of its own, so those of another stand for them. */
export async function failuresElsewhere(
  down: Degradation,
  measuring: Measuring,
): Promise<Pick<Symptom, "caller" | "meanwhile"> | undefined> {
  for (const { degradation, isCaller } of failingWith(down, measuring.metrics).slice(0, MOST_SERVICES_COUNTED)) {
    const { service } = degradation.series;
    const traffic = trafficOf(measuring.metrics, service);
    const steps =
      traffic &&
      (await fromCounters(measuring, { ...degradation, start: down.start, end: down.end }, (counters) =>
        counters.failures(degradation.series, traffic),
      ));
    const counted = steps && sumBy(steps, ({ time, bad }) => (time > down.start ? bad : 0));
    const failed = Math.round(counted ?? failuresDuring(degradation, measuring.metrics) ?? 0);
    if (failed >= FEW.failures) return isCaller ? { caller: { service, failed } } : { meanwhile: { service, failed } };
  }
  return undefined;
}
