import type { MetricSeries } from "../../incident/snapshot.ts";
import { spoken } from "../../incident/units.ts";
import { groupBy, maxBy } from "../../lib/collections.ts";
import { median, quantile } from "../../lib/statistics.ts";
import { type Anomaly, clock, type Measured, type Period } from "../anomaly.ts";
import type { Topology } from "../topology.ts";

/** When one service was heard from by one signal, in order of time. */
export interface Stream {
  service: string;
  signal: Measured;
  times: number[];
  /** It has a metric that needs no traffic, as an idle service still has a CPU, a request count and an `up`. */
  pulse?: boolean;
}

/** The fewest moments that show how often a service is heard from. */
const REGULAR = 10;
/** A silence counts when it is this many times a long pause. */
const OVERDUE = 2;
const STRENGTH = { down: 0.9, quiet: 0.5, uncalled: 0.6 };

const inOrder = (times: Iterable<number>): number[] => Array.from(Float64Array.from(new Set(times)).sort());

export function streamsOf(
  metrics: readonly MetricSeries[],
  rows: Partial<Record<Measured, readonly { service: string; time: number }[]>>,
): Stream[] {
  return [
    ...[...groupBy(metrics, ({ service }) => service)].map(([service, own]): Stream => {
      const times = new Set<number>();
      for (const series of own) for (const time of series.times) times.add(time);
      const pulse = own.some(
        ({ meaning, resource }) =>
          meaning === "traffic" || meaning === "liveness" || resource === "cpu" || resource === "memory",
      );
      return { service, signal: "metrics", times: inOrder(times), pulse };
    }),
    ...(Object.keys(rows) as Measured[]).flatMap((signal) =>
      [...groupBy(rows[signal] ?? [], ({ service }) => service)].map(([service, own]) => ({
        service,
        signal,
        times: inOrder(own.map(({ time }) => time)),
      })),
    ),
  ];
}

/** Nearly the longest, since an earlier outage is no measure of what is normal. */
const longPause = (times: readonly number[]): number =>
  times.length < REGULAR
    ? Infinity
    : quantile(
        times.map((time, index) => time - (times[index - 1] ?? time)),
        0.98,
      );

/**
 * Services of which nothing at all was heard for a time, while others went on. One is down if a pulse stopped or its
 * last words were an error. Otherwise it is only quiet, as it would be if its callers had stopped calling.
 */
export function absences(streams: readonly Stream[], found: readonly Anomaly[], period: Period): Anomaly[] {
  const { start, end, firedAt } = period;
  return [...groupBy(streams, ({ service }) => service)].flatMap(([service, own]): Anomaly[] => {
    const heard = inOrder(own.flatMap(({ times }) => times));
    const gaps = heard
      .map((last, index) => ({ last, back: heard[index + 1] ?? Infinity }))
      .filter(({ last }) => last >= (start + firedAt) / 2 && last <= firedAt);
    // The longest, less the time for which it had been over by the alert.
    const gap = maxBy(gaps, ({ last, back }) => Math.min(back, end) - last - Math.max(0, firedAt - back));
    if (!gap) return [];
    const { last, back } = gap;
    const othersWentOn = (signal: Measured, pause: number): boolean => {
      // After a gap in everyone's telemetry, some services are heard a moment before the rest.
      const [from, to] = [last + OVERDUE * pause, back - pause];
      const isBetween = (time: number): boolean => time > from && time < to;
      return (
        from < Math.min(to, end) && streams.some((other) => other.signal === signal && other.times.some(isBetween))
      );
    };
    const stopped = own
      .map((stream) => ({ ...stream, pause: longPause(stream.times.filter((time) => time <= last)) }))
      // A burst of lines, as at start-up, sets no pace to fall behind.
      .filter(({ times }) => last - (times[0] ?? last) >= (last - start) / 2)
      .filter(({ signal, pause }) => othersWentOn(signal, pause));
    const [first] = stopped;
    // Lines and spans come in bursts, so where a service has metrics, those must have stopped.
    if (!first || (own[0].signal === "metrics" && first.signal !== "metrics")) return [];

    const { signal, pulse, pause } = first;
    const lastWords = found.some(
      (anomaly) =>
        anomaly.service === service && anomaly.symptom === "errors" && Math.abs(anomaly.onset - last) <= pause,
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
        phrase: `${symptom === "down" ? "went down" : "went quiet"}: ${what}`,
        detail: `${what} after ${clock(last)}, while those of other services went on`,
      },
    ];
  });
}

/** A well service that gets no more calls, while its only caller still gets its own, shows that the caller stops short. */
export function droppedCalls(
  metrics: readonly MetricSeries[],
  found: readonly Anomaly[],
  topology: Topology,
  { firedAt }: Period,
): Anomaly[] {
  const served = metrics.filter(
    ({ meaning, side, instance }) => meaning === "traffic" && side !== "client" && !instance,
  );
  const unwell = new Set(
    found.flatMap(({ service, symptom }) => (symptom === "down" || symptom === "errors" ? service : [])),
  );
  return served.flatMap((series): Anomaly[] => {
    const { service: callee, metric, times, values } = series;
    const [caller, ...others] = topology.callers(callee);
    const at = values.findLastIndex((value) => value > 0) + 1;
    const [onset, before] = [times[at], values.slice(0, at)];
    if (!caller || others.length > 0 || unwell.has(callee) || onset === undefined || onset > firedAt) return [];
    // The chance of so many idle samples in a row, going by how many it had before.
    const chance = ((before.filter((value) => value === 0).length + 1) / (at + 1)) ** (values.length - at);
    const goesOn = served.some(
      ({ service, values: own }) => service === caller && median(own.slice(at - values.length)) > median(own) / 2,
    );
    if (chance > 0.02 || !goesOn || before.filter((value) => value > 0).length < 0.75 * at) return [];
    const moved = `${callee}'s ${metric} fell from ${spoken(median(before), series)} to 0`;
    return [
      {
        service: caller,
        signal: "metrics",
        symptom: "silence",
        onset,
        blur: onset - (times[at - 1] ?? onset),
        strength: STRENGTH.uncalled,
        phrase: `stops short: it still takes requests, and no longer calls ${callee}`,
        detail: `still takes requests, and ${moved} at ${clock(onset)}`,
      },
    ];
  });
}
