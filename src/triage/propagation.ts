// Trouble propagates from a service up to its callers. This finds the clues that one further down accounts for.
import { groupBy, maxBy } from "../lib/collections.ts";
import { INDIRECT_WEIGHT, SLOWNESS, type Symptom } from "./anomaly.ts";
import { type Clue, cannotConnect, isNoLater, isPropagated, timesOut } from "./clues.ts";
import { isStore } from "./errors/wording.ts";
import { mayBeSecondary } from "./signals/cluster.ts";
import { areAlike } from "./signals/series.ts";
import type { Survey } from "./survey.ts";

/** These bound the pairwise comparison of clues. */
const MAX_CLUES = 12;
const MAX_UNPLACED = 20;

/** The symptoms in a dependency that can bring about each symptom in its caller. */
const CAUSES: Partial<Record<Symptom, readonly Symptom[]>> = {
  errors: ["errors", "silence", "down", "leak", "limit"],
  silence: ["errors", "silence", "down"],
  latency: [...SLOWNESS, "down", "other"],
  backlog: ["latency", "network", "backlog", "down"],
  other: [...SLOWNESS, "errors", "down", "other"],
};

/** What is known of the calls from one service to another. */
interface Link {
  /** The caller's errors or client metrics name the dependency. */
  named: boolean;
  /** Nothing shows the call, and nothing rules it out. */
  assumed: boolean;
  refused: boolean;
  timedOut: boolean;
  /** The caller logs an error of its own. */
  ownError: boolean;
  /** The caller has no errors in logs or traces. */
  wordless: boolean;
  /** The dependency has spans of its own. */
  traced: boolean;
}

const areComparable = (a: Clue, b: Clue): boolean =>
  a.symptom === b.symptom && a.shift !== undefined && b.shift !== undefined && areAlike(a.shift.series, b.shift.series);

const moveOf = ({ shift }: Clue): number => (shift ? shift.to - shift.from : 0);

/** How much of a caller's anomaly one in its dependency accounts for. */
function shareExplained(
  effect: Clue,
  cause: Clue,
  { named, refused, timedOut, traced, wordless, ownError }: Link,
): number {
  const ratio = cause.weight / effect.weight;
  const [equal, comparable] = [Math.min(1, ratio), Math.min(1, 2 * ratio)];
  if (cause.source?.detail === effect.detail) return cause.disputed ? INDIRECT_WEIGHT : 1;
  if (cause.disputed || cause.ended) return 0;
  // A service that dies because it cannot reach another says so. Otherwise its death is its own.
  if (effect.symptom === "down" || effect.condition || effect.shift?.series.meaning === "liveness") {
    const isFatal = cause.symptom === "down" || cause.symptom === "backlog";
    const mayFollow = isFatal && (!effect.condition || mayBeSecondary(effect.condition));
    return mayFollow && cause.source?.service === effect.service ? Math.min(1, 2 * comparable) : 0;
  }
  // A call that is never answered fails in the caller, by every signal, and leaves no error in the callee.
  if ((cause.symptom === "down" && !cause.reporter) || (cause.symptom === "quiet" && !cause.shift && refused)) {
    return effect.symptom in CAUSES ? cause.timeliness * Math.min(1, 2 * cause.strength) : 0;
  }
  const fails = effect.symptom === "errors" || effect.symptom === "silence";
  if (
    fails &&
    SLOWNESS.includes(cause.symptom) &&
    (timedOut || (cause.reporter && effect.wording?.origin !== "own" && (cause.source || cause.weight >= 0.5)))
  )
    return equal;
  // With no words to say otherwise, calls that became very slow are calls that time out.
  if (fails && wordless && ["latency", "saturation"].includes(cause.symptom) && cause.weight >= 0.5) return equal;
  if (fails && named && cause.symptom !== "other" && cause.symptom !== "traffic") return comparable;
  // Work that piles up in a dependency, with no more traffic, is taking longer there. Traces may not reach that far.
  const pilesUp = cause.symptom === "backlog" && cause.shift?.series.resource === "queue" && !traced;
  if (pilesUp && (effect.symptom === "latency" || effect.symptom === "backlog")) return Math.min(1, 2.5 * ratio);
  // Traces have already set aside what callees did.
  if (effect.signal === "traces" || !CAUSES[effect.symptom]?.includes(cause.symptom)) return 0;
  // An error that speaks of no call is seldom passed on from one.
  const passedOn = fails && ownError ? 0.5 : 1;
  // A small change below does not make a large one above, though one request may make several calls.
  if (areComparable(effect, cause) && effect.symptom !== "other") {
    const byAmount = Math.min(1, (2 * moveOf(cause)) / moveOf(effect));
    return (
      passedOn *
      comparable *
      Math.max(byAmount, effect.symptom === "latency" ? Math.min(1, 5 * byAmount) * equal ** 4 : 0)
    );
  }
  if (effect.shift && cause.shift && effect.symptom === cause.symptom) return equal ** 4;
  if (effect.traceIds?.size && cause.traceIds?.size) {
    const together = [...effect.traceIds].filter((id) => cause.traceIds?.has(id)).length;
    return (comparable * together) / effect.traceIds.size;
  }
  return equal * passedOn;
}

