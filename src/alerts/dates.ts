const EPOCH = /^\d{9,}(?:\.\d+)?$/;
const DAY = /(\d{4})[-/]?(\d\d)[-/]?(\d\d)/;
const TIME = /(\d\d):?(\d\d)(?::?(\d\d(?:[.,]\d+)?))?/;
// Go writes the zone's name after the offset, and may add more.
const ZONE = /(?:([+-]\d\d):?(\d\d)?(?: .*)?|Z|UTC|GMT)?/;
const YEAR_FIRST = new RegExp(`^${DAY.source}(?:[T ]${TIME.source} ?${ZONE.source})?$`, "i");
// `Date.parse` makes a date of almost anything, so it gets only what names a month and a year.
const NAMED_MONTH = /\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b.*\b\d{4}\b/i;
const NAMED_ZONE = /\b(?:UTC?|GMT|[ECMP][SD]T)\b|[+-]\d\d:?\d\d$/i;

/** Seconds, milliseconds, microseconds or nanoseconds: only one of them gives a date of this age. */
function fromEpoch(count: number): number {
  let seconds = count;
  while (seconds >= 1e11) seconds /= 1000;
  return Math.round(seconds * 1000);
}

function millisecondsOf(spelling: string): number {
  if (EPOCH.test(spelling)) return fromEpoch(Number(spelling));
  const [, year, month, day, hour = "00", minute = "00", second = "00", offsetHours = "+00", offsetMinutes = "00"] =
    YEAR_FIRST.exec(spelling) ?? [];
  if (year) {
    const time = `${hour}:${minute}:${second.replace(",", ".")}`;
    return Date.parse(`${year}-${month}-${day}T${time}${offsetHours}:${offsetMinutes}`);
  }
  if (!NAMED_MONTH.test(spelling)) return Number.NaN;
  return Date.parse(NAMED_ZONE.test(spelling) ? spelling : `${spelling} UTC`);
}

/** A time with no zone is UTC. A placeholder such as year 1, or a date that reads two ways such as 01/02, is none. */
export function readInstant(spelling: string): string | undefined {
  const ms = millisecondsOf(spelling.slice(0, 100));
  return ms > 0 && ms < Date.UTC(3000) ? new Date(ms).toISOString() : undefined;
}
