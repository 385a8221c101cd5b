// Where a value ends, and what it looks like.
import { matchAt, nextMatch, type Span } from "./spans.ts";

const REFERENCE = new RegExp(
  [
    /^\$(?:[{(]|\d$|env:|[A-Z_][A-Z\d_]*(?![a-zA-Z\d_!#%^*$])|[a-z_]+$)/,
    /^(?:\{\{|#\{|%\(|%[a-z]$|%\w+%$|`|<[\w -]+>?$|\{\w+\}?$|(?:process\.env|os\.environ|os\.getenv)\b)/,
  ]
    .map(({ source }) => source)
    .join("|"),
);
const BLANK = /^(?:[*x•.…_?-]*|null|nil|none|true|false|undefined|\[?(?:redacted|filtered|hidden|masked)\]?)$/i;

/** A variable, a template, a mask or nothing: it stands where a secret would, and gives none away. */
export const isPlaceholder = (value: string): boolean => BLANK.test(value) || REFERENCE.test(value);

/** A word as it stands in a sentence. */
export const isWord = (value: string): boolean => /^\(?(?:[A-Z]?[a-z']+(?:-[a-z]+)*|[A-Z]+)[.,:;!?)]*$/.test(value);

const IDENTIFIER = /^(?:[a-z\d]{1,12}(?:[-_./:]+[a-z\d]{1,15})+|[A-Z\d]{1,12}(?:_[A-Z\d]{1,15})+|[\d.:TZ+-]+)$/;

const WORDS_AND_NUMBERS = /[A-Z]?[a-z]{3,}|[Vv]?\d+(?![a-z\d])|[-_./:]/g;

/** Made by a generator, where a name, a path, a time or a UUID is made of short parts. */
export function looksRandom(value: string, minLength = 16): boolean {
  if (value.length < minLength || IDENTIFIER.test(value) || /^[/~.]|:\/\/|^arn:|\s/.test(value)) return false;
  // A short value is judged as a password would be, and `hunter2` is one.
  if (minLength >= 8 && value.replace(WORDS_AND_NUMBERS, "") === "") return false;
  const caseChanges = value.match(/[a-z][A-Z]|[A-Z]{2}[a-z]/g)?.length ?? 0;
  return (/\d/.test(value) && /[a-z]/i.test(value)) || caseChanges * 6 > value.length;
}

const CODE =
  /^(?:(?:await|new|yield|typeof) |[a-z_][\w.?]{0,80}[([](?:["')]|\\"|[a-z_][\w.]{0,40}[,)\]])|(?:[a-z_]\w{0,40}\??\.){1,5}\w{0,30}(?:password|secret|token|key|authorization)\b|(?:None|null|nil)[,):])/i;

/** Source code that fetches a secret: a call, or a field of that name. */
export const isCode = (text: string): boolean => CODE.test(text);

function backslashesBefore(text: string, index: number): number {
  let count = 0;
  while (text[index - count - 1] === "\\") count++;
  return count;
}

/** Inside JSON a quote is `\"`, and inside JSON in JSON `\\\"`. A string that is cut short ends with its line. */
function endOfQuoted(text: string, from: number, quote: string, escapes: number): number {
  const stop = quote === '"' ? /["\r\n]/g : /['\r\n]/g;
  for (let index = nextMatch(stop, text, from); text[index] === quote; index = nextMatch(stop, text, from)) {
    const slashes = backslashesBefore(text, index);
    const isDoubled = quote === "'" && text[index + 1] === "'";
    if (!isDoubled && (slashes + 1) % (2 * (escapes + 1)) !== 0) return index - (slashes >= escapes ? escapes : 0);
    from = index + (isDoubled ? 2 : 1);
  }
  return nextMatch(stop, text, from);
}

const OPENING_QUOTE = /(?:b(?=['"]))?(\\{0,15})(["'])/y;
const CLOSES_JSON_STRING = /\\*"(?:\s|$|[}\]]|[,:] ?\\*["{[])/y;
// Punctuation ends a bare value only where a new field follows, since passwords hold punctuation too.
const END_OF_BARE = /\s|(?<!\\)\\+["nrt]|"|'(?!\w)|<\/|[&;,](?=\s|$|\\?"|[\w.-]{1,40}=)/g;

export interface Value {
  span: Span;
  quoted: boolean;
}

/** The value that starts at `index`, without its quotes. With a limit, only that much of it is read. */
export function valueAt(text: string, index: number, limit?: number): Value {
  if (limit !== undefined) {
    const { span, quoted } = valueAt(text.slice(index, index + limit), 0);
    return { span: [index + span[0], index + span[1]], quoted };
  }
  const [opening, escapes = "", quote = ""] = matchAt(OPENING_QUOTE, text, index) ?? [];
  if (opening) {
    const start = index + opening.length;
    const end = matchAt(CLOSES_JSON_STRING, text, index) ? start : endOfQuoted(text, start, quote, escapes.length);
    return { span: [start, Math.max(start, end)], quoted: true };
  }
  let end = nextMatch(END_OF_BARE, text, index);
  const opensBracket = /[([{]/.test(text.slice(index, end));
  while (end > index && (opensBracket ? "." : ".)]}").includes(text.charAt(end - 1))) end--;
  return { span: [index, end], quoted: false };
}
