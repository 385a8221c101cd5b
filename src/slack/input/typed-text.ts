import { MINUTE, parseDurationMs } from "../../lib/time.ts";

const ENTITIES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">" };

function unlink(_token: string, target: string, label: string | undefined): string {
  if (target.startsWith("@") || target.startsWith("#")) return label ? target[0] + label : target;
  if (target.startsWith("!")) return label ?? `@${target.slice(1)}`;
  if (!label) return target;
  // Slack turns a typed host name, address or phone number into a link, with what was typed as its label.
  if (target.startsWith("tel:") || target.replace(/^https?:\/\/|^mailto:/, "") === label) return label;
  return /\s/.test(label) ? `${label} (${target})` : target;
}

/** What the person wrote, without the markup and entities that Slack adds. */
export const decodeMarkup = (text: string): string =>
  text
    .replace(/<([@#!][^<>|\s]+|(?:[a-z][a-z\d+.-]{0,30}:\/\/|mailto:|tel:)[^<>|\s]+)(?:\|([^<>]*))?>/g, unlink)
    .replace(/&(?:amp|lt|gt);/g, (entity) => ENTITIES[entity] ?? entity);

/** Undoes what phones do to typed commands: curly quotes, and `--` turned into a long dash. */
export const normalizePunctuation = (text: string): string =>
  text
    .replace(/[‘’‚‛]/g, "'")
    .replace(/[“”„‟]/g, '"')
    .replace(/(^|\s)[—–](?=[a-z])/gi, "$1--")
    .replaceAll("\u00a0", " ");

/** Drops one pair of quotes or backticks around the whole text. */
export const unwrap = (text: string): string =>
  text
    .trim()
    .replace(/^(?:```([^`]*)```|`([^`]*)`|"([^"]*)"|'([^']*)')$/, "$1$2$3$4")
    .trim();

/** The id in the first mention of a person. Decoding keeps only the name, so this takes Slack's markup. */
export const mentionedUser = (markup: string): string | undefined => /<@([UW][A-Z0-9]+)[|>]/.exec(markup)?.[1];

/** Every person and user group that is mentioned. */
export const mentionedIds = (markup: string): string[] => [
  ...new Set(markup.match(/(?<=<@|<!subteam\^)[UWS][A-Z0-9]+(?=[|>])/g)),
];

export const mentionedChannel = (markup: string): string | undefined => /<#([CG][A-Z0-9]+)[|>]/.exec(markup)?.[1];

// The library skips what it does not know, so a typo would pass for a shorter time.
const DURATION = /^(?:\d{1,6}(?:\.\d{1,3})? ?(?:(?:s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?) ?|$))+$/;

/** Reads `45`, `30m`, `1.5 hours` or `1h30m`. A bare number is minutes. */
export function readMinutes(text: string): number | undefined {
  const wanted = text.toLowerCase().replace(/^for /, "");
  const ms = DURATION.test(wanted) ? parseDurationMs(wanted, "m") : undefined;
  return ms && ms / MINUTE;
}
