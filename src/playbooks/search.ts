import type { Playbook, PlaybookMatch } from "../incident/playbook.ts";
import { clausesOf, isVague } from "./terms.ts";

const FOLLOW_FROM = 0.6;
const SUGGEST_FROM = 0.3;
const MAX_SYMPTOM_LENGTH = 4000;
const VAGUE_WEIGHT = 0.4;
/** One word of several is a hint, however much it weighs: "disk" alone must not start the playbook for "disk full". */
const LONE_WORD_CAP = 0.5;

const weightOf = (terms: string[]): number => terms.reduce((sum, term) => sum + (isVague(term) ? VAGUE_WEIGHT : 1), 0);

/** Whether the terms stand close together, with at most two others among them. */
const areClose = (terms: string[], clause: string[]): boolean =>
  clause.some((_, start) => terms.every((term) => clause.slice(start, start + terms.length + 2).includes(term)));

/** The weighted share of the phrase that one clause holds. */
function scorePhrase(phrase: string[], clause: string[]): number {
  const found = phrase.filter((term) => clause.includes(term));
  const whole = found.length > 0 && found.length === phrase.length;
  if (found.every(isVague)) return whole && areClose(phrase, clause) ? 1 : 0;
  if (whole) return 1;
  return Math.min(weightOf(found) / weightOf(phrase), found.length === 1 ? LONE_WORD_CAP : 1);
}

/** A playbook scores as its best phrase. A tie goes to the more telling phrase, then to the earlier playbook. */
export function searchPlaybooks(playbooks: readonly Playbook[], symptom: string): PlaybookMatch | undefined {
  const clauses = clausesOf(symptom.slice(0, MAX_SYMPTOM_LENGTH));
  const [best] = playbooks
    .flatMap((playbook) =>
      playbook.applicableSymptoms.map((text) => {
        const phrase = [...new Set(clausesOf(text).flat())];
        const score = clauses.reduce((most, clause) => Math.max(most, scorePhrase(phrase, clause)), 0);
        return { playbook, score, weight: weightOf(phrase) };
      }),
    )
    .sort((a, b) => b.score - a.score || b.weight - a.weight);
  if (!best || best.score < SUGGEST_FROM) return undefined;
  const advice = best.score >= FOLLOW_FROM ? "follow" : "suggest";
  return { playbook: best.playbook, score: Math.round(best.score * 100) / 100, advice };
}
