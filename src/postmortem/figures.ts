// The figures in a text, in digits or in words.

const INSTANT = /(\d{4}-\d\d-\d\d)[T ](\d\d[:-]\d\d[:-]\d\d)(?:[.-]\d+)?Z?/g;
const FIGURE = /\d{4}-\d\d-\d\d|\d\d?:\d\d(?::\d\d)?|[a-z]*\d(?:[a-z\d]|[.,](?=\d))*(?: ?%| percent\b)?/g;
const NUMBER_WORDS =
  "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty".split(
    " ",
  );
/** Amounts and times that have no one spelling in digits, so that a line must use the same word. */
const WORDS = new RegExp(
  `\\b(?:${[
    "thirty|forty|fifty|sixty|seventy|eighty|ninety|tens|dozen|hundred|thousand|million|billion",
    "half|halve|twice|thrice|double|triple|quadruple|[a-z]{3,8}fold(?<!scaffold|manifold)|majority",
    "third(?![ -]part)|quarter|fourth|fifth|sixth|seventh|eighth|ninth|tenth",
    "seconds|minutes|hours|days|weeks|months|years",
    "midnight|midday|noon|morning|afternoon|evening|night|overnight|weekend|yesterday",
    "(?:mon|tues|wednes|thurs|fri|satur|sun)day",
    "january|february|march|april|(?<=\\b(?:in|of|on|since|until|last) )may|june|july|august|september|october|november|december",
  ].join("|")})(?=[sd]?\\b)`,
  "g",
);
/** "An hour" and "one hour", but not "a second attempt". */
const ONE_UNIT =
  /\b(?:one[ -](?=second\b)|(?:an?|one)[ -](?=(?:minute|hour|day|week|month|year)\b|second(?! [a-z])|second (?:later|earlier|before|after)\b))/g;
/** Where "one" and "zero" count nothing. */
const NO_COUNT =
  /\b(?:(?:no|any|each|every|which|this|that|(?:the|an?|another)(?: [a-z]+)?)[ -]one|one (?:by one|of|another|that|which|who)|one-off|non-zero)\b/g;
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
  week: "w",
  month: "mo",
  year: "y",
};
const DURATION = /\b(\d+(?:\.\d+)?)[ -]?(ms|millisecond|second|sec|s|minute|min|m|hour|h|day|week|month|year)s?\b/g;

/** Each figure, date, time and numbered name in a text. A duration keeps its unit. */
export function figuresIn(text: string): string[] {
  const plain = text
    .toLowerCase()
    .replace(new RegExp(INSTANT, "gi"), "$1 $2 ")
    .replace(ONE_UNIT, "1 ")
    .replace(NO_COUNT, "")
    .replace(/\b[a-z]+\b/g, (word) => (NUMBER_WORDS.includes(word) ? String(NUMBER_WORDS.indexOf(word)) : word))
    .replace(DURATION, (_, amount: string, unit: string) => amount + UNITS[unit]);
  return [...(plain.match(FIGURE) ?? []), ...(plain.match(WORDS) ?? [])].map((figure) =>
    figure
      .replace(/ ?%| percent/, "%")
      .replace(/,(?=\d{3}\b)/g, "")
      .replace(/^\d:/, "0$&"),
  );
}
