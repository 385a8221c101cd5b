import { CHANGE_WINDOW_MS } from "../../incident/postmortem/decide.ts";
import type { Sentence } from "../../incident/postmortem/events.ts";
import { count, duration } from "../../incident/text.ts";
import { say } from "../citations.ts";
import { groupedBy, momentsOf } from "../record.ts";
import { type Change, isTiedIn, type Leading, type Story } from "../story.ts";
import { clause, listed, quote, timeOf } from "../wording.ts";

const LEVELS = 5;
export const ENOUGH_LEVELS = 3;

/** The first quote from each source, with what was measured ahead of what was merely on record. */
export const strongestEvidence = ({ supportingEvidence }: Leading): Leading["supportingEvidence"] =>
  groupedBy(supportingEvidence, ({ source }) => source)
    .map(({ first }) => first)
    .sort((a, b) => Number(/changes|record/.test(a.source)) - Number(/changes|record/.test(b.source)))
    .slice(0, 2);

function suspectChanges({ priorChanges, openedAt }: Story, leading: Leading): Sentence[] {
  const ahead = ({ executedAt }: Change): number => timeOf(openedAt) - timeOf(executedAt);
  const recent = priorChanges
    .filter((change) => ahead(change) <= CHANGE_WINDOW_MS)
    .sort((a, b) => Number(isTiedIn(b, leading)) - Number(isTiedIn(a, leading)) || ahead(a) - ahead(b));
  const room = LEVELS - ENOUGH_LEVELS;
  return recent.slice(0, room).map((change, index) => {
    const what = `${change.type} ${change.ref ?? change.id}${change.service ? ` of ${change.service}` : ""}, ${quote(change.description)}, came ${duration(ahead(change))} before the incident`;
    const others = index === room - 1 ? recent.slice(room) : [];
    const more =
      others.length > 0
        ? `; ${count(others.length, "more change")} in that half hour ${others.length === 1 ? "is" : "are"} listed above`
        : "";
    return isTiedIn(change, leading)
      ? say(`Change, tied in by the evidence: ${what}${more}`, change, leading, ...others)
      : say(`Candidate change, with no evidence for a link: ${what}${more}`, change, ...others);
  });
}

/** Each level rests on the one before it, so the chain ends at the first that the record cannot fill. */
export function fiveWhys(story: Story): Sentence[] {
  const { record, title, opening, leading } = story;
  const symptom = say(`Symptom: ${clause(title)}`, opening);
  if (!leading) return [symptom];

  const { confirmation, confidence, statement } = leading;
  const standing = confirmation
    ? `Cause, confirmed by ${confirmation.actor}`
    : `Leading hypothesis, at ${confidence} confidence and not confirmed by a person`;
  const cause = say(`${standing}: ${clause(statement)}`, leading, confirmation);

  const evidence = strongestEvidence(leading);
  if (evidence.length === 0) return [symptom, cause];
  const shown = listed(evidence.map(({ source, snippet }) => `${clause(source)} showed ${quote(snippet)}`));
  const stored = evidence.map(({ path }) => path.endsWith(".json") && record.files.has(path) && path);
  return [symptom, cause, say(`Evidence: ${shown}`, leading, ...stored), ...suspectChanges(story, leading)];
}

/** Evidence against the cause, which a reader should weigh too. */
export const doubts = ({ leading }: Story): Sentence[] =>
  (leading?.contradictingEvidence ?? [])
    .slice(0, 2)
    .map(({ source, snippet }) => say(`Against it, ${clause(source)} showed ${quote(snippet)}`, leading));

export const codeFixes = ({ record }: Story): Sentence[] =>
  momentsOf(record, "fix_reported", "fix_checked").map((moment) =>
    say(clause(moment.reason ?? moment.summary, 1500), moment),
  );
