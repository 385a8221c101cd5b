// What a person means by a reply under a postmortem.
import type { Incident } from "../state.ts";
import type { Correction } from "./state.ts";

export interface ReplyPart {
  /** What it sets or adds. Left out, it is a remark that stands beside the summary. */
  field?: "cause" | "summary" | "action";
  text: string;
}

const LABEL =
  /[*_•\- ]*(?:(?<cause>(?:the )?(?:real |actual |root )*cause|rca)|(?<summary>summary)|(?<action>action(?: item)?|to-?do)|correction)[*_ ]*(?::|[-–—] )[*_\s]*/;
const LABELLED = new RegExp(`^${LABEL.source}(?<rest>\\S.*)$`, "is");
const BEFORE_A_LABEL = new RegExp(`\\n(?=${LABEL.source.replace(/\?<\w+>/g, "?:")})`, "i");

const CAUSE_IS =
  /(?:actually,? )?(?:(?:the )?(?:real |actual |root )*cause (?:was|is)(?: actually| really)?|(?:it|this|the outage|the incident) was (?:actually |really )?(?:caused by|due to))/;
const NOT_THAT = / ?n[o'’]t\b[^.,;]*?(?:[.,;] it was(?: actually)?|,? but)/;
const NAMES_NONE = / ?n[o'’]?t\b| (?:wrong|unclear|unknown|right|correct|still|never)\b/;
const NAMES_THE_CAUSE = new RegExp(
  `(?:^|(?<=[.!])\\s+|\\n)${CAUSE_IS.source}(?:${NOT_THAT.source}|(?!${NAMES_NONE.source})) (\\S.*)$`,
  "is",
);

const STATES_A_FACT =
  /\b(?:actually|in fact|instead|rather|wrong|incorrect|inaccurate|mistake|typo|missing|omits?|should (?:be|say|read)|(?:was|were|is|did)(?: not|n['’]t)|caused?|because|only|began|started|lasted|affected)\b|^not\b|\d\d:\d\d/i;
const PLEASANTRY =
  /\b(?:thanks?|thx|ty|cheers|kudos|lgtm|looks? (?:good|great|right|fine)|(?:good|great|nice) (?:job|work|write-?up|summary|one|stuff|catch)|well done|agreed?|makes sense|helpful|awesome|excellent|appreciated?)\b/i;
/** What people will do with the document, and that they have nothing to say against it. */
const ASIDE =
  /^(?:cc|fyi|let['’]?s|sharing|forward(?:ed|ing))\b|(?:\bwill|['’]ll) (?:read|review|share|look|send|forward|take|go)\b|\b(?:no|nothing(?: is)?) (?:corrections?|changes?|notes?|mistakes?|typos?|missing|wrong|to add)\b/i;
const LEAST_WORDS = 3;

/** Thanks, applause and questions do not belong in a document that gets sent on. */
function isSmallTalk(reply: string): boolean {
  const text = reply.replace(/:[\w+-]+:(?!\d)|@\S+/g, " ").trim();
  const clauses = text
    .split(/(?<=[.!?])\s+|\n/)
    .filter((sentence) => !sentence.endsWith("?"))
    .flatMap((sentence) => sentence.split(/[,;] | but /))
    .filter((clause) => !ASIDE.test(clause.trim()));
  if (clauses.some((clause) => STATES_A_FACT.test(clause))) return false;
  return PLEASANTRY.test(text) || clauses.join(" ").split(/\s+/).length < LEAST_WORDS;
}

function readPart(part: string): ReplyPart[] {
  const { cause, summary, action, rest } = LABELLED.exec(part)?.groups ?? {};
  const text = rest ?? part;
  if (cause || summary || action) return [{ field: cause ? "cause" : summary ? "summary" : "action", text }];
  const named = NAMES_THE_CAUSE.exec(text);
  if (named?.[1] && !text.endsWith("?")) {
    return [...readPart(text.slice(0, named.index)), { field: "cause", text: named[1] }];
  }
  return rest || !isSmallTalk(text) ? [{ text }] : [];
}

/** Empty for one that is only talk. */
export const readReply = (reply: string): ReplyPart[] =>
  reply.split(BEFORE_A_LABEL).flatMap((part) => readPart(part.trim()));

/** The last word on a field, among corrections given oldest first. */
export const statedIn = <Given extends { text: string }>(
  corrections: readonly Given[],
  field: ReplyPart["field"],
): Given | undefined =>
  corrections
    .flatMap((one) => readReply(one.text).map((part) => ({ ...one, ...part })))
    .findLast((one) => one.field === field);

/** The cause that a person gave for one episode. By default, for the last. */
export function statedCause({ episodes, postmortem }: Incident, index = episodes.length - 1): Correction | undefined {
  const [from = 0, until = Infinity] = episodes.slice(index).map(({ firstSeq }) => firstSeq);
  return statedIn(postmortem?.corrections.filter(({ seq }) => seq >= from && seq < until) ?? [], "cause");
}
