import { groupBy } from "../../incident/groups.ts";
import { type Anomaly, clock, type Measured } from "../anomaly.ts";
import { largest } from "../statistics.ts";
import type { Period } from "./logs.ts";
import { meaningOf } from "./metric-names.ts";

interface Sighting {
  service: string;
  time: number;
  metric?: string;
}

/** The fewest moments that show how often a service is heard from. */
const REGULAR = 10;
/** A silence counts when it is this many times the longest before it. */
const OVERDUE = 2;
const STRENGTH = { down: 0.9, quiet: 0.5 };

/** How long a service has ever gone unheard in one signal, if it was heard regularly. */
function longestPause(sightings: readonly Sighting[], until: number): number {
  const times = [...new Set(sightings.map(({ time }) => time))].filter((time) => time <= until).sort((a, b) => a - b);
  return times.length < REGULAR ? Infinity : largest(times.map((time, index) => time - (times[index - 1] ?? time)));
}

/** An idle service has no error ratio or latency to report, but it still has a CPU, a request count and an `up`. */
const isPulse = (metric: string): boolean => ["saturation", "traffic", "down"].includes(meaningOf(metric).symptom);

/**
 * Services of which nothing at all was heard at the alert, while others went on. One is down if a pulse stopped or its
 * last words were an error. Otherwise it is only quiet, as it would be if its callers had stopped calling.
 */
export function absences(
  signals: Record<Measured, readonly Sighting[]>,
  found: readonly Anomaly[],
  { start, firedAt }: Period,
): Anomaly[] {
  const streams = (Object.keys(signals) as Measured[]).flatMap((signal) => {
    const end = largest(signals[signal].map(({ time }) => time));
    return [...groupBy(signals[signal], ({ service }) => service)].map(([service, rows]) => ({
      service,
      signal,
      rows,
      end,
    }));
  });
  return [...groupBy(streams, ({ service }) => service)].flatMap(([service, own]): Anomaly[] => {
    let [last, back] = [start, Infinity];
    for (const { time } of own.flatMap(({ rows }) => rows)) {
      if (time <= firedAt) last = Math.max(last, time);
      else back = Math.min(back, time);
    }
    if (last - start < (firedAt - start) / 2) return [];
    const stopped = own
      .map((stream) => ({ ...stream, pause: longestPause(stream.rows, last) }))
      .filter(({ end, pause }) => Math.min(back, end) - last > OVERDUE * pause);
    const [first] = stopped;
    if (!first) return [];

    const { signal, rows, pause } = first;
    const pulse = [...new Set(rows.flatMap(({ metric }) => metric ?? []))].some(isPulse);
    const lastWords = found.some(
      (anomaly) => anomaly.service === service && anomaly.symptom === "errors" && anomaly.onset >= last - pause,
    );
    const symptom = pulse || lastWords ? "down" : "quiet";
    const what = `its ${new Intl.ListFormat("en").format(stopped.map((stream) => stream.signal))} stopped`;
    return [
      {
        service,
        signal,
        symptom,
        onset: last,
        blur: pause,
        strength: STRENGTH[symptom],
        phrase: `${symptom === "down" ? "is down" : "has gone quiet"}: ${what}`,
        detail: `${what} after ${clock(last)}, while those of other services went on`,
      },
    ];
  });
}
