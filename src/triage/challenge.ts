import type { Confidence } from "../incident/diagnosis/result.ts";
import { count, duration } from "../incident/text.ts";
import { rounded } from "./anomaly.ts";
import type { ChangeVerdict } from "./changes.ts";
import { type Clue, type Ranking, type Suspect, standing } from "./rank.ts";
import { groupBy } from "./statistics.ts";
import type { Survey } from "./survey.ts";

/** One way in which blaming a service could be wrong, and what the data says to it. */
export interface Check {
  survived: boolean;
  finding: string;
}

/** The least standing at which a clue is a witness. */
const WITNESS = 0.25;
/** How far ahead of the next suspect the leader must be. */
const CLEAR = 1.5;

/** The best clue of each signal that is strong enough to count. */
export const witnessesOf = ({ clues }: Suspect): Clue[] =>
  [...groupBy(clues, ({ signal }) => signal).values()]
    .map(([best]) => best)
    .filter((clue) => standing(clue) >= WITNESS);

function victim({ service, clues }: Suspect, { topology, services }: Survey): Check {
  const { echoes } = clues[0];
  if (echoes && echoes.share >= 0.5) {
    return { survived: false, finding: `may be a victim of ${echoes.of.service}, which ${echoes.of.phrase}` };
  }
  const seen = [...topology.below(service)].filter((other) => services.has(other)).length;
  const finding =
    seen > 0
      ? `is not explained by the ${count(seen, "service")} that it depends on`
      : "has no observed dependency to explain it";
  return { survived: true, finding };
}

const bystander = ({ connected }: Suspect): Check => ({
  survived: connected,
  finding: connected ? "is on the alerting service's call path" : "is not known to be called by the alerting service",
});

function late({ clues }: Suspect, { trigger }: Ranking): Check[] {
  if (!trigger) return [];
  const delay = Math.min(...clues.slice(0, 5).map(({ onset, blur }) => onset - blur)) - trigger.onset;
  const survived = delay <= trigger.blur;
  return [
    {
      survived,
      finding: survived
        ? "went wrong no later than the alert's metric"
        : `went wrong ${duration(delay)} after the alert's metric`,
    },
  ];
}

function rival(suspect: Suspect, { suspects }: Ranking): Check[] {
  const other = suspects.find((candidate) => candidate !== suspect);
  if (!other) return [];
  const finding = `scores ${rounded(suspect.score)} against ${rounded(other.score)} for ${other.service}`;
  return [{ survived: suspect.score >= CLEAR * other.score, finding }];
}

function otherChange({ coincident: [change] }: ChangeVerdict): Check[] {
  if (!change) return [];
  return [
    {
      survived: false,
      finding: `had ${change.kind} ${change.ref} just before, which is neither tied in nor ruled out`,
    },
  ];
}

function staleChange({ blamed }: ChangeVerdict): Check[] {
  if (!blamed) return [];
  const finding = `went wrong ${duration(blamed.age)} after ${blamed.kind} ${blamed.ref}`;
  return [{ survived: blamed.fresh, finding }];
}

/** Tries to show that a suspect is not the cause. */
export const challenge = (suspect: Suspect, ranking: Ranking, survey: Survey, changes: ChangeVerdict): Check[] => [
  victim(suspect, survey),
  bystander(suspect),
  ...late(suspect, ranking),
  ...rival(suspect, ranking),
  ...otherChange(changes),
  ...staleChange(changes),
];

export function confidenceIn(suspect: Suspect, checks: readonly Check[], { blamed }: ChangeVerdict): Confidence {
  const measured = witnessesOf(suspect).length;
  if (measured < 2 || checks.some(({ survived }) => !survived)) return "low";
  return measured + (blamed ? 1 : 0) > 2 ? "high" : "medium";
}
