import { LRUCache } from "lru-cache";
import type { Redact } from "../incident/ports.ts";
import { kubernetesSecrets, privateKeys } from "./blocks.ts";
import { namedFields, nameValuePairs } from "./fields.ts";
import { byPattern, exactly } from "./known.ts";
import { replaceSpans } from "./replace.ts";
import { shapes } from "./shapes.ts";
import { type Finder, MARK, type Span } from "./spans.ts";

/** A shorter value would match ordinary text. */
export const MIN_SECRET_LENGTH = 6;

// A mark can end a word and so lay bare a second secret, so a changed line is read again. The bound keeps the time linear.
const MAX_PASSES = 4;

/** A span that cuts into an earlier mark takes all of it, so that marks are never nested or torn. */
function overMarks(text: string, [start, end]: Span): Span {
  const markAround = (index: number): number | undefined => {
    const from = Math.max(0, index - MARK.length + 1);
    const at = text.slice(from, index + MARK.length - 1).indexOf(MARK);
    return at < 0 ? undefined : from + at;
  };
  return [markAround(start) ?? start, (markAround(end) ?? end - MARK.length) + MARK.length];
}

/** Replaces whatever the finders find. */
export function redactorOf(finders: readonly Finder[]): Redact {
  function redact(text: string, passesLeft: number): string {
    const spans = finders.flatMap((find) => [...find(text)]).filter(([start, end]) => end > start);
    if (spans.length === 0) return text;
    const again = (line: string): string => (passesLeft > 1 ? redact(line, passesLeft - 1) : line);
    return replaceSpans(
      text,
      spans.map((span) => overMarks(text, span)),
      again,
    );
  }
  return (text) => redact(text, MAX_PASSES);
}

/** Alerts repeat the same titles, services and labels many times over. */
function remembering(redact: Redact): Redact {
  const recent = new LRUCache<string, string>({ max: 2000, memoMethod: redact });
  return (text) => (text.length <= 200 ? recent.memo(text) : redact(text));
}

export interface RedactorOptions {
  /** The bot's own secrets, removed wherever they appear. */
  secrets?: readonly string[];
  /** The team's own kinds of secret, in RE2 syntax. */
  patterns?: readonly string[];
}

export const createRedactor = ({ secrets = [], patterns = [] }: RedactorOptions = {}): Redact =>
  remembering(
    redactorOf([
      exactly(secrets.filter((secret) => secret.length >= MIN_SECRET_LENGTH)),
      ...patterns.map(byPattern),
      ...shapes,
      privateKeys,
      kubernetesSecrets,
      namedFields,
      nameValuePairs,
    ]),
  );
