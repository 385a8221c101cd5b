export const MARK = "[REDACTED]";

/** Joins lines that are searched in one go, and must not read as neighbours. */
export const APART = "\n\n";

export const marksIn = (text: string): number => text.split(MARK).length - 1;

/** Where a secret lies in a text. The end is exclusive. */
export type Span = readonly [start: number, end: number];

/** One way to recognise secrets. It must take time linear in the text. */
export type Finder = (text: string) => Iterable<Span>;

/** For a global pattern that matches no empty text. `matchAll` would copy it, which costs more than a short search. */
export function matchesOf(pattern: RegExp, text: string): RegExpExecArray[] {
  const matches = [];
  for (let match = matchAt(pattern, text, 0); match; match = pattern.exec(text)) matches.push(match);
  return matches;
}

/** The secret is the pattern's first group, which must end the match, or else the whole match. */
export const matching =
  (pattern: RegExp, isSecret: (value: string) => boolean = () => true): Finder =>
  (text) => {
    const spans: Span[] = [];
    for (const match of matchesOf(pattern, text)) {
      const value = match[1] ?? match[0];
      const end = match.index + match[0].length;
      if (isSecret(value)) spans.push([end - value.length, end]);
    }
    return spans;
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

/** Each line in which a global pattern matches, once. */
export function* linesWith(cue: RegExp, text: string): Generator<{ start: number; line: string }> {
  for (let at = nextMatch(cue, text, 0), end = 0; at < text.length; at = nextMatch(cue, text, end)) {
    const start = text.lastIndexOf("\n", at) + 1;
    end = endOfLine(text, at);
    yield { start, line: text.slice(start, end) };
  }
}

/** Each search of a whole log costs about as much as reading it. Finders that need `cue` on the line can share one. */
export const onLinesWith = (cue: RegExp, finders: readonly Finder[]): Finder =>
  function* (text) {
    for (const { start, line } of linesWith(cue, text)) {
      for (const find of finders) for (const [from, to] of find(line)) yield [start + from, start + to];
    }
  };

/** A search for a plain string is several times quicker than one for a pattern. */
export const ifHolds =
  (cue: string, find: Finder): Finder =>
  (text) =>
    text.includes(cue) ? find(text) : [];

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
