// Secrets known by the name in front of them: in flags, environments, URLs, headers, YAML, JSON, XML and sentences.
import { NAME_STEMS, type Secrecy, secrecyOf } from "./names.ts";
import { endOfLine, type Finder, matchAt, nextMatch, type Span } from "./spans.ts";
import { isCode, isPlaceholder, isWord, looksRandom, valueAt } from "./values.ts";

/** How much of a value is read to judge it. Reading more of values that are then passed over would be quadratic. */
const GLANCE = 120;

const FIELD = new RegExp(
  String.raw`(?:${NAME_STEMS})[\w.-]{0,48}(?![\w.-])` +
    String.raw`((?:\\{0,7}["']\]?)?[ \t]{0,40}(?:=>|:=|=(?!=)|:|%3D)[ \t]{0,40}|>|[ \t]{1,40}(?:(?:is|was|to|provided|for user \S{1,40}):? )?)`,
  "gi",
);
const NAME_BEFORE = /(?<=([\w.-]{0,48}))/y;
const STARTS_LINE = /(?<=(?:^|\n|\\n)([ \t]{0,80}(?:- )?))/y;
const END_OF_YAML_VALUE = /\r|\n| #|\\n|\\*"(?=[,}\]]|$)/g;
const END_OF_HEADER = /[\r\n]|(?<!\\)\\+[rn]|(?<![=\\])\\*["'](?![\w;])/g;

/** What follows "password:" in a message about one. */
const TALK =
  /^(?:not?|yes|ok|is|was|has|the|an?|must|should|cannot|please|see|too|invalid|incorrect|wrong|missing|required|empty|unset|set|valid|unknown|authentication|permission|access|connection|context|error|string|[a-z]{2,}ed)\b(?![-_\d@#$%])/i;
const IMAGE = /^(?:[a-z\d.:-]+(?:\/[a-z\d._-]+)+[:@][\w.:-]+|[a-z][a-z-]*:(?:v?\d{1,3}(?:\.\d+)*|latest))$/;
/** A word that comes before a field's name and belongs to it. */
const QUALIFIER = /(?<=\b((?:api|access|secret|license) ))key|(?<=(checksum\/))/iy;
/** What may stand between a name and its quoted value. */
const WRAPPER = /(?:\[|\{ ?\\{0,3}"value\\{0,3}": ?)(?=\\{0,3}")/y;
const HASH = /^(?:sha\d+:)?(?:[\da-f]{40}|[\da-f]{64})$/;

interface Field {
  name: string;
  start: number;
  /** What stands between the name and the value. */
  joint: string;
  valueStart: number;
}

function headerValue(text: string, { valueStart }: Field): Span {
  const from = valueStart + Number(text[valueStart] === "[" && !text.startsWith("[REDACTED]", valueStart));
  const { span, quoted } = valueAt(text, from);
  return quoted ? span : [from, nextMatch(END_OF_HEADER, text, from)];
}

function authorization(text: string, field: Field): Span | undefined {
  const lead =
    /\[?(?:\\*["'])?(?:(Bearer|Basic|Token|ApiKey|Negotiate|NTLM|Bot|GenieKey|Splunk|SSWS)|(Digest|OAuth|AWS[\w-]{0,20})) +/iy;
  const [scheme = "", simple, withParameters] = matchAt(lead, text, field.valueStart) ?? [];
  const start = field.valueStart + scheme.length;
  const glance = text.slice(...valueAt(text, start, GLANCE).span);
  if (isPlaceholder(glance)) return undefined;
  if (withParameters) return [start, nextMatch(/[\r\n']|\\[rn]|"(?=[}\]]|,")|(?<![=\\][^"]{0,200})"/g, text, start)];
  const isSecret = simple
    ? !(isWord(glance) && (TALK.test(glance) || /^(?:token|auth|header|scheme)/.test(glance)))
    : looksRandom(glance, 8);
  return isSecret ? valueAt(text, start).span : undefined;
}

function cookies(text: string, field: Field): Span | undefined {
  const [, first] = matchAt(/\[?(?:\\*["'])?[\w.%-]{1,80}=([^\s;"'\\]{0,120})/y, text, field.valueStart) ?? [];
  const isSecret =
    first === undefined
      ? looksRandom(text.slice(...valueAt(text, field.valueStart, GLANCE).span), 12)
      : first === "" || !isPlaceholder(first);
  return isSecret ? headerValue(text, field) : undefined;
}

/** The lines under `password: |`. */
function yamlBlock(text: string, from: number, indent: number): Span {
  const start = endOfLine(text, from);
  const deeper = new RegExp(String.raw`\n[ \t]{${indent + 1}}`, "y");
  let end = start;
  while (matchAt(deeper, text, end)) end = endOfLine(text, end + 1);
  return [start, end];
}

/** After a bare colon, which may be YAML, a log field or a sentence. */
function afterColon(text: string, field: Field, secrecy: Secrecy, value: string): Span | undefined {
  const { start, valueStart, joint } = field;
  const whole = (): Span => valueAt(text, valueStart).span;
  // Part of a path, an ARN, an image's name or a shell default.
  if (joint === ":" && (/[/:]/.test(text.charAt(start - 1)) || /^[?+:/]|^\d{1,5}$/.test(value))) return undefined;
  const indent = matchAt(STARTS_LINE, text, start)?.[1];
  if (indent !== undefined && /^[|>][+-]?$/.test(value)) return yamlBlock(text, valueStart, indent.length);
  if (TALK.test(value) && isWord(value)) return undefined;

  const endsLine = /^(?:$|[\r\n"}]|\\n| #|,)/.test(
    text.slice(valueStart + value.length, valueStart + value.length + 2),
  );
  if (secrecy === "token") {
    const isYaml = indent !== undefined && endsLine && !/^\d{1,6}$/.test(value);
    return isYaml ||
      looksRandom(value, 8) ||
      (value.length >= 20 && /[A-Z\d]/.test(value) && !/[/_]/.test(value) && !isWord(value))
      ? whole()
      : undefined;
  }
  if (indent !== undefined) return [valueStart, nextMatch(END_OF_YAML_VALUE, text, valueStart)];
  return endsLine || !isWord(value) ? whole() : undefined;
}

/** After a space: a flag's argument, a line of a config file, or a sentence. */
function isSecretAfterSpace({ name, joint }: Field, secrecy: Secrecy, value: string, quoted: boolean): boolean {
  if (name.startsWith("-")) {
    const namesOne = /^-+(?:[a-z]+-)*secret$/.test(name) && /^[a-z][a-z./-]*$/.test(value);
    return (
      !/^[-|<>&]/.test(value) && !name.startsWith("--no-") && !namesOne && !/^(?:flag|option|is|and|or|to)$/.test(value)
    );
  }
  if (secrecy !== "password")
    return looksRandom(value, /\w/.test(joint) ? 12 : 20) && !HASH.test(value) && !/=[^=]/.test(value);
  if (/^(?:requirepass|masterauth)$/.test(name)) return !(isWord(value) && TALK.test(value));
  if (/^(?:pass|pw)$/i.test(name)) return false;
  if (quoted) return !TALK.test(value);
  return looksRandom(value, 6) && !/=./.test(value);
}

/** Under a name like `key`, which is as often the key of a cache or a map. */
function isGenerated({ name }: Field, value: string, isAssigned: boolean): boolean {
  if (!isAssigned && !name.startsWith("-") && name !== "AUTH") return false;
  if (name === "key" && /^[\da-f]+$/.test(value)) return false;
  return looksRandom(value, /^[A-Z_]+$/.test(name) ? 10 : 16);
}

function secretIn(text: string, field: Field, judge: typeof secrecyOf): Span | undefined {
  const { name, start, joint, valueStart } = field;
  const isAssigned = /[=:%]/.test(joint) && !/^\s+[a-z]/i.test(joint);
  if (/authorization$/i.test(name)) return isAssigned ? authorization(text, field) : undefined;
  if (/cookies?$/i.test(name)) return isAssigned || name.startsWith("-") ? cookies(text, field) : undefined;

  const inUrl = joint === "=" && /(?:[?&]|&amp;|\\u0026)$/.test(text.slice(Math.max(0, start - 6), start));
  const secrecy = inUrl && /^(?:key|sig|auth|[\w-]*signature)$/i.test(name) ? "token" : judge(name);
  if (!secrecy) return undefined;
  const { span, quoted } = valueAt(text, valueStart, GLANCE);
  const value = text.slice(...span);
  const whole = (): Span => valueAt(text, valueStart).span;

  if (isPlaceholder(value) || (!quoted && /^(?:[[{](?:$|["\\{[\]}])|<[a-z])/.test(value))) return undefined;
  if (name.startsWith("checksum/") || (secrecy !== "password" && quoted && value.length < 3)) return undefined;
  if (!quoted && isCode(text.slice(valueStart, valueStart + GLANCE))) return undefined;
  if (/ =/.test(joint) && !quoted && (name.split(".").at(-1) === value || /^[a-z_]+(?:\??\.[a-z_]+)+$/i.test(value)))
    return undefined;
  if (/^(?:old)?pwd$/i.test(name) && /^(?:[/~]|[A-Z]:\\)/.test(value)) return undefined;
  if (/^(?:pass|pw)$/i.test(name) && /^\d{1,4}$/.test(value)) return undefined;
  if (secrecy !== "password" && (IMAGE.test(value) || /^\/[a-z]+\/[\w./-]+$/.test(value))) return undefined;
  if (secrecy === "maybe") return isGenerated(field, value, isAssigned) ? whole() : undefined;
  if (joint === ">") return text[start - 1] === "<" ? [valueStart, nextMatch(/[<\n]/g, text, valueStart)] : undefined;
  if (!isAssigned) return isSecretAfterSpace(field, secrecy, value, quoted) ? whole() : undefined;
  if (quoted) return whole();
  if (/^\s*:\s*$/.test(joint)) return afterColon(text, field, secrecy, value);
  // `PASSWORD= next`: the value is empty.
  if (/^=\s+$/.test(joint)) return undefined;
  if (text[valueStart] === "{")
    return [valueStart, Math.min(text.length, nextMatch(/\}|.(?=[\r\n"])/g, text, valueStart) + 1)];
  if (text[start - 1] === ";" || text[start - 2] === ";") {
    const inConnectionString = matchAt(/[^;"'\r\n\\]{1,120}(?=;)/y, text, valueStart)?.[0];
    if (inConnectionString) return [valueStart, valueStart + inConnectionString.length];
  }
  return inUrl ? [valueStart, nextMatch(/[\s&"'<>\\#)|]/g, text, valueStart)] : whole();
}

export const namedFields: Finder = function* (text) {
  // Logs repeat the same few names.
  const judged = new Map<string, Secrecy | undefined>();
  const judge = (name: string): Secrecy | undefined => {
    if (!judged.has(name)) judged.set(name, secrecyOf(name));
    return judged.get(name);
  };
  for (let match = matchAt(FIELD, text, 0), from = 0; match; match = matchAt(FIELD, text, from)) {
    const joint = match[1] ?? "";
    const afterJoint = match.index + match[0].length;
    const valueStart = afterJoint + (matchAt(WRAPPER, text, afterJoint)?.[0].length ?? 0);
    const before = matchAt(NAME_BEFORE, text, match.index)?.[1] ?? "";
    const follows = text[match.index - before.length - 1];
    // The `n` of an escaped line break, or the digits of a percent escape, are no part of the name.
    const skipped =
      follows === "\\" && /^[nrt]/.test(before) ? 1 : follows === "%" && /^[23][\dA-F]/.test(before) ? 2 : 0;
    const start = match.index - before.length + (follows === "\\" && before.startsWith("u0026") ? 5 : skipped);
    const [, qualifier, checksum] = matchAt(QUALIFIER, text, start) ?? [];
    const span = secretIn(
      text,
      { name: (qualifier ?? checksum ?? "") + text.slice(start, afterJoint - joint.length), start, joint, valueStart },
      judge,
    );
    from = Math.max(valueStart, span?.[1] ?? 0);
    if (span) yield span;
  }
};

const PAIR =
  /name\\{0,3}"?: ?\\{0,3}["']?([\w.-]{1,80})\\{0,3}["']?,?(?:\s|\\n){1,80}?\\{0,3}"?value\\{0,3}"?: ?|"name\\{0,3}":\\{0,3}"([\w.-]{1,80})\\{0,3}",\\{0,3}"value\\{0,3}":|(?:key|name)="([\w.:-]{1,80})" value=/gi;

/** `name: DB_PASSWORD`, then `value: …`, as Kubernetes and ECS list an environment. */
export const nameValuePairs: Finder = function* (text) {
  for (const match of text.matchAll(PAIR)) {
    const name = match[1] ?? match[2] ?? match[3] ?? "";
    const secrecy = /^(?:authorization|cookie)$/i.test(name) ? "token" : secrecyOf(name);
    const from = match.index + match[0].length;
    const { span, quoted } = valueAt(text, from, GLANCE);
    const value = text.slice(...span);
    if (!secrecy || isPlaceholder(value) || (secrecy === "maybe" && !looksRandom(value))) continue;
    yield quoted
      ? valueAt(text, from).span
      : [from, from + nextMatch(END_OF_YAML_VALUE, text.slice(from, from + 4096), 0)];
  }
};
