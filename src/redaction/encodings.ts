// A name and its value are often logged through an encoding: a URL's, HTML's, a string's escapes, a terminal's colours.
import { NAME_STEMS } from "./names.ts";
import { APART, type Finder, linesWith, merged } from "./spans.ts";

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

/** From `plain` on, the decoded text runs level with the original from `original` on. */
type Anchor = readonly [plain: number, original: number];

/** The lines that hold both an encoding and a hint of a secret, decoded. */
function decodeLines(text: string): { plain: string; anchors: Anchor[] } {
  let plain = "";
  const anchors: Anchor[] = [];
  for (const { start, line } of linesWith(ENCODED, text)) {
    if (!WORTH_DECODING.test(line)) continue;
    let shrunk = 0;
    anchors.push([plain.length, start]);
    const decode = (unit: string, at: number): string => {
      const character = decoded(unit);
      shrunk += unit.length - character.length;
      anchors.push([plain.length + at + unit.length - shrunk, start + at + unit.length]);
      return character;
    };
    plain += line.replace(ENCODED, decode) + APART;
  }
  return { plain, anchors };
}

/** Runs finders on the decoded text, and gives their spans in the original. */
export const throughEncodings = (finders: readonly Finder[]): Finder =>
  function* (text) {
    const { plain, anchors } = decodeLines(text);
    if (!plain) return;
    let passed = 0;
    const inOriginal = (index: number): number => {
      while ((anchors[passed + 1]?.[0] ?? Infinity) <= index) passed++;
      const [from = 0, original = 0] = anchors[passed] ?? [];
      return original + index - from;
    };
    for (const [start, end] of merged(finders.flatMap((find) => [...find(plain)]))) {
      yield [inOriginal(start), Math.min(text.length, inOriginal(end))];
    }
  };
