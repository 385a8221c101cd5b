// Other lengths are dates with no separators, such as 20260105100000.
const EPOCH = /^\d{10}(?:\d{3}){0,3}(?:\.\d+)?$/;
const DAY = /(\d{4})[-/.]?(\d\d)[-/.]?(\d\d)/;
const TIME = /(\d\d):?(\d\d)(?::?(\d\d(?:[.,]\d+)?))?/;
// Go writes the zone's name after the offset, and may add more. So does Java.
const ZONE = /(?:Z|UTC|GMT)?(?:([+-]\d\d):?(\d\d)?(?:[ [].*)?)?/;
const YEAR_FIRST = new RegExp(`^${DAY.source}(?:,?[T ]?${TIME.source} ?${ZONE.source})?$`, "i");
// `Date.parse` makes a date of almost anything, so it gets only what names a month and a year.
const NAMED_MONTH = /\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b.*\b\d{4}\b/i;
const HAS_ZONE = /\b(?:UTC?|GMT)\b|:\d\d.*(?:Z\b|[+-]\d\d)/i;

/** Hours east of UTC. IST is left out, as India, Ireland and Israel all use it. */
const ZONE_NAMES = Object.entries({
  "-10": "HST",
  "-09": "AKST",
  "-08": "PST AKDT",
  "-07": "MST PDT",
  "-06": "CST MDT",
  "-05": "EST CDT",
  "-04": "EDT",
  "-03": "BRT",
  "+00": "WET",
  "+01": "CET WEST BST",
  "+02": "EET CEST SAST",
  "+03": "EEST MSK",
  "+08": "SGT HKT AWST",
  "+09": "JST KST",
  "+10": "AEST",
  "+11": "AEDT",
  "+12": "NZST",
  "+13": "NZDT",
});

function asOffset(name: string): string {
  const [hours] = ZONE_NAMES.find(([, names]) => names.split(" ").includes(name.toUpperCase())) ?? [];
  return hours ? `${hours}00` : name;
}

/** With dots the day comes first. Otherwise only one order may make a date. */
function asYearFirst(whole: string, first: string, mark: string, second: string, year: string): string {
  if (mark === "." || Number(first) > 12 || first === second) return `${year}-${second}-${first}`;
  return Number(second) > 12 ? `${year}-${first}-${second}` : whole;
}

const on24HourClock = (_whole: string, hour: string, rest: string, half: string): string =>
  `${(Number(hour) % 12) + (half.toLowerCase() === "p" ? 12 : 0)}${rest}`;

/** Leaves two forms to read: the year first, or a named month. */
const tidy = (spelling: string): string =>
  spelling
    .replace(/(?<=\d)(?:st|nd|rd|th)\b| at\b/gi, "")
    .replace(/(?<=\/\d{4}):/, " ")
    .replace(/^(\d\d?)([-/.])(\d\d?)\2(\d{4})\b/, asYearFirst)
    .replace(/(\d\d?)(:[\d:.]+) ?([ap])m\b/i, on24HourClock)
    .replace(/(?<!\d|:\d\d[.,])\d(?!\d)/g, "0$&")
    .replace(/(?<=:\d\d.*[+-]\d\d:?\d\d) [a-z]+\b/i, "")
    .replace(/(?<=\d )[a-z]{3,4}\b/gi, asOffset);

/** Seconds, milliseconds, microseconds or nanoseconds: only one of them gives a date of this age. */
function fromEpoch(count: number): number {
  let seconds = count;
  while (seconds >= 1e11) seconds /= 1000;
  return Math.round(seconds * 1000);
}

function fromCalendar(spelling: string): number {
  const [, year, month, day, hour = "00", minute = "00", second = "00", offsetHours = "+00", offsetMinutes = "00"] =
    YEAR_FIRST.exec(spelling) ?? [];
  if (year) {
    const time = `${hour}:${minute}:${second.replace(",", ".")}`;
    return Date.parse(`${year}-${month}-${day}T${time}${offsetHours}:${offsetMinutes}`);
  }
  if (!NAMED_MONTH.test(spelling)) return Number.NaN;
  return Date.parse(HAS_ZONE.test(spelling) ? spelling : `${spelling} UTC`);
}

/** A time with no zone is UTC. A placeholder such as year 1, or a date that reads two ways such as 01/02, is none. */
export function readInstant(spelling: string): string | undefined {
  const ms = EPOCH.test(spelling) ? fromEpoch(Number(spelling)) : fromCalendar(tidy(spelling.slice(0, 100)));
  return ms > 0 && ms < Date.UTC(3000) ? new Date(ms).toISOString() : undefined;
}
