import { DateTime, FixedOffsetZone, Info, type Zone } from "luxon";
import parseDuration from "parse-duration";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const after = (time: Date | string, ms: number): Date => new Date(new Date(time).getTime() + ms);

export const iso = (time: number): string => new Date(time).toISOString();

export const utcDay = (moment: Date): string => moment.toISOString().slice(0, 10);

/** Reads a length such as `1h30m` or `2 days`. A number at its end, with no unit, is in `bareUnit` if that is given. */
export const parseDurationMs = (text: string, bareUnit = ""): number | undefined =>
  parseDuration(text.replace(/\d ?$/, `$&${bareUnit}`)) ?? undefined;

export interface TimeHints {
  /** For a time that names no zone: an IANA name or `UTC+2`. By default UTC, never this machine's zone. */
  zone?: string;
  /** Settles a date that reads two ways (01/02/2026) or has no year (Jan 5): the reading within a week of it. */
  near?: number;
}

// Other lengths are dates with no separators, such as 20260105100000.
const EPOCH = /^\d{10}(?:\d{3}){0,3}(?:\.\d+)?$/;
const COMPACT = /^(\d{8})T?(\d\d)(\d\d)(\d\d)?/;
const CLOCK = /^(.*?\D)(\d\d?):(\d\d)(?::([0-5]\d|60)(?:[.,](\d+))?)?(?![\d:])(.*)$/;
const AFTER_CLOCK = /^(?:([ap])m\b)? ?(.*?)(?:(?:^| )(\d{4}))?$/i;
// Go, Java and JavaScript write the zone's name after the offset.
const OFFSET = /^(?:UTC|GMT)?([+-](?:0?\d|1[0-4]))(?::?([0-5]\d))?(?:[ [].*)?$/i;
const FILLER = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th|t)\b|\bat\b/gi;

const DATE_FORMATS = ["yyyy M d", "yyyyMMdd", "d MMM yyyy", "d MMMM yyyy", "MMM d yyyy", "MMMM d yyyy"];
const YEAR_LAST = ["d M yyyy", "d M yy", "M d yyyy", "M d yy"];

/** Hours east of UTC. IST is left out, as India, Ireland and Israel all use it. */
// biome-ignore format: a table
const ZONE_NAMES: Record<string, number> = {
  HST: -10, AKST: -9, AKDT: -8, PST: -8, PDT: -7, MST: -7, MDT: -6, CST: -6, CDT: -5, EST: -5, EDT: -4, BRT: -3,
  Z: 0, UT: 0, UTC: 0, GMT: 0, WET: 0, WEST: 1, BST: 1, CET: 1, CEST: 2, EET: 2, SAST: 2, EEST: 3, MSK: 3,
  SGT: 8, HKT: 8, AWST: 8, JST: 9, KST: 9, AEST: 10, AEDT: 11, NZST: 12, NZDT: 13,
};

export const isTimeZone = (name: string): boolean => Info.normalizeZone(name).isValid;

function zoneNamed(name: string): Zone | string | undefined {
  const [, hours, minutes = "00"] = OFFSET.exec(name) ?? [];
  if (hours) return `UTC${hours}:${minutes}`;
  const known = ZONE_NAMES[name.toUpperCase()];
  if (known !== undefined) return FixedOffsetZone.instance(known * 60);
  return name.includes("/") ? name : undefined;
}

/** Remembers recent answers. Luxon takes tens of microseconds, and the lines of a log share their dates and minutes. */
function memo<T>(): (key: string, compute: () => T) => T {
  const answers = new Map<string, T>();
  return (key, compute) => {
    if (answers.size > 10_000) answers.clear();
    if (!answers.has(key)) answers.set(key, compute());
    return answers.get(key) as T;
  };
}
const [dates, minutes] = [memo<DateTime | undefined>(), memo<number>()];

function readDate(text: string, near?: number): DateTime | undefined {
  const words = text
    .replace(FILLER, " ")
    .replace(/[-/.,:_\s]+/g, " ")
    .trim();
  const read = (spelling: string, formats: string[]): DateTime[] =>
    formats
      .map((format) => DateTime.fromFormat(spelling, format, { zone: "utc", locale: "en-US" }))
      .filter((date) => date.isValid);
  const readings = read(words, [...DATE_FORMATS, ...YEAR_LAST]);
  const [first] = readings;
  if (first && readings.every((date) => date.equals(first))) return first;
  // With dots, the day comes first.
  if (near === undefined) return text.includes(".") ? first : undefined;
  const year = new Date(near).getUTCFullYear();
  const yearless = [year - 1, year, year + 1].flatMap((guess) => read(`${words} ${guess}`, ["MMM d yyyy"]));
  return [...readings, ...yearless].find((date) => Math.abs(date.toMillis() - near) <= 7 * DAY);
}

function readMinute(before: string, hour: number, minute: number, rest: string, { zone, near }: TimeHints): number {
  const [, half, zoneName, year = ""] = AFTER_CLOCK.exec(rest.trim()) ?? [];
  const date = dates(`${before} ${year}|${near}`, () => readDate(`${before} ${year}`, near));
  const inZone = zoneName ? zoneNamed(zoneName) : (zone ?? "utc");
  if (!date || !inZone || hour > (half ? 12 : 23)) return Number.NaN;
  const hours = half ? (hour % 12) + (half.toLowerCase() === "p" ? 12 : 0) : hour;
  return DateTime.fromObject({ ...date.toObject(), hour: hours, minute }, { zone: inZone, locale: "en-US" }).toMillis();
}

function fromCalendar(text: string, hints: TimeHints): number {
  const spelled = text.includes(":") && !COMPACT.test(text) ? text : withClock(text);
  const [, before, hour, minute, seconds = 0, fraction = "", rest = ""] = CLOCK.exec(spelled) ?? [];
  if (!before) return Number.NaN;
  const key = `${before}${hour}:${minute}${rest}|${hints.zone}|${hints.near}`;
  const start = minutes(key, () => readMinute(before, Number(hour), Number(minute), rest, hints));
  return start + Number(seconds) * 1000 + Number(fraction.padEnd(3, "0").slice(0, 3));
}

const withClock = (text: string): string =>
  COMPACT.test(text)
    ? text.replace(COMPACT, (_, day, hour, minute, second = "00") => `${day} ${hour}:${minute}:${second}`)
    : `${text} 00:00`;

/** Seconds, milliseconds, microseconds or nanoseconds: only one of them gives a date of this age. */
function fromEpoch(count: number): number {
  if (count < 1e11) return Math.round(count * 1000);
  return Math.round(count / (count < 1e14 ? 1 : count < 1e17 ? 1e3 : 1e6));
}

/**
 * Epoch milliseconds, from a time as programs and spreadsheets write it: ISO 8601, SQL, RFC 2822, a named month or an
 * epoch count. An impossible date, an ambiguous one and a placeholder such as year 1 are all undefined.
 */
export function parseTime(value: string | number, hints: TimeHints = {}): number | undefined {
  const text = typeof value === "string" ? value.trim().slice(0, 100) : undefined;
  const ms = text === undefined || EPOCH.test(text) ? fromEpoch(Number(value)) : fromCalendar(text, hints);
  return ms > 0 && ms < Date.UTC(3000) ? ms : undefined;
}
