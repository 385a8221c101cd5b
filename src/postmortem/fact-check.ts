// What a sentence of the model's must pass.
import type { Sentence } from "../incident/postmortem/events.ts";

const INSTANT = /(\d{4}-\d\d-\d\d)[T ](\d\d[:-]\d\d[:-]\d\d)(?:[.-]\d+)?Z?/g;
const FIGURE = /\d{4}-\d\d-\d\d|\d\d?:\d\d(?::\d\d)?|[a-z]*\d(?:[a-z\d]|[.,](?=\d))*(?: ?%| percent\b)?/g;
const NUMBER_WORDS =
  "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty".split(
    " ",
  );
const LARGE_WORDS =
  /\b(?:thirty|forty|fifty|sixty|seventy|eighty|ninety|dozen|hundred|thousand|million|billion|half|twice|double|triple)(?=[sd]?\b)/g;
const UNITS: Record<string, string> = {
  ms: "ms",
  millisecond: "ms",
  s: "s",
  sec: "s",
  second: "s",
  m: "min",
  min: "min",
  minute: "min",
  h: "h",
  hour: "h",
  day: "d",
};
const DURATION = /\b(\d+(?:\.\d+)?)[ -]?(ms|millisecond|second|sec|s|minute|min|m|hour|h|day)s?\b/g;

/** Each figure, date, time and numbered name in a text. A duration keeps its unit. */
function figuresIn(text: string): string[] {
  const plain = text
    .toLowerCase()
    .replace(new RegExp(INSTANT, "gi"), "$1 $2 ")
    .replace(/\b[a-z]+\b/g, (word) => (NUMBER_WORDS.includes(word) ? String(NUMBER_WORDS.indexOf(word) + 2) : word))
    .replace(DURATION, (_, amount: string, unit: string) => amount + UNITS[unit]);
  return [...(plain.match(FIGURE) ?? []), ...(plain.match(LARGE_WORDS) ?? [])].map((figure) =>
    figure
      .replace(/ ?%| percent/, "%")
      .replace(/,(?=\d{3}\b)/g, "")
      .replace(/^\d:/, "0$&"),
  );
}

/** Line numbers, phases and the ids of files say nothing about the incident. */
const BOOKKEEPING = /"(?:seq|phase|refPath|path|diagnosisId|incidentId)": ?(?:\d+|"[^"]*")/g;

/** Why a sentence of the model's may not stand, if it may not. `shown` is all that the model saw, by citation. */
export function objectionTo({ text, citations }: Sentence, shown: ReadonlyMap<string, string>): string | undefined {
  if (!text.trim() || citations.length === 0) return "it cites nothing";
  const unresolved = citations.find((citation) => !shown.get(citation));
  if (unresolved !== undefined) return `${unresolved} does not resolve`;
  const cited = citations
    .map((citation) => shown.get(citation))
    .join("\n")
    .replace(BOOKKEEPING, "")
    .replace(/"windowMinutes": ?([\d.]+)/g, "$1 min")
    .replace(/\\[nrt]/g, " ");
  // A time may be given to the minute, and a figure without its unit.
  const known = new Set(
    figuresIn(cited).flatMap((figure) => [
      figure,
      figure.replace(/(?<=^\d\d:\d\d):\d\d$|(?<=^[\d.]+)(?:%|ms|s|min|h|x)$/, ""),
    ]),
  );
  const invented = figuresIn(text).find((figure) => !known.has(figure));
  return invented && `${invented} is not in the lines that it cites`;
}
