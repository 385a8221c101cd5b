import { endOfLine, MARK, merged, type Span } from "./spans.ts";

function isJson(line: string): boolean {
  if (!/^\s*[{[]/.test(line) || !/[}\]]/.test(line.trimEnd().slice(-1))) return false;
  try {
    JSON.parse(line);
    return true;
  } catch {
    return false;
  }
}

function splice(line: string, spans: Span[]): string {
  let result = "";
  let from = 0;
  for (const [start, end] of spans) {
    result += line.slice(from, start) + MARK;
    from = end;
  }
  return result + line.slice(from);
}

/** Marks only the inside of strings, by whole escapes, and numbers, which become strings. */
function spliceJson(line: string, spans: Span[]): string {
  let next = 0;
  let inString = false;
  let marked = -1;
  return line.replace(/\\u....|\\.|"|-?\d[\d.eE+-]*|./gs, (unit, index: number) => {
    while ((spans[next]?.[1] ?? Infinity) <= index) next++;
    const [start] = spans[next] ?? [Infinity];
    if (unit === '"') inString = !inString;
    if (unit === '"' || start >= index + unit.length) return unit;
    if (!inString) return /\d/.test(unit) && marked !== next ? `"${MARK}"` : unit;
    const isFirst = marked !== next;
    marked = next;
    return isFirst ? MARK : "";
  });
}

function replaceInLine(line: string, spans: Span[]): string {
  const plain = splice(line, spans);
  return plain === line || !isJson(line) || isJson(plain) ? plain : spliceJson(line, spans);
}

export interface Line {
  start: number;
  end: number;
  text: string;
}

/** Each line that the spans change, with a mark for its part of each. A line of JSON stays valid. */
export function markedLines(text: string, found: Span[]): Line[] {
  const touched: { start: number; end: number; spans: Span[] }[] = [];
  for (const [start, end] of merged(found)) {
    for (let from = start; from < end; ) {
      let line = touched.at(-1);
      if (!line || from > line.end) {
        line = { start: from === 0 ? 0 : text.lastIndexOf("\n", from - 1) + 1, end: endOfLine(text, from), spans: [] };
        touched.push(line);
      }
      const part = text.slice(from, Math.min(end, line.end));
      const offset = from - line.start;
      if (part.trim())
        line.spans.push([offset + part.length - part.trimStart().length, offset + part.trimEnd().length]);
      from = line.end + 1;
    }
  }
  return touched.flatMap(({ start, end, spans }) => {
    const before = text.slice(start, end);
    const after = replaceInLine(before, spans);
    return after === before ? [] : { start, end, text: after };
  });
}

export function withLines(text: string, lines: Line[]): string {
  const parts = lines.map((line, index) => text.slice(lines[index - 1]?.end ?? 0, line.start) + line.text);
  return parts.join("") + text.slice(lines.at(-1)?.end ?? 0);
}
