export const MARK = "[REDACTED]";

/** Joins lines that are searched in one go, and must not read as neighbours. */
export const APART = "\n\n";

export const marksIn = (text: string): number => text.split(MARK).length - 1;

/** Where a secret lies in a text. The end is exclusive. */
export type Span = readonly [start: number, end: number];

/** One way to recognise secrets. It must take time linear in the text. */
export type Finder = (text: string) => Iterable<Span>;

/** The secret is the pattern's first group, which must end the match, or else the whole match. */
export const matching = (pattern: RegExp, isSecret: (value: string) => boolean = () => true): Finder =>
  function* (text) {
    // `matchAll` would copy the pattern for each text.
    for (let match = matchAt(pattern, text, 0), end = 0; match; match = matchAt(pattern, text, end)) {
      const value = match[1] ?? match[0];
      end = match.index + match[0].length;
      if (isSecret(value)) yield [end - value.length, end];
    }
  };

/** Where a global pattern first matches at or after `from`, or the end of the text. */
export function nextMatch(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.exec(text)?.index ?? text.length;
}

/** What a sticky pattern matches at `index`. */
export function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

export function endOfLine(text: string, from: number): number {
  const end = text.indexOf("\n", from);
  return end < 0 ? text.length : end;
}

/** In order, with those that touch joined. */
export function merged(spans: Span[]): Span[] {
  const result: [number, number][] = [];
  for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
    const last = result.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else if (end > start) result.push([start, end]);
  }
  return result;
}
