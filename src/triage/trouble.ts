// What is wrong with a suspect, as one account drawn from its clues.
import type { CauseKind } from "../incident/diagnosis/result.ts";
import { groupBy, maxBy } from "../lib/collections.ts";
import { SLOWNESS, type Spread, type Symptom } from "./anomaly.ts";
import { type Clue, isNoLater, isPropagated, ownWeight } from "./clues.ts";
import type { Ranking, Suspect } from "./rank.ts";
import type { Survey } from "./survey.ts";

export interface Trouble {
  kind: Exclude<CauseKind, "change">;
  /** The clue to tell a person first. */
  headline: Clue;
  onset: number;
  spread?: Spread;
  /** The one instance that has it, while its peers are well. */
  instance?: string;
  /** The rise in traffic that brought it on. */
  surge?: Clue;
  /** Neither a dependency nor more traffic accounts for it. */
  startsHere: boolean;
}

const KINDS: Record<Symptom, Trouble["kind"]> = {
  errors: "errors",
  silence: "errors",
  other: "errors",
  latency: "slow",
  network: "slow",
  backlog: "saturation",
  saturation: "saturation",
  leak: "leak",
  limit: "limit",
  quiet: "down",
  down: "down",
  traffic: "traffic",
};

/** The strength of a rise in traffic by about half. */
const SURGE = 0.2;

/** A clue that says why comes before a stronger one that only says how much. */
function headlineOf(clues: Suspect["clues"]): Clue {
  const within = (share: number): Clue[] => clues.filter((clue) => ownWeight(clue) >= share * ownWeight(clues[0]));
  return (
    within(0.4).find(({ symptom }) => symptom === "leak" || symptom === "limit") ??
    within(0.6).find(({ condition }) => condition && condition.kind !== "restarted") ??
    within(0.75).find(({ symptom, reporter }) => symptom === "down" && !reporter) ??
    within(0.6).find(({ wording }) => wording && wording.origin !== "status") ??
    within(0.6).find(({ source, symptom }) => source && symptom !== "errors" && clues[0].reporter) ??
    // More traffic is a cause, and the headline is what it does.
    (clues[0].symptom === "traffic" ? within(0.4).find(({ symptom }) => symptom !== "traffic") : undefined) ??
    clues[0]
  );
}

/** Retries raise a failing service's traffic too, so the rise must also show where the requests come in. */
function surgeIn({ service, clues }: Suspect, headline: Clue, { suspects }: Ranking, survey: Survey): Clue | undefined {
  const isSurge = (clue: Clue): boolean =>
    clue.symptom === "traffic" &&
    clue.strength * clue.timeliness >= SURGE &&
    isNoLater(clue, headline, { ...survey.period, slack: 2 * survey.period.slack });
  const surge = maxBy(clues.filter(isSurge), ({ signal, strength }) => strength + Number(signal === "metrics"));
  if (!surge || ["leak", "limit", "down"].includes(headline.symptom)) return undefined;
  const callers = survey.topology.callers(service).filter((caller) => survey.measured.has(caller));
  const comesFromAbove = suspects.some((other) => callers.includes(other.service) && other.clues.some(isSurge));
  const isStrained =
    headline.wording?.origin !== "own" ||
    clues.some(({ symptom, strength }) => SLOWNESS.includes(symptom) && strength >= SURGE);
  // A log gets busier with retries and restarts alike.
  const isCounted = surge.shift ? surge.shift.factor >= 1.5 : !survey.traffic(service, surge.onset);
  return isStrained && isCounted && (callers.length === 0 || comesFromAbove) ? surge : undefined;
}

/** A condition names the instances that are in it, and the rest are well if they are ready. */
function spreadOf({ spread, condition, service }: Clue, { instances }: Survey): Spread | undefined {
  if (!condition || condition.instances.length === 0) return spread;
  const others = instances.filter((one) => one.service === service && !condition.instances.includes(one.name));
  return { ill: condition.instances, well: condition.ready ? others.map(({ name }) => name) : [] };
}

export function troubleOf(suspect: Suspect, ranking: Ranking, survey: Survey): Trouble {
  const { clues } = suspect;
  const headline = headlineOf(clues);
  const main = [headline, ...clues.filter((clue) => clue.weight >= 0.4 * ownWeight(clues[0]) && !clue.ended)];
  // One signal may be slow to show on an instance what the headline already does.
  const isWell = (name: string): boolean => !headline.spread?.ill.includes(name);
  const spreads = main.flatMap((clue) => {
    const found = clue.symptom === headline.symptom || clue.condition ? spreadOf(clue, survey) : undefined;
    return found ? { ...found, well: found.well.filter(isWell), signal: clue.signal } : [];
  });
  const spread = spreads.find(({ well }) => well.length > 0) ?? spreads[0];
  // Each signal may have its own name for an instance: a pod's, a host's or an address.
  const isAlone = [...groupBy(spreads, ({ signal }) => signal).values()].every(([first]) => first.ill.length === 1);
  const instance = isAlone && !headline.handful && spread?.well.length ? spread.ill[0] : undefined;
  const surge = instance ? undefined : surgeIn(suspect, headline, ranking, survey);

  // The cluster dates a state by its latest turn, so another signal may have seen it begin.
  const seen = headline.condition
    ? main.filter((clue) => clue.blur <= survey.period.slack && !SLOWNESS.includes(clue.symptom) && !clue.stray)
    : [];
  // While instances still serve, an error that was always there is theirs.
  const isUsual = ({ detail }: Clue): boolean =>
    Boolean(headline.condition?.ready) && survey.unjudged.some((one) => one.detail === detail);
  const onset = Math.min(headline.onset, ...seen.filter((clue) => !isUsual(clue)).map((clue) => clue.onset));
  const own = headline.condition ? "cluster" : KINDS[headline.symptom];
  const kind = surge ? "traffic" : instance && own !== "leak" && own !== "cluster" ? "instance" : own;
  const startsHere = !surge && !isPropagated(headline) && !isPropagated(clues[0]);
  return { kind, headline, onset, spread, instance, surge, startsHere };
}
