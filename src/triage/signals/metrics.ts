import { groupBy } from "../../incident/groups.ts";
import type { MetricRow } from "../../incident/snapshot.ts";
import { type Anomaly, clock, rounded, type Symptom, saturate } from "../anomaly.ts";
import { byTime, largest, maxBy, median, quantile, sum } from "../statistics.ts";
import { meaningOf } from "./metric-names.ts";

const MIN_BASELINE = 4;
const MAX_STEPS = 3;
/** In units of the baseline's noise: the least shift worth reporting, and the one of half strength. */
const NOTABLE = 3;
const LARGE = 10;
/** However steady a series was, a move of this share of its level counts as one unit of noise. */
const NOISE_FLOOR = 0.05;
/** Samples in a row that make an excursion an episode rather than a spike. */
const SUSTAINED = 3;

const VERBS: Record<Symptom, string> = {
  errors: "is failing",
  latency: "is slow",
  backlog: "is backing up",
  saturation: "is under strain",
  traffic: "has unusual traffic",
  network: "is hard to reach",
  silence: "has gone quiet",
  other: "has changed",
};

/**
 * Where the samples from `start` to `end` divide best into a lower level and then a higher one, by least squares; then
 * the same for the higher part, in case the first step was an earlier incident's.
 */
function stepsIn(values: readonly number[], start: number, end: number, latest: number, depth = MAX_STEPS): number[] {
  const total = sum(values.slice(start, end));
  let before = 0;
  let best: number | undefined;
  let most = 0;
  for (let at = start + 1; at <= Math.min(latest, end - 1); at++) {
    before += values[at - 1] ?? 0;
    const fit = ((total - before) / (end - at) - before / (at - start)) * Math.sqrt((at - start) * (end - at));
    if (at >= MIN_BASELINE && fit > most) [best, most] = [at, fit];
  }
  return best === undefined || depth === 0 ? [] : [best, ...stepsIn(values, best, end, latest, depth - 1)];
}

/** Spikes are part of a series' noise. An episode is an earlier incident, and is no measure of what is normal. */
function withoutEpisodes(baseline: readonly number[], threshold: number): number[] {
  const calm: number[] = [];
  let run: number[] = [];
  for (const value of baseline) {
    if (value > threshold) run.push(value);
    else {
      calm.push(...(run.length < SUSTAINED ? run : []), value);
      run = [];
    }
  }
  return calm.concat(run);
}

interface Step {
  at: number;
  from: number;
  to: number;
  /** In units of noise, of which a flat baseline has only the floor. */
  size: number;
  flat: boolean;
  strength: number;
}

/** Measures a step up at `at`, if it holds until `end`. */
function measureStep(values: readonly number[], at: number, end: number): Step | undefined {
  const since = values.slice(at, end);
  const to = quantile(since, since.length > 2 ? 0.5 : 0);
  const earlier = values.slice(0, at);
  const baseline = withoutEpisodes(earlier, (median(earlier) + to) / 2);
  const from = median(baseline);
  const deviations = baseline.map((value) => Math.abs(value - from));
  // Of normally distributed noise, 95% is within two standard deviations.
  const noise = Math.max(quantile(deviations, 0.95) / 2, NOISE_FLOOR * (Math.abs(from) || Math.abs(to)));
  const raised = since.map((value) => value > (from + to) / 2);
  if (!(to > from) || !raised.slice(-SUSTAINED).includes(true)) return undefined;
  const size = (to - from) / noise;
  const persistence = raised.filter(Boolean).length / Math.max(since.length, SUSTAINED);
  return { at, from, to, size, flat: largest(deviations) === 0, strength: saturate(size, LARGE) * persistence };
}

/** A counter that mostly climbs is judged by how fast it does, per second. */
function asRates(series: readonly MetricRow[]): MetricRow[] | undefined {
  if (!/[_.](total|count|sum)$/.test(series[0]?.metric ?? "")) return undefined;
  const rates = series.flatMap((row, index) => {
    const last = series[index - 1];
    if (!last || row.time === last.time) return [];
    return [
      { ...row, metric: `${row.metric} per second`, value: ((row.value - last.value) * 1000) / (row.time - last.time) },
    ];
  });
  const climbs = rates.every(({ value }) => value >= 0) && median(rates.map(({ value }) => value)) > 0;
  return climbs ? rates : undefined;
}

function examine(samples: [MetricRow, ...MetricRow[]], firedAt: number): Anomaly | undefined {
  const [{ service, metric }] = samples;
  const { symptom, harm } = meaningOf(metric);
  const series = asRates(samples.sort(byTime)) ?? samples;
  const raw = series.map(({ value }) => value);
  const atAlert = series.findIndex(({ time }) => time >= firedAt);
  const latest = atAlert < 0 ? series.length - 1 : atAlert;
  // A success rate is judged by what it lacks: from 99.9% to 99% is ten times the failures.
  const top = largest(raw);
  const whole = symptom === "errors" && harm < 0 ? ([1, 100].find((full) => top <= full) ?? 0) : 0;

  const steps = (harm === 0 ? [1, -1] : [harm]).flatMap((sign) => {
    const values = raw.map((value) => whole + sign * value);
    // The trouble may have ended since the alert, or have shown fully only after it.
    return [...new Set([latest + 1, values.length])]
      .flatMap((end) => stepsIn(values, 0, end, latest).flatMap((at) => measureStep(values, at, end) ?? []))
      .map((step) => ({ ...step, sign }));
  });
  const step = maxBy(
    steps.filter(({ size }) => size >= NOTABLE),
    ({ strength }) => strength,
  );
  if (!step) return undefined;

  const [from, to] = [step.from, step.to].map((value) =>
    whole ? String(Number((whole - value).toPrecision(4))) : rounded(step.sign * value),
  );
  const moved = `${series[0]?.metric} ${step.sign > 0 ? "rose" : "fell"} from ${from} to ${to}`;
  const onset = series[step.at]?.time ?? firedAt;
  return {
    service,
    signal: "metrics",
    symptom,
    onset,
    blur: onset - (series[step.at - 1]?.time ?? onset),
    strength: step.strength,
    phrase: `${VERBS[symptom]}: ${moved}`,
    detail: `${moved} at ${clock(onset)}, ${step.flat ? "after a flat baseline" : `${rounded(step.size)} times its usual noise`}`,
    shift: { metric, by: step.to - step.from },
  };
}

/** Series that stepped away from their baseline and stayed away. */
export function metricAnomalies(rows: readonly MetricRow[], firedAt: number): Anomaly[] {
  const finite = rows.filter(({ value }) => Number.isFinite(value));
  const series = groupBy(finite, ({ service, metric }) => `${service}\n${metric}`);
  const anomalies = [...series.values()].flatMap((samples) => examine(samples, firedAt) ?? []);
  // A host's metric is filed under every service on it, and singles out none of them.
  return [...groupBy(anomalies, ({ detail }) => detail).values()].flatMap((copies) =>
    copies.map((copy) => (copy.symptom === "saturation" ? { ...copy, strength: copy.strength / copies.length } : copy)),
  );
}
