import { groupBy, sum } from "../lib/collections.ts";
import { type Anomaly, INDIRECT_WEIGHT, saturate } from "./anomaly.ts";
import { type Clue, ownWeight, triggerOf, weigh } from "./clues.ts";
import { hasOwnError, tracePropagation } from "./propagation.ts";
import { largest } from "./statistics.ts";
import type { Survey } from "./survey.ts";

/** Whether the alerting service is this one or depends on it; is known not to; or may, for all that is known. */
export type Place = "on the path" | "elsewhere" | "unplaced";

export interface Suspect {
  service: string;
  score: number;
  place: Place;
  /** Those that count most against it come first. */
  clues: [Clue, ...Clue[]];
}

export interface Ranking {
  /** The alert's own metric moving, if it was seen to. */
  trigger: Anomaly | undefined;
  suspects: Suspect[];
}

const NOTABLE = 0.2;

function placeOf(service: string, { alert, topology, traced }: Survey): Place {
  const { service: alerting } = alert;
  if (!alerting || service === alerting || topology.below(alerting).has(service)) return "on the path";
  const line = [service, ...topology.above(service)];
  const isRelated = line.some((one) => topology.above(alerting).has(one));
  // Traces show every call that a service makes. Any other source may have left some out.
  return isRelated || traced.has(alerting) ? "elsewhere" : "unplaced";
}

/** Each signal counts once, by its best clue. A second kind of symptom in the same signal adds a little. */
function scoreOf(clues: readonly Clue[]): number {
  const bySignal = [...groupBy(clues, ({ signal }) => signal).values()].map((same) => {
    const kinds = [...groupBy(same, ({ symptom }) => symptom).values()].map((own) => largest(own.map(ownWeight)));
    const [best = 0, second = 0] = kinds.sort((a, b) => b - a);
    return best ** 2 + (second / 2) ** 2;
  });
  return Math.sqrt(sum(bySignal));
}

/** The services that cause a service's main trouble, directly or not, and all that those depend on. */
function causesBelow(service: string, byService: ReadonlyMap<string, Clue[]>, { topology }: Survey): Set<string> {
  const found = new Set([service]);
  for (const one of found) {
    const [main] = byService.get(one) ?? [];
    const source = main?.causedBy && main.causedBy.share >= 0.9 ? main.causedBy.clue.service : undefined;
    for (const next of source ? [source, ...topology.below(source)] : []) found.add(next);
  }
  return found;
}

export function rank(survey: Survey): Ranking {
  const trigger = triggerOf(survey);
  const byService = weigh(survey, trigger);
  const unplaced = [...byService.keys()].filter((service) => placeOf(service, survey) === "unplaced");
  const accounted = tracePropagation(byService, unplaced, survey);
  const blamed = causesBelow(survey.alert.service ?? "", byService, survey);
  const alerting = byService.get(survey.alert.service ?? "") ?? [];
  const explainsItself = alerting.some(({ condition }) => condition) || hasOwnError(alerting);
  const knowsCallees = survey.topology.callees(survey.alert.service ?? "").length > 0;

  const suspects = [...byService].map(([service, clues]): Suspect => {
    const known = placeOf(service, survey);
    const place = known === "unplaced" && blamed.has(service) ? "on the path" : known;
    clues.sort((a, b) => ownWeight(b) - ownWeight(a));
    const score = scoreOf(clues) * (1 + saturate(accounted.get(service) ?? 0, 2));
    if (place === "on the path") return { service, place, clues, score };
    const mayBeCalled = place === "unplaced" && !explainsItself;
    if (mayBeCalled) return { service, place, clues, score: score * (knowsCallees && !clues[0].condition ? 0.6 : 1) };
    // However loud a bystander is, it stays below one clear clue on the call path. A broken workload is less easily dismissed.
    const most = clues[0].condition ? 2 * INDIRECT_WEIGHT : INDIRECT_WEIGHT;
    return { service, place, clues, score: most * Math.tanh(score) };
  });
  return { trigger, suspects: suspects.sort((a, b) => b.score - a.score || a.service.localeCompare(b.service)) };
}

/** In any large system something has always moved a little. */
export const standsOut = ({ score }: Suspect): boolean => score >= NOTABLE;
