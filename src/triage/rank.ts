import type { Snapshot } from "../incident/snapshot.ts";
import type { Anomaly, Symptom } from "./anomaly.ts";
import { meaningOf } from "./signals/metric-names.ts";
import { groupBy, largest, maxBy, sum } from "./statistics.ts";
import type { Survey } from "./survey.ts";

export interface Clue extends Anomaly {
  /** Its strength, less for being off the alert's subject or time. */
  weight: number;
  /** The dependency that best accounts for it, and for what share. */
  echoes?: { of: Anomaly; share: number };
}

export interface Suspect {
  service: string;
  score: number;
  /** Whether the alerting service is this one, or is known to depend on it. */
  connected: boolean;
  /** Those that count most against it come first. */
  clues: [Clue, ...Clue[]];
}

export interface Ranking {
  /** The alert's own metric moving, if it was seen to. */
  trigger: Anomaly | undefined;
  suspects: Suspect[];
}

/** What is left of a clue that points elsewhere: never nothing, since the topology or a name may mislead. */
const ASIDE = 0.3;

const spreads = (symptom: Symptom): boolean => symptom === "errors" || symptom === "latency" || symptom === "silence";

/** A cause moves with its symptom. Distance is measured against how long the symptom took to raise the alert. */
function timeliness(anomaly: Anomaly, trigger: Anomaly | undefined, firedAt: number): number {
  if (!trigger) return 1;
  const apart = Math.max(0, anomaly.onset - anomaly.blur - trigger.onset, trigger.onset - trigger.blur - anomaly.onset);
  const patience = Math.max(firedAt - trigger.onset, trigger.blur, 1);
  return ASIDE + (1 - ASIDE) / (1 + (apart / patience) ** 2);
}

function pertinence({ symptom, shift, signal }: Anomaly, { metric }: Snapshot["alert"]): number {
  if (signal !== "metrics" || (metric !== undefined && shift?.metric === metric)) return 1;
  if (symptom === "traffic" || symptom === "other") return ASIDE;
  const alerted = metric === undefined ? "other" : meaningOf(metric).symptom;
  return spreads(symptom) && spreads(alerted) && symptom !== alerted ? ASIDE : 1;
}

/** How much of a caller's anomaly one in its dependency accounts for. */
function shareExplained(effect: Clue, cause: Clue): number {
  if (effect.shift && cause.shift && effect.symptom === cause.symptom) {
    // The same metric has the same unit, and a small change below does not make a large one above.
    if (effect.shift.metric !== cause.shift.metric) return 0;
    return Math.min(1, (2 * cause.shift.by) / effect.shift.by) * Math.min(1, (2 * cause.weight) / effect.weight);
  }
  const fits = effect.symptom === "latency" ? ["latency", "network", "saturation"] : ["errors", "silence"];
  return fits.includes(cause.symptom) ? Math.min(1, cause.weight / effect.weight) : 0;
}

export const standing = ({ weight, echoes }: Clue): number => weight * (1 - (1 - ASIDE) * (echoes?.share ?? 0));

/** Each signal counts once, by its best clue: ten metrics that move together are one observation. */
const scoreOf = (clues: readonly Clue[]): number =>
  sum([...groupBy(clues, ({ signal }) => signal).values()].map((same) => largest(same.map(standing))));

/** Bounds the pairwise comparison. */
const MAX_CLUES = 30;

export function rank({ anomalies, topology, period }: Survey, alert: Snapshot["alert"]): Ranking {
  const trigger = anomalies.find(
    ({ service, shift }) => service === alert.service && shift && shift.metric === alert.metric,
  );
  const weighed = anomalies
    .map((anomaly): Clue => {
      const weight = anomaly.strength * pertinence(anomaly, alert) * timeliness(anomaly, trigger, period.firedAt);
      return { ...anomaly, weight };
    })
    .sort((a, b) => b.weight - a.weight);
  const byService = groupBy(weighed, ({ service }) => service);

  const suspects = [...byService].map(([service, clues]): Suspect => {
    const dependencies = [...topology.below(service)].filter((other) => !topology.below(other).has(service));
    const causes = dependencies.flatMap((other) => byService.get(other)?.slice(0, MAX_CLUES) ?? []);
    // Traces have already set aside what callees did.
    for (const clue of clues.filter(({ symptom, signal }) => spreads(symptom) && signal !== "traces")) {
      const cause = maxBy(causes, (other) => shareExplained(clue, other));
      const share = cause ? shareExplained(clue, cause) : 0;
      if (cause && share > 0) clue.echoes = { of: cause, share };
    }
    const connected = !alert.service || service === alert.service || topology.below(alert.service).has(service);
    const [first = clues[0], ...rest] = clues.toSorted((a, b) => standing(b) - standing(a));
    return { service, connected, clues: [first, ...rest], score: scoreOf(clues) * (connected ? 1 : ASIDE) };
  });
  return { trigger, suspects: suspects.sort((a, b) => b.score - a.score || a.service.localeCompare(b.service)) };
}
