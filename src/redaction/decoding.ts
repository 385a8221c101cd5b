import { APART, type Finder, merged } from "./spans.ts";

/** A way of writing text that hides its secrets from the finders. */
export interface Encoding {
  /** The parts of a text that are worth decoding. */
  linesOf(text: string): Iterable<{ start: number; line: string }>;
  /** A global pattern with no groups. */
  unit: RegExp;
  decoded(unit: string): string;
}

/** From `plain` on, the decoded text runs level with the original from `original` on. */
type Anchor = readonly [plain: number, original: number];

function decodeLines(
  { linesOf, unit: pattern, decoded }: Encoding,
  text: string,
): { plain: string; anchors: Anchor[] } {
  let plain = "";
  const anchors: Anchor[] = [];
  for (const { start, line } of linesOf(text)) {
    let shrunk = 0;
    anchors.push([plain.length, start]);
    const decode = (unit: string, at: number): string => {
      const character = decoded(unit);
      shrunk += unit.length - character.length;
      anchors.push([plain.length + at + unit.length - shrunk, start + at + unit.length]);
      return character;
    };
    plain += line.replace(pattern, decode) + APART;
  }
  return { plain, anchors };
}

/** Runs finders on the decoded text, and gives their spans in the original. */
export const through = (encoding: Encoding, finders: readonly Finder[]): Finder =>
  function* (text) {
    const { plain, anchors } = decodeLines(encoding, text);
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
