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

function replaceInLine(line: string, spans: Span[], onChange: (line: string) => string): string {
  const plain = splice(line, spans);
  if (plain === line) return line;
  return onChange(isJson(plain) || !isJson(line) ? plain : spliceJson(line, spans));
}

/** Puts a mark on each line that a span touches. Lines keep their numbers, and a line of JSON stays valid. */
export function replaceSpans(text: string, found: Span[], onChange: (line: string) => string): string {
  let result = "";
  let lineStart = 0;
  let lineEnd = -1;
  let inLine: Span[] = [];
  const finishLine = (): void => {
    if (lineEnd >= 0) result += replaceInLine(text.slice(lineStart, lineEnd), inLine, onChange);
    inLine = [];
  };

  for (const [start, end] of merged(found)) {
    for (let from = start; from < end; from = lineEnd + 1) {
      if (from > lineEnd) {
        finishLine();
        lineStart = from === 0 ? 0 : text.lastIndexOf("\n", from - 1) + 1;
        result += text.slice(Math.max(0, lineEnd), lineStart);
        lineEnd = endOfLine(text, from);
      }
      const part = text.slice(from, Math.min(end, lineEnd));
      const offset = from - lineStart;
      if (part.trim()) inLine.push([offset + part.length - part.trimStart().length, offset + part.trimEnd().length]);
    }
  }
  finishLine();
  return result + text.slice(Math.max(0, lineEnd));
}
