import type { Playbook, PlaybookMatch } from "../incident/playbook.ts";
import { sumBy } from "../lib/collections.ts";
import { clausesOf, isVague } from "./terms.ts";

const FOLLOW_FROM = 0.6;
const SUGGEST_FROM = 0.3;
const MAX_SYMPTOM_LENGTH = 4000;
const VAGUE_WEIGHT = 0.4;
/** One telling word of several is a hint, however much it weighs: "disk" alone must not start the playbook for "disk full". */
const LONE_WORD_CAP = 0.5;

const termsOf = (phrase: string): string[] => [...new Set(clausesOf(phrase).flat())];

const weightOf = (terms: string[]): number => sumBy(terms, (term) => (isVague(term) ? VAGUE_WEIGHT : 1));

/** Whether the terms stand together, with only figures and vague words among them. */
function areTogether(terms: string[], clause: string[]): boolean {
  const rest = clause.filter((term) => terms.includes(term) || !(isVague(term) || /^\d/.test(term)));
  return rest.some((_, start) => terms.every((term) => rest.slice(start, start + terms.length).includes(term)));
}

/** The weighted share of the phrase that one clause holds. */
function scorePhrase(phrase: string[], clause: string[]): number {
  const found = phrase.filter((term) => clause.includes(term));
  const whole = found.length > 0 && found.length === phrase.length;
  const telling = found.filter((term) => !isVague(term)).length;
  // In "memory page faults are high", what is high is not the memory.
  if (whole && (telling > 1 || areTogether(phrase, clause))) return 1;
  if (telling === 0) return 0;
  return Math.min(weightOf(found) / weightOf(phrase), telling === 1 ? LONE_WORD_CAP : 1);
}

/** A playbook scores as its best phrase. A tie goes to the more telling phrase, then to the earlier playbook. */
export function searchPlaybooks(playbooks: readonly Playbook[], symptom: string): PlaybookMatch | undefined {
  const clauses = clausesOf(symptom.slice(0, MAX_SYMPTOM_LENGTH));
  const [best] = playbooks
    .flatMap((playbook) => {
      const lookAlikes = playbook.notFor.map(termsOf).filter((terms) => terms.length > 0);
      const eligible = clauses.filter((clause) => !lookAlikes.some((terms) => areTogether(terms, clause)));
      return playbook.applicableSymptoms.map(termsOf).map((phrase) => {
        const score = eligible.reduce((most, clause) => Math.max(most, scorePhrase(phrase, clause)), 0);
        return { playbook, score, weight: weightOf(phrase) };
      });
    })
    .sort((a, b) => b.score - a.score || b.weight - a.weight);
  if (!best || best.score < SUGGEST_FROM) return undefined;
  const advice = best.score >= FOLLOW_FROM ? "follow" : "suggest";
  return { playbook: best.playbook, score: Math.round(best.score * 100) / 100, advice };
}