export const hasOwnError = (clues: readonly Clue[]): boolean =>
  clues.some(
    ({ wording, ended, weight }) => wording?.origin === "own" && !ended && weight >= (clues[0]?.weight ?? 0) / 2,
  );

/** Whether a service's trouble starts with it, by all appearances, and is not passed on from another. */
const looksLikeSource = (clues: readonly Clue[]): boolean =>
  hasOwnError(clues) ||
  clues.some(
    ({ symptom, reporter, condition, weight }) =>
      weight >= INDIRECT_WEIGHT && (reporter || condition || ["down", "leak", "limit"].includes(symptom)),
  );

const isStrained = (clues: readonly Clue[], other: Clue): boolean =>
  clues.some(({ symptom, weight }) => symptom === "saturation" && weight >= other.weight / 2);

/** It logs that requests fail and never why, as a proxy does. */
const relaysOnly = (clues: readonly Clue[]): boolean =>
  clues.some(({ wording }) => wording?.origin === "status") && !looksLikeSource(clues);

/** How likely it is that one service calls another, going only by the trouble in each. */
function likelihoodOfCall(
  effect: Clue,
  cause: Clue,
  effects: readonly Clue[],
  causes: readonly Clue[],
  alerting: boolean,
): number {
  // A caller's time includes its callee's, so the callee is the one that is usually faster.
  if (effect.symptom === "latency" && areComparable(effect, cause)) {
    return (cause.shift?.from ?? 0) < (effect.shift?.from ?? 0) ? (alerting ? 1 : 0.5) : 0;
  }
  if (hasOwnError(effects) || cause.symptom === "other") return 0;
  // Queries that pile up in a database are somebody's.
  if (effect.symptom === "latency" && isStore(cause.service) && cause.shift?.series.resource === "queue") return 1;
  // A service that is short of its own resources is slow for that reason. One that is only slow may be waiting for it.
  if (cause.symptom === "saturation" && cause.weight >= 0.5 && !isStrained(effects, cause)) return alerting ? 1 : 0.7;
  const relays = effects.some(({ wording }) => wording !== undefined);
  if (looksLikeSource(causes)) return alerting || relays ? 1 : 0;
  return alerting && !causes.some(({ wording }) => wording?.origin === "status") ? 0.5 : 0;
}

/** Whether two latencies rose to the same level together, as they do when they are two views of the same requests. */
const isSameDelay = (outer: Clue, inner: Clue): boolean =>
  outer.symptom === "latency" &&
  areComparable(outer, inner) &&
  outer.onset === inner.onset &&
  Math.min(outer.weight, inner.weight) >= INDIRECT_WEIGHT &&
  Math.abs(moveOf(outer) - moveOf(inner)) <= moveOf(outer) / 10;

