import { groupBy } from "../../incident/groups.ts";
import type { MetricRow } from "../../incident/snapshot.ts";
import { type Anomaly, clock, rounded, type Symptom } from "../anomaly.ts";
import { byTime, largest, maxBy, median } from "../statistics.ts";
import { meaningOf } from "./metric-names.ts";
import { findStep } from "./steps.ts";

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
    const found = findStep(
      raw.map((value) => whole + sign * value),
      latest,
    );
    return found ? [{ ...found, sign }] : [];
  });
  const step = maxBy(steps, ({ strength }) => strength);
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
