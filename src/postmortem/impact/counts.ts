// A spell's figures: counted where the source has counters, and otherwise estimated from rates.
import type { MetricSource } from "../../incident/ports.ts";
import type { MetricSeries } from "../../incident/snapshot.ts";
import { sumBy } from "../../lib/collections.ts";
import type { Symptom } from "../record/format.ts";
import { type CounterReader, counterReader } from "./counters.ts";
import { FEW, failingWith, failuresDuring, requestsDuring, trafficOf } from "./requests.ts";
import type { Spell } from "./spell.ts";
import { spanAround, tallyOf } from "./tally.ts";

type Figures = Pick<Spell, "start" | "end"> & Pick<Symptom, "requests" | "failed" | "slow">;

export interface Measuring {
  metrics: MetricSeries[];
  source: MetricSource | undefined;
  signal: AbortSignal;
}

const MOST_SERVICES_COUNTED = 3;

/** Undefined if they cannot be read, since the rates will do then. */
async function fromCounters<T>(
  { source, signal }: Measuring,
  spell: Spell,
  read: (counters: CounterReader) => Promise<T | undefined>,
): Promise<T | undefined> {
  if (!source?.history) return undefined;
  try {
    const scrapeSeconds = (await source.scrapeSeconds?.(spell.series.query ?? "", signal)) ?? spell.stepMs / 1000;
    return await read(counterReader(source.history, spanAround(spell), scrapeSeconds, signal));
  } catch {
    signal.throwIfAborted();
    return undefined;
  }
}

export async function figuresOf(spell: Spell, noticedAt: number, measuring: Measuring): Promise<Figures> {
  const { series, usual, start, end } = spell;
  const traffic = trafficOf(measuring.metrics, series.service);
  const [requests, failed] = [requestsDuring(spell, measuring.metrics), failuresDuring(spell, measuring.metrics)];
  const estimated = { start, end, requests, failed };
  const countsFailures = traffic && failed !== undefined;
  if (!countsFailures && series.unit !== "seconds") return estimated;

  const counted = await fromCounters(measuring, spell, async (counters): Promise<Figures | undefined> => {
    const slow = countsFailures ? undefined : await counters.slowRequests(series, 2 * usual);
    const steps = countsFailures ? await counters.failures(series, traffic) : slow?.steps;
    if (!steps) return undefined;
    const { bad, ...figures } = tallyOf(spell, steps, noticedAt);
    return slow ? { ...figures, slow: { requests: bad, overSeconds: slow.overSeconds } } : { ...figures, failed: bad };
  });
  return counted ?? estimated;
}

/** A service that is down counts no failures of its own, so those of another stand for them. */
export async function failuresElsewhere(
  down: Spell,
  measuring: Measuring,
): Promise<Pick<Symptom, "caller" | "meanwhile"> | undefined> {
  for (const { spell, isCaller } of failingWith(down, measuring.metrics).slice(0, MOST_SERVICES_COUNTED)) {
    const { service } = spell.series;
    const traffic = trafficOf(measuring.metrics, service);
    const steps =
      traffic &&
      (await fromCounters(measuring, { ...spell, start: down.start, end: down.end }, (counters) =>
        counters.failures(spell.series, traffic),
      ));
    const counted = steps && sumBy(steps, ({ time, bad }) => (time > down.start ? bad : 0));
    const failed = Math.round(counted ?? failuresDuring(spell, measuring.metrics) ?? 0);
    if (failed >= FEW.failures) return isCaller ? { caller: { service, failed } } : { meanwhile: { service, failed } };
  }
  return undefined;
}
