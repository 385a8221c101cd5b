import { uniqBy } from "../lib/collections.ts";
import { clock } from "./anomaly.ts";
import { type Clue, isPropagated, type Observed, ownWeight } from "./clues.ts";
import type { Ranking, Suspect } from "./rank.ts";
import type { Survey } from "./survey.ts";
import type { Trouble } from "./trouble.ts";

/** One signal's evidence against a suspect. */
export interface Corroboration extends Observed {
  /** It completes another signal's finding, and does not single the suspect out by itself. */
  completes?: boolean;
}

/** The least weight at which a clue counts as evidence. */
export const MIN_EVIDENCE_WEIGHT = 0.25;

/** A service that is gone, cut off or unmonitored cannot show its trouble. Those that call it do. */
function feltByCallers(
  { service, clues }: Suspect,
  { suspects }: Ranking,
  { topology, measured }: Survey,
): Corroboration[] {
  const isUnseen =
    !measured.has(service) ||
    clues.some(
      (clue) =>
        ownWeight(clue) >= MIN_EVIDENCE_WEIGHT &&
        (clue.reporter || ["network", "down", "backlog"].includes(clue.symptom)),
    );
  return suspects
    .filter((other) => isUnseen && topology.callers(service).includes(other.service))
    .flatMap((caller) => caller.clues)
    .filter(
      (clue) =>
        isPropagated(clue) &&
        clue.causedBy?.clue.service === service &&
        clue.strength * clue.timeliness >= MIN_EVIDENCE_WEIGHT,
    )
    .filter(({ symptom }) => symptom !== "other")
    .sort((a, b) => b.weight - a.weight)
    .map(({ service: caller, signal, detail }) => ({
      service,
      signal,
      reporter: caller,
      detail: `in its caller ${caller}, ${detail}`,
      completes: true,
    }));
}

/** A service that the cluster shows to be down should be missing from logs that cover most others. */
function missingFromLogs({ service }: Suspect, { headline }: Trouble, { templates, running }: Survey): Corroboration[] {
  if (!headline.condition || headline.symptom !== "down") return [];
  const writers = new Set(
    templates.flatMap((one) => (one.lines.some(({ time }) => time >= headline.onset) ? one.service : [])),
  );
  const others = [...running].filter((other) => other !== service && writers.has(other)).length;
  if (writers.has(service) || others < 3 || 2 * others < running.size) return [];
  const detail = `has logged nothing since ${clock(headline.onset)}, while ${others} other services have`;
  return [{ service, signal: "logs", detail, completes: true }];
}

/** At most one for each signal, the suspect's own clues first. */
export function corroborationsOf(
  suspect: Suspect,
  trouble: Trouble,
  ranking: Ranking,
  survey: Survey,
): Corroboration[] {
  const { service, clues } = suspect;
  const { headline, surge } = trouble;
  // A second sighting of the same symptom counts even if the alert is about something else.
  const agrees = (clue: Clue): boolean =>
    clue.symptom === headline.symptom &&
    !isPropagated(clue) &&
    !clue.disputed &&
    clue.strength * clue.timeliness >= 2 * MIN_EVIDENCE_WEIGHT;
  const own = [headline, ...clues].filter(
    (clue) => (ownWeight(clue) >= MIN_EVIDENCE_WEIGHT || agrees(clue)) && clue.symptom !== "traffic",
  );
  const load =
    surge && own.length > 0
      ? clues.filter(({ symptom, strength }) => symptom === "traffic" && strength >= MIN_EVIDENCE_WEIGHT)
      : [];
  const loadAbove = ranking.suspects
    .flatMap((other) => (surge && survey.topology.callers(service).includes(other.service) ? other.clues : []))
    .filter(({ symptom, strength }) => symptom === "traffic" && strength >= MIN_EVIDENCE_WEIGHT)
    .map(({ service: caller, signal, detail }) => ({
      service,
      signal,
      detail: `in its caller ${caller}, ${detail}`,
      completes: true,
    }));
  // Logs alone cannot tell a line that stopped from traffic that stopped. Traces can.
  const served = own.flatMap((clue): Corroboration[] =>
    clue.served && ownWeight(clue) >= 2 * MIN_EVIDENCE_WEIGHT
      ? [{ service, signal: "traces", detail: clue.served, completes: true }]
      : [],
  );
  return uniqBy<Corroboration, string>(
    [
      ...own,
      ...load,
      ...loadAbove,
      ...served,
      ...feltByCallers(suspect, ranking, survey),
      ...missingFromLogs(suspect, trouble, survey),
    ],
    ({ signal }) => signal,
  );
}