/** A proxy or a load balancer often shows as a leaf, with the delay of whatever is behind it. */
function servicesBehind(
  service: string,
  byService: ReadonlyMap<string, Clue[]>,
  { topology, traced }: Survey,
): string[] {
  if (traced.has(service) || topology.callees(service).length > 0) return [];
  const own = byService.get(service)?.slice(0, MAX_CLUES) ?? [];
  return [...byService].slice(0, MAX_UNPLACED).flatMap(([other, clues]) => {
    const isTwin = own.some((outer) => clues.slice(0, MAX_CLUES).some((inner) => isSameDelay(outer, inner)));
    const isBehind = isTwin && topology.callees(other).length > 0 && !topology.below(other).has(service);
    return isBehind ? [other, ...topology.below(other)] : [];
  });
}

/** Marks the clues that a dependency's trouble caused. Returns how much of its callers' trouble each service accounts for. */
export function tracePropagation(
  byService: ReadonlyMap<string, Clue[]>,
  unplaced: readonly string[],
  survey: Survey,
): Map<string, number> {
  const { topology, mentions, period, alert } = survey;
  const accounted = new Map<string, number>();
  for (const [service, effects] of byService) {
    const below = new Set([...topology.below(service), ...servicesBehind(service, byService, survey)]);
    const [timedOut, refuses] = [timesOut(effects), cannotConnect(effects)];
    // What has no place among the known calls may stand in front of the alerting service.
    const behind =
      alert.service && unplaced.includes(service) && relaysOnly(effects)
        ? [alert.service, ...topology.below(alert.service)]
        : [];
    for (const dependency of new Set([...below, ...behind, ...unplaced.slice(0, MAX_UNPLACED)])) {
      if (dependency === service || topology.below(dependency).has(service)) continue;
      const all = byService.get(dependency) ?? [];
      const reported = all.slice(MAX_CLUES).filter(({ reporter }) => reporter === service);
      const causes = [...all.slice(0, MAX_CLUES), ...reported.slice(0, MAX_CLUES)];
      const link = {
        named: mentions.some(({ caller, callee }) => caller === service && callee === dependency),
        assumed: !below.has(dependency),
        refused: refuses && topology.callees(service).includes(dependency),
        timedOut,
        ownError: hasOwnError(effects),
        wordless: !effects.some(({ symptom, shift }) => symptom === "errors" && !shift),
        traced: survey.traced.has(dependency),
      };
      let most = 0;
      for (const effect of effects.slice(0, 4 * MAX_CLUES)) {
        for (const cause of causes) {
          // The cluster dates a state by its latest event, and a line by when it was still there to be read.
          const isTimed = !effect.condition && !cause.condition;
          const begins = (one: Clue): boolean =>
            one.symptom === cause.symptom && one.weight >= cause.weight / 2 && isNoLater(one, effect, period);
          if (isTimed && !isNoLater(cause, effect, period) && !(cause.shift && causes.some(begins))) continue;
          const likelihood = link.assumed
            ? likelihoodOfCall(effect, cause, effects, causes, service === alert.service)
            : 1;
          const share = likelihood && likelihood * shareExplained(effect, cause, link);
          if (share > (effect.causedBy?.share ?? 0)) effect.causedBy = { clue: cause, share };
          if (share > 0 && (effect.symptom !== "other" || effect.shift)) most = Math.max(most, share * effect.weight);
        }
      }
      accounted.set(dependency, (accounted.get(dependency) ?? 0) + most);
    }
  }
  shareCommonCause([...byService.values()].flat());
  return accounted;
}

/** When most of the services that crash together say why, the rest have the same reason. */
function shareCommonCause(clues: readonly Clue[]): void {
  const crashes = clues.filter(({ condition }) => condition?.kind === "crash_loop");
  const byCause = groupBy(crashes.filter(isPropagated), ({ causedBy }) => causedBy?.clue.service);
  const commonest = maxBy([...byCause.values()], ({ length }) => length);
  if (!commonest || commonest.length < Math.max(3, crashes.length / 3)) return;
  for (const crash of crashes) if (!isPropagated(crash)) crash.causedBy = commonest[0].causedBy;
}
