import type { MetricSeries } from "../../incident/snapshot.ts";
import { spoken } from "../../incident/units.ts";
import { groupBy, maxBy, partition } from "../../lib/collections.ts";
import { median } from "../../lib/statistics.ts";
import { type Anomaly, clock, type Period, type Symptom, saturate, strengthOfFactor } from "../anomaly.ts";
import { largest } from "../statistics.ts";
import { collapsesIn, findClimb, findClimbBeforeCrashes, LEAST_GROWTH } from "./climbs.ts";
import { isDrain, outage, restartsIn } from "./liveness.ts";
import { noiseFloors } from "./scale.ts";
import { prepared, since, wholeOf } from "./series.ts";
import { findStep } from "./steps.ts";

const VERBS: Partial<Record<Symptom, string>> = {
  errors: "is failing",
  latency: "is slow",
  backlog: "is backing up",
  saturation: "is under strain",
  traffic: "has more traffic",
  quiet: "has less traffic",
  limit: "has a lower limit",
};

/** In units of the baseline's noise: the shift that is as likely to be chance as not. */
const DOUBTFUL = 2;
/** Half a percent of requests. */
const FEW_FAILURES = 0.005;

const WARM_UP_BYTES = 32 * 2 ** 20;

interface Context {
  period: Period;
  trifleOf(series: MetricSeries): number;
  /** Whether the service was seen to go down or restart at about that time. */
  restarted(service: string, time: number): boolean;
}

function symptomOf({ meaning, resource }: MetricSeries, rose: boolean): Symptom {
  if (meaning === "saturation") return resource === "connections" || resource === "queue" ? "backlog" : "saturation";
  if (meaning === "traffic") return rose ? "traffic" : "quiet";
  return meaning === "liveness" ? "down" : (meaning ?? "other");
}

/** The ways in which a move would be news: up is 1, and down is -1. */
function directionsOf({ meaning, lowerIsWorse }: MetricSeries): number[] {
  if (lowerIsWorse || meaning === "limit") return [-1];
  return meaning === undefined || meaning === "traffic" ? [1, -1] : [1];
}

const nameOf = ({ metric, instance }: MetricSeries): string => (instance ? `${metric} on ${instance}` : metric);

function step(series: MetricSeries, sign: number, { period, trifleOf }: Context): Anomaly | undefined {
  const { service, times, values, meaning } = series;
  const whole = wholeOf(series);
  const harms = values.map((value) => whole + sign * value);
  const atAlert = times.findIndex((time) => time >= period.firedAt);
  const found = findStep(harms, atAlert < 0 ? times.length - 1 : atAlert);
  if (!found) return undefined;
  // A rate over minutes ramps up, so that a surge shows its size only at the end.
  if (meaning === "traffic" && sign > 0) found.to = Math.max(found.to, median(harms.slice(-3)));

  const { at, size, noise, persistence, fitful } = found;
  const [from, to] = [sign * (found.from - whole), sign * (found.to - whole)];
  const [low, high] = whole ? [found.from, found.to] : [Math.min(from, to), Math.max(from, to)];
  const trifle = (whole ? whole * FEW_FAILURES : trifleOf(series)) + (found.flat ? 0 : noise);
  const factor = 1 + (high - low) / (Math.abs(low) + trifle);
  const symptom = symptomOf(series, sign > 0);
  // Nobody halves a limit by chance, and much falls only because traffic did.
  const bearing = meaning === "limit" ? 2 : meaning === undefined && sign < 0 ? 0.5 : 1;

  const onset = times[at] ?? period.firedAt;
  const reached =
    times[harms.findIndex((harm, index) => index >= at && harm >= found.to - (found.to - found.from) / 4)] ?? onset;
  const often = fitful ? ` in ${fitful.hits} of ${fitful.of} samples` : "";
  const moved = `${nameOf(series)} ${sign > 0 ? "rose" : "fell"} from ${spoken(from, series)} to ${spoken(to, series)}${often}`;
  return {
    service,
    signal: "metrics",
    symptom,
    onset,
    blur: onset - (times[at - 1] ?? onset),
    strength: Math.min(1.2, bearing * strengthOfFactor(factor)) * saturate(size, DOUBTFUL) * persistence,
    phrase: `${VERBS[symptom] ?? "has changed"}: ${moved}`,
    detail: `${moved} ${reached > onset ? `between ${clock(onset)} and ${clock(reached)}` : `at ${clock(onset)}`}`,
    shift: { series, from: low / (whole || 1), to: high / (whole || 1), factor },
  };
}

function leak(series: MetricSeries, { period: { firedAt, slack }, restarted }: Context): Anomaly | undefined {
  const { service, meaning, resource, lowerIsWorse, times, values } = series;
  if (meaning !== "saturation" || lowerIsWorse || (resource !== "memory" && resource !== "disk")) return undefined;
  const recent = times.findIndex((time) => time >= firedAt - 3 * slack);
  if (recent < 0) return undefined;
  const crashes = collapsesIn(values).filter((at) => restarted(service, times[at] ?? 0));
  const climb = findClimb(values, recent) ?? findClimbBeforeCrashes(values, crashes);
  // Memory that has always filled and emptied is being collected, unless the process keeps dying of it.
  if (!climb || (climb.earlierPeaks.length > 0 && !climb.earlierPeaks.some((at) => crashes.includes(at))))
    return undefined;
  const [from = 0, to = 0, onset = 0, until = 0] = [
    values[climb.at],
    values[climb.peak],
    times[climb.at],
    times[climb.peak],
  ];
  // A young process's heap grows by a few megabytes as it warms up.
  const trifle = series.unit === "bytes" ? WARM_UP_BYTES : 0;
  const factor = (to + trifle) / (from + trifle);
  if (factor < LEAST_GROWTH) return undefined;
  const moved = `${nameOf(series)} climbed steadily from ${spoken(from, series)} to ${spoken(to, series)}`;
  return {
    service,
    signal: "metrics",
    symptom: "leak",
    onset,
    blur: onset - (times[climb.at - 1] ?? onset),
    // Memory seldom has room to double, so each doubling counts three times.
    strength: Math.min(1, strengthOfFactor(factor ** 3)),
    phrase: `${resource === "memory" ? "is leaking memory" : "is filling its disk"}: ${moved}`,
    detail: `${moved} between ${clock(onset)} and ${clock(until)}`,
    shift: { series, from, to, factor },
  };
}

