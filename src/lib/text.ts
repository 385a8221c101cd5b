/** At most `limit` UTF-16 units, never ending in half a character. */
export const startOf = (text: string, limit: number): string => text.slice(0, limit).replace(/[\ud800-\udbff]$/, "");

/** Like `startOf`, and an ellipsis marks the cut. */
export const truncate = (text: string, limit: number): string =>
  text.length <= limit ? text : `${startOf(text, limit - 1)}…`;

/** Like `truncate`, but between words where it can: that reads better, and half a secret could no longer be redacted. */
export function abridge(text: string, limit: number): string {
  const gap = text.length > limit ? text.slice(0, limit).search(/\s+\S*$/) : -1;
  return gap > 0 ? `${text.slice(0, gap)}…` : truncate(text, limit);
}

export const oneLine = (text: string): string => text.replace(/\s+/g, " ").trim();

/** Whether a reader would see nothing: `trim` leaves zero-width spaces and blank letters. */
export const isBlank = (text = ""): boolean => /^[\s\p{Cc}\p{Default_Ignorable_Code_Point}\u2800]*$/u.test(text);

/** In lower case, split at punctuation and at the humps of camelCase. */
export const wordsOf = (text: string): string[] =>
  text
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .match(/[\p{L}\d]+/gu) ?? [];

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const pluralize = (n: number, noun: string, plural = `${noun}s`): string => `${n} ${n === 1 ? noun : plural}`;

/** Four digits, or the whole number if that has more. */
export const formatNumber = (value: number): string =>
  String(Math.abs(value) >= 1000 ? Math.round(value) : Number(value.toPrecision(4)));

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 120) return `${seconds} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 120 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export { deburr, escapeRegExp } from "es-toolkit";

/** A long hash is given as git gives it. */
export const shortRef = (ref: string): string => (/^[\da-f]{20,}$/i.test(ref) ? ref.slice(0, 7) : ref);
