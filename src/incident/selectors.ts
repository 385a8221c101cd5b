const STRING = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`/.source;
const MATCHERS = `\\{(?:${STRING}|[^}"'\`])*\\}`;
const LABEL_LIST = String.raw`\b(?:by|without|on|ignoring|group_left|group_right)\s*\([^)]*\)`;
// Whatever is not a selector is matched first, and so skipped: label lists, strings, comments, ranges, numbers and calls.
const TOKEN = new RegExp(
  String.raw`${LABEL_LIST}|${STRING}|#.*|\[[^\]]*\]|\d[\w.]*|\w+(?=\s*(?:\(|by\b|without\b))|([\p{L}_:][\p{L}\w:]*(?:\s*${MATCHERS})?|${MATCHERS})`,
  "giu",
);
const KEYWORDS = /^(?:and|or|unless|bool|offset|atan2|group_left|group_right|inf|nan)$/i;

/** The series selectors in a PromQL query. One with none is a constant. */
export const selectorsIn = (query: string): string[] => [
  ...new Set(
    [...query.matchAll(TOKEN)].flatMap(([, selector]) => (selector && !KEYWORDS.test(selector) ? selector : [])),
  ),
];
