// A name and its value are often logged through an encoding: a URL's, HTML's, a string's escapes, a terminal's colours.
import type { Encoding } from "./decoding.ts";
import { NAME_STEMS } from "./names.ts";
import { linesWith } from "./spans.ts";

const ENCODED = new RegExp(
  [
    "%(?:2[0267CFcf]|3[ADFadf]|40|[57][BDbd])",
    "&(?:quot|apos|#34|#39|#x27);",
    String.raw`\\{1,4}(?:x2[27]|u00(?:2[27]|3[c-eC-E])|n(?!"))`,
    String.raw`(?:\x1b|\\{1,4}u001[bB])\[[\d;]{0,20}m`,
  ].join("|"),
  "g",
);
const WORTH_DECODING = new RegExp(`${NAME_STEMS}|%40`, "i");

function decoded(unit: string): string {
  if (unit.endsWith("m")) return "";
  if (unit.endsWith("n")) return "\n";
  if (unit.startsWith("&")) return /quot|34/.test(unit) ? '"' : "'";
  return String.fromCharCode(Number.parseInt(unit.slice(-2), 16));
}

export const ESCAPES: Encoding = {
  linesOf: (text) => [...linesWith(ENCODED, text)].filter(({ line }) => WORTH_DECODING.test(line)),
  unit: ENCODED,
  decoded,
};