function examine(series: MetricSeries, context: Context): Anomaly | undefined {
  if (series.meaning === "liveness") return outage(series, context.period);
  return (
    leak(series, context) ??
    maxBy(
      directionsOf(series).flatMap((sign) => step(series, sign, context) ?? []),
      ({ strength }) => strength,
    )
  );
}

/** Compares the instances with each other since the onset, which needs no baseline of a new one. */
function withSpread(anomaly: Anomaly, instances: readonly MetricSeries[], { slack }: Period): Anomaly {
  const { symptom, onset, shift } = anomaly;
  if (!shift || ["traffic", "quiet", "other", "limit"].includes(symptom)) return anomaly;
  const end = largest(instances.map(({ times }) => times.at(-1) ?? 0));
  const levels = instances.flatMap((series) => {
    const values = since(series, onset);
    const until = series.times.at(-1) ?? 0;
    const level = median(values.slice(Math.floor(values.length / 2)));
    const harm = series.meaning === "liveness" ? 1 - level : series.lowerIsWorse ? wholeOf(series) - level : level;
    return values.length > 1
      ? [{ name: series.instance ?? "", harm, until, drained: until < end && values.length <= 3 }]
      : [];
  });
  const worst = largest(levels.map(({ harm }) => harm));
  // Memory never falls far below what a process needs to start.
  const [ill, well] = partition(levels, ({ harm }) => harm > worst / (symptom === "leak" ? 1.5 : 3));
  // An instance's last readings, as a rollout drains it, say little of its health.
  if (ill.every(({ drained }) => drained)) return anomaly;
  const lasting = ill.filter(({ until }) => until >= largest(ill.map((other) => other.until)) - slack);
  return { ...anomaly, spread: { ill: lasting.map(({ name }) => name), well: well.map(({ name }) => name) } };
}

/** One metric of one service: for the whole of it, and for each instance. */
function examineAll(same: readonly MetricSeries[], context: Context): Anomaly[] {
  const [instances, wholes] = partition(same, ({ instance }) => instance !== undefined);
  // Work moves between instances all the time. Only what hurts is looked for in each.
  const hurts = same[0]?.meaning !== undefined && same[0].meaning !== "traffic";
  const [ofWhole, ofOne] = [wholes, hurts || wholes.length === 0 ? instances : []].map((some) =>
    maxBy(
      some.flatMap((series) => examine(series, context) ?? []),
      ({ strength }) => strength,
    ),
  );
  const isDiluted = !ofWhole || ofOne?.symptom === "leak" || (ofOne?.strength ?? 0) > 1.5 * ofWhole.strength;
  const found = isDiluted ? (ofOne ?? ofWhole) : ofWhole;
  return found && !isDrain(found, instances) ? [withSpread(found, instances, context.period)] : [];
}

/** A client's metric is about the service that it calls. */
function aboutCallee(anomaly: Anomaly): Anomaly[] {
  const { service: caller, symptom, phrase, detail, shift } = anomaly;
  const peer = shift?.series.peer;
  if (!peer || peer === caller || symptom === "backlog" || symptom === "saturation") return [anomaly];
  if (symptom !== "errors" && symptom !== "latency") return [];
  return [
    {
      ...anomaly,
      service: peer,
      reporter: caller,
      spread: undefined,
      // If only some of the caller's instances see it, the callee is not what they have in common.
      strength: anomaly.strength * (anomaly.spread?.well.length ? 0.3 : 1),
      phrase: phrase.replace(": ", `: on calls from ${caller}, `),
      detail: `on calls from ${caller}, ${detail}`,
    },
  ];
}

/** Series that left their baseline and stayed away, weighed by how far. */
export function metricAnomalies(given: readonly MetricSeries[], period: Period): Anomaly[] {
  const longest = (some: readonly MetricSeries[]): number[] => maxBy(some, ({ times }) => times.length)?.times ?? [];
  const anyones = longest(given);
  const all = [...groupBy(given, ({ service }) => service).values()].flatMap((own) => {
    const sampled = own.length > 1 ? longest(own) : anyones;
    return own.map((series) => prepared(series, sampled));
  });
  const context = { period, trifleOf: noiseFloors(all), restarted: restartsIn(all, period) };
  const anomalies = [...groupBy(all, ({ service, metric, peer }) => `${service}\n${metric}\n${peer}`).values()].flatMap(
    (same) => examineAll(same, context),
  );
  // A host's metric is filed under every service on it, and singles out none of them.
  return [...groupBy(anomalies, ({ detail }) => detail).values()]
    .flatMap((copies) =>
      copies.map((copy) =>
        ["saturation", "other"].includes(copy.symptom) ? { ...copy, strength: copy.strength / copies.length } : copy,
      ),
    )
    .flatMap(aboutCallee);
}
