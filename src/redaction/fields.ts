// Finds each name that may be a secret's, with what joins it to its value.
import type { Field } from "./field.ts";
import { secretIn } from "./field-values.ts";
import { authorization, cookies } from "./headers.ts";
import { NAME_STEMS, type Secrecy, secrecyOf } from "./names.ts";
import { type Finder, matchAt, type Span } from "./spans.ts";

const QUOTE = String.raw`\\{0,7}["'\x60]`;
const BLANKS = String.raw`[ \t]{0,40}`;
const NEXT_LINE = String.raw`\r?\n[ \t]{0,40}`;

/** In the order in which they are tried. */
const JOINTS: Record<Field["joint"], string> = {
  list: [
    `${QUOTE}(?:>>)?[, ] ?(?=(?:[bu]|<<)?${QUOTE})|,(?=${QUOTE})`,
    // A setter's argument. A getter's would be the secret's name.
    String.raw`\((?=${QUOTE})(?<=(?:set|with)\w{1,48}\()`,
    `:?${NEXT_LINE}- `,
    // Alone on the next line, in a block of code, or as a part of a form.
    String.raw`(?::${NEXT_LINE}(?:\x60{3}${NEXT_LINE})?|${QUOTE}${NEXT_LINE}${NEXT_LINE})(?=[^\s:"]{8,200}(?:[\r\n"]|$))`,
  ].join("|"),
  equals: String.raw`(?:${QUOTE}(?:>>)?)?\]?${BLANKS}(?:=>|:=|=(?!=)|%3D)${BLANKS}`,
  colon: String.raw`${QUOTE}:${NEXT_LINE}|(?:${QUOTE}|\*{1,2}| \[\w{0,20}|(?<=key) \d{1,2})?\]?${BLANKS}:(?:\*{1,2} )?${BLANKS}`,
  tag: String.raw`(?: [\w:-]{1,40}=${QUOTE}[^"'<>\\\n]{0,200}${QUOTE}){0,4}>(?:<!\[CDATA\[)?`,
  space: String.raw`[ \t]{1,40}(?:(?:(?:is generated )?for (?:the |user )?\S{1,40}(?: is|:)|for user \S{1,40}|is(?: now)?|was|to|provided|->|\(\w{1,20}\)):? )?`,
};
const JOINT_KINDS = Object.keys(JOINTS) as Field["joint"][];

const NAME_AND_JOINT = new RegExp(
  String.raw`(?:${NAME_STEMS})[\w.-]{0,48}(?![\w.-])(?:(${Object.values(JOINTS).join(")|(")}))`,
  "gi",
);
const REST_OF_NAME = /(?<=([\w.-]{0,48}))/y;
/** The end of an escape, which is no part of the name after it. */
const ESCAPE = /(?<=\\)(?:[nrt]|u0026)|(?<=%)[23][\dA-F]/y;
/** A word that comes before a field's name and belongs to it. */
const QUALIFIER = /(?<=\b((?:api|access|secret|license|unseal|recovery) ))key|(?<=(checksum\/))/iy;
/** What may stand between a name and its quoted value: a list, an object, more quotes, or a type. */
const WRAPPER =
  /(?:\[\s{0,80}|\{ ?\\{0,3}"value\\{0,3}": ?|""|''|<<|(?:Some|Secret\w{0,6})\(|\(string\) \(len=\d{1,4}\) |&?[sS]tr(?:ing)? = )(?=\\{0,3}["'])|``(?=`)/y;
/** The rest of an old value and the arrow to the new one, as a plan or a diff shows a change. */
const CHANGED_TO = /\S{0,40} [-=]> (?=\\{0,7}")/y;
const IN_LIST = /(?<=\[\s{0,80})/y;
const NEXT_ITEM = /\\{0,7}["'],\s{0,80}(?=\\{0,7}["'])/y;

function fieldAt(text: string, match: RegExpExecArray): Field {
  const kind = match.findLastIndex((group) => group !== undefined);
  const between = match[kind] ?? "";
  const end = match.index + match[0].length;
  const wordStart = match.index - (matchAt(REST_OF_NAME, text, match.index)?.[1]?.length ?? 0);
  const start = wordStart + (matchAt(ESCAPE, text, wordStart)?.[0].length ?? 0);
  const [, qualifier, checksum] = matchAt(QUALIFIER, text, start) ?? [];
  return {
    text,
    name: (qualifier ?? checksum ?? "") + text.slice(start, end - between.length),
    start,
    joint: JOINT_KINDS[kind - 1] ?? "space",
    between,
    valueStart: end + (matchAt(WRAPPER, text, end)?.[0].length ?? 0),
  };
}

/** One name can stand over several values: the items of a list, or an old value and a new one. Returns where they end. */
function* laterValues(
  field: Field,
  from: number,
  secretOf: (field: Field) => Span | undefined,
): Generator<Span, number> {
  const { text, valueStart } = field;
  const between = matchAt(IN_LIST, text, valueStart) ? NEXT_ITEM : CHANGED_TO;
  for (let end = from; ; ) {
    const gap = matchAt(between, text, end);
    const span = gap && secretOf({ ...field, valueStart: end + gap[0].length });
    if (!span || span[1] <= end) return end;
    yield span;
    end = span[1];
  }
}

/** Secrets known by the name in front of them: in flags, environments, URLs, headers, YAML, JSON, XML and sentences. */
export const namedFields: Finder = function* (text) {
  // Logs repeat the same few names.
  const judged = new Map<string, Secrecy | undefined>();
  function secretOf(field: Field): Span | undefined {
    const { name } = field;
    if (/authorization$/i.test(name)) return authorization(field);
    if (/cookies?$/i.test(name)) return cookies(field);
    if (!judged.has(name)) judged.set(name, secrecyOf(name));
    return secretIn(field, judged.get(name));
  }

  for (let match = matchAt(NAME_AND_JOINT, text, 0); match; ) {
    const field = fieldAt(text, match);
    const first = secretOf(field);
    if (first) yield first;
    let end = Math.max(field.valueStart, first?.[1] ?? 0);
    if (field.joint !== "space" && judged.get(field.name)) end = yield* laterValues(field, end, secretOf);
    // An element's attributes may be secrets of their own.
    if (field.joint === "tag") end = match.index + match[0].length - field.between.length;
    match = matchAt(NAME_AND_JOINT, text, end);
  }
};
