// Secrets that span lines.
import { endOfLine, type Finder, ifHolds, matchAt, matchesOf, matching, type Span } from "./spans.ts";

const ARMOUR = /-{4,5} ?(BEGIN|END) [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?(?: ?-{1,5})?/g;
const GAP = /(?:\s|\\{1,4}[nr]){0,200}/y;
const HEADER = /(?:Proc-Type|DEK-Info|Version|Comment): [^\r\n\\"]{0,200}/y;
const BASE64 = /[A-Za-z\d+/=]+/y;
const ENDS_LINE = /$|[\r\n"'…]|\\|\.\.\.| ?-{4}/y;
const IS_KEY_LINE = /[\d+/=]|.[A-Z]/;

/** Where a key's body ends: at its END line or, when it was cut short, at the first thing that is no part of a key. */
function endOfKey(text: string, from: number): number {
  for (let end = from; ; ) {
    const next = end + (matchAt(GAP, text, end)?.[0].length ?? 0);
    const header = matchAt(HEADER, text, next)?.[0];
    const run = header ?? matchAt(BASE64, text, next)?.[0] ?? (text.startsWith("\\/", next) ? "\\/" : undefined);
    if (!run) return end;
    const isWholeLine = matchAt(ENDS_LINE, text, next + run.length) && IS_KEY_LINE.test(run);
    if (!header && run.length < 20 && !isWholeLine && next > end) return end;
    end = next + run.length;
  }
}

const LONGEST_LINE = 400;
const KEY_LINE = /(?=[a-z\d+/]{0,40}[A-Z])[A-Za-z\d+/=]{40,}/;

/** The body of a key that has no END line, under a logger that puts its own prefix before each line. */
function* prefixedLines(text: string, from: number): Generator<Span> {
  const lineAt = (start: number): string => text.slice(start, start + LONGEST_LINE).split("\n", 1)[0] ?? "";
  let column: number | undefined;
  for (let start = from + lineAt(from).length + 1; text[start - 1] === "\n"; start += lineAt(start).length + 1) {
    const line = lineAt(start);
    const full = KEY_LINE.exec(line);
    if (!full) {
      const last = column === undefined ? undefined : matchAt(BASE64, line, column);
      const isKey = last && IS_KEY_LINE.test(last[0]) && matchAt(ENDS_LINE, line, last.index + last[0].length);
      if (isKey) yield [start + last.index, start + last.index + last[0].length];
      return;
    }
    if (line.includes("PRIVATE KEY")) return;
    column = full.index;
    yield [start + column, start + column + full[0].length];
  }
}

/** The start of the lines of base64 that lead up to an END line whose BEGIN was cut off. */
function startOfTail(text: string, end: number, floor: number): number {
  const lines = text.slice(Math.max(floor, end - 16_384), end).split(/(?<=\n|\\n)/);
  const first = lines.findLastIndex((line) => !/^\s*[A-Za-z\d+/=]*(?:\r?\n|\\n)?$/.test(line));
  return end - lines.slice(first + 1).join("").length;
}

export const privateKeys: Finder = function* (text) {
  // The search skips ahead to its first letter, and logs hold fewer of V than of P.
  if (!text.includes("VATE KEY")) return;
  let reached = 0;
  let opened: number | undefined;
  for (const match of matchesOf(ARMOUR, text)) {
    const after = match.index + match[0].length;
    if (match[1] === "BEGIN") {
      opened = match.index;
      reached = endOfKey(text, after);
      yield [opened, reached];
      if (reached === after) yield* prefixedLines(text, after);
      continue;
    }
    // A logger may have put its own prefix before each line, so all that lies between the two goes.
    const isPaired = opened !== undefined && match.index - reached < 16_384;
    yield [opened !== undefined && isPaired ? opened : startOfTail(text, match.index, reached), after];
    opened = undefined;
    reached = after;
  }
};

export const puttyKeys = ifHolds(
  "Lines: ",
  matching(/Private-Lines: \d{1,3}\r?\n((?:[A-Za-z\d+/=]{1,100}(?:\r?\n|$)){1,100})/g),
);

const PRIVATE_PART = /"(?:[dpqk]|d[pq]|qi)\\{0,3}": ?\\{0,3}"([\w-]{20,4096})/g;

export const jsonWebKeys = ifHolds("kty", matching(PRIVATE_PART));

const YAML_DATA = /(?:data|stringData):\r?\n/g;
const YAML_ENTRY = /([ \t]+)(?:[\w.-]+: +)?/y;
const JSON_DATA = /"(?:data|stringData)": ?\{([^{}]{1,65536})\}/g;

/** Every value of a Kubernetes Secret, whatever its key is called. */
export const kubernetesSecrets: Finder = function* (text) {
  if (!text.includes("Secret") || !/kind"?: ?"?Secret\b/.test(text)) return;
  const belongsToSecret = (start: number, end: number): boolean => {
    const next = /^[\s,]*"?kind"?: ?"?(\w+)/.exec(text.slice(end, end + 80));
    const earlier = [...text.slice(Math.max(0, start - 1000), start).matchAll(/kind"?: ?"?(\w+)/g)].at(-1);
    return (next ?? earlier)?.[1] === "Secret";
  };

  let reached = 0;
  for (const { index, 0: heading } of matchesOf(YAML_DATA, text)) {
    const indent = /(?:^|\n)( *)$/.exec(text.slice(Math.max(0, index - 40), index))?.[1];
    if (indent === undefined || index < reached) continue;
    const values: [number, number][] = [];
    reached = index + heading.length;
    for (let entry = matchAt(YAML_ENTRY, text, reached); entry; entry = matchAt(YAML_ENTRY, text, reached)) {
      if ((entry[1] ?? "").length <= indent.length) break;
      const end = endOfLine(text, reached);
      values.push([reached + entry[0].length, end]);
      reached = end + 1;
    }
    if (belongsToSecret(index, reached)) yield* values.filter(([start]) => !/[|>$]/.test(text.charAt(start)));
  }

  for (const { index, 0: whole } of matchesOf(JSON_DATA, text)) {
    if (!belongsToSecret(index, index + whole.length)) continue;
    for (const { index: at, 0: entry, 1: value = "" } of whole.matchAll(/": ?"([^"\\]+)(?=")/g)) {
      yield [index + at + entry.length - value.length, index + at + entry.length];
    }
  }
};
