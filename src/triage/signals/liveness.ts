import type { MetricSeries } from "../../incident/snapshot.ts";
import { groupBy } from "../../lib/collections.ts";
import { median } from "../../lib/statistics.ts";
import { type Anomaly, clock, type Period, rounded } from "../anomaly.ts";
import { largest } from "../statistics.ts";
import { since } from "./series.ts";

/** A service that was down from the first sample on may have been so for months. */
const STRENGTH = { down: 1, partly: 0.5, always: 0.3 };

/** A service that is down, or keeps going down, around the alert. An instance counts only while it stays down. */
export function outage(series: MetricSeries, { end, firedAt, slack }: Period): Anomaly | undefined {
  const { service, instance, metric, times, values } = series;
  const full = median(values.filter((value) => value > 0).slice(0, Math.ceil(values.length / 3))) || 1;
  const isLow = (value: number): boolean => value < 0.8 * full;
  const last = values.findLastIndex(isLow);
  const lastSeen = times[last] ?? -Infinity;
  // A rollout takes instances away, and that is no outage.
  if (instance ? lastSeen < end - slack || last < values.length - 1 : lastSeen < firedAt - 2 * slack) return undefined;

  // Outages with little time between them are one.
  let first = last;
  for (let at = last; at >= 0 && (times[first] ?? 0) - (times[at] ?? 0) <= 2 * slack; at--) {
    if (isLow(values[at] ?? full)) first = at;
  }
  const low = values.slice(first, last + 1).filter(isLow);
  const onset = times[first] ?? firedAt;
  if (onset > firedAt + 2 * slack) return undefined;
  const to = median(low);
  const isDown = to === 0 && !instance;
  const wasUp = largest(values.slice(0, first)) > 0;
  // A dip that is over may have been a restart.
  const persistence = last === values.length - 1 ? 1 : Math.min(1, (lastSeen - onset) / slack + 0.2);
  const name = `${metric}${instance ? ` on ${instance}` : ""}`;
  const moved = wasUp ? `${name} fell from ${rounded(full)} to ${rounded(to)}` : `${name} is ${rounded(to)}`;
  return {
    service,
    signal: "metrics",
    symptom: isDown ? "down" : "errors",
    onset,
    blur: onset - (times[first - 1] ?? onset),
    strength: persistence * (wasUp ? (isDown ? STRENGTH.down : STRENGTH.partly) : STRENGTH.always),
    phrase: `${isDown ? "is down" : "is partly down"}: ${moved}`,
    detail: `${moved} ${wasUp ? "at" : "since"} ${clock(onset)}`,
    shift: { series, from: 0, to: 1 - to / full, factor: 1 },
  };
}

/** An instance that is taken away fails a scrape or two before it is gone. */
const DRAIN_SAMPLES = 2;

/** Whether a dip is over, and was only instances on their way out, as in a rollout. */
export function isDrain({ onset, shift }: Anomaly, instances: readonly MetricSeries[]): boolean {
  if (shift?.series.meaning !== "liveness") return false;
  const end = shift.series.times.at(-1) ?? onset;
  const dipped = instances.filter((series) => since(series, onset).some((value) => value < 1));
  const left = (series: MetricSeries): boolean =>
    (series.times.at(-1) ?? end) < end &&
    since(series, onset)
      .slice(0, -DRAIN_SAMPLES)
      .every((value) => value >= 1);
  return dipped.length > 0 && dipped.every(left) && (shift.series.values.at(-1) ?? 0) >= 1;
}

/** A restart shows as a dip in liveness, or in a count of restarts. */
export function restartsIn(
  all: readonly MetricSeries[],
  { slack }: Period,
): (service: string, time: number) => boolean {
  const byService = groupBy(all, ({ service }) => service);
  return (service, time) =>
    (byService.get(service) ?? []).some(({ meaning, unit, times, values }) => {
      const near = values.filter((_, at) => Math.abs((times[at] ?? 0) - time) <= slack);
      if (meaning === "liveness") return near.some((value) => value < largest(values));
      return meaning === "errors" && unit === "count" && near.some((value) => value > 0);
    });
}
