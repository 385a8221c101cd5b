import type { Word as SyntaxWord, WordPart } from "unbash";

/** Stands in a word's text for what only the shell can know. No real argument can hold it. */
export const UNKNOWN = "\0";

/** An argument, as far as it can be known without running anything. */
export interface Word {
  text: string;
  /** It holds an unquoted wildcard. */
  glob?: boolean;
  /** It holds an unquoted expansion, which the shell may split into more arguments. */
  splits?: boolean;
  /** It holds output or file names that could be any text at all, and not just the names in a listing. */
  opaque?: boolean;
  /** All that the shell fills in is taken to be one name, which is neither a flag nor several words. */
  named?: boolean;
  /** The variables that it expands. */
  variables?: string[];
}

export const isKnown = (word: Word): boolean => !word.text.includes(UNKNOWN);
export const texts = (words: Word[]): string[] => words.map((word) => word.text);
export const mayBecomeFlag = (word: Word): boolean =>
  Boolean(word.splits) ||
  (word.text.startsWith(UNKNOWN) && !word.named) ||
  (Boolean(word.glob) && /^[*?[]/.test(word.text));

/** For a reason: short, on one line, and without a URL's password. */
export function shown(text: string): string {
  const line = text
    .replaceAll(UNKNOWN, "…")
    .replace(/\/\/[^/\s]*@/, "//…@")
    .replace(/\s+/g, " ");
  return line.length > 60 ? `${line.slice(0, 59)}…` : line;
}

/** `onExpansion` is given each part that is more than text, to judge it and say whether it is opaque. */
export function readWord(
  syntax: SyntaxWord,
  onExpansion: (part: WordPart) => boolean,
  holdsName: (variable: string) => boolean,
): Word {
  if (!syntax.parts) return { text: syntax.value };
  const word: Word = { text: "" };
  const add = (part: WordPart, quoted: boolean): void => {
    if (part.type === "Literal" || part.type === "SingleQuoted") word.text += part.value;
    else if (part.type === "DoubleQuoted") for (const child of part.parts) add(child, true);
    else if (part.type === "Glob" && !/[$`'"\\]/.test(part.text)) {
      word.text += part.text;
      word.glob = true;
    } else {
      if (onExpansion(part)) word.opaque = true;
      if (part.type === "AnsiCQuoted") word.text += part.value;
      else if (part.type === "ProcessSubstitution") word.text += "/dev/stdin";
      else {
        word.text += UNKNOWN;
        const name = /^\$\{?(\w+)/.exec(part.text)?.[1];
        const named = name !== undefined && holdsName(name);
        word.named = named && word.named !== false;
        word.splits ||= !quoted && !named;
        if (name) word.variables = [...(word.variables ?? []), name];
      }
    }
  };
  for (const part of syntax.parts) add(part, false);
  return word;
}
