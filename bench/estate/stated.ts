// The figures of a postmortem, read from its text as a person would.
import { DAY, MINUTE } from "../../src/lib/time.ts";

/** Times are epoch milliseconds. Shares are from 0 to 1, and latencies in milliseconds. */
export interface Stated {
  start?: number;
  end?: number;
  openedAt?: number;
  timeToDetect?: number;
  changedAt?: number;
  /** `slowerThan` is left out where the bad requests are those that failed. */
  count?: { service: string; bad?: number; all?: number; slowerThan?: number };
  level?: { service: string; of: "error ratio" | "p95 latency"; peak: number; usual: number };
}

const UNITS: Record<string, number> = { "%": 0.01, ms: 1, s: 1000, min: MINUTE };

/** A latency whose unit the metric does not name is in seconds on this estate. */
function amount(text: string | undefined, plainUnit = 1): number | undefined {
  const [, digits, unit] = /^([\d,.]+) ?(%|ms|s|min)?$/.exec(text ?? "") ?? [];
  return digits ? Number(digits.replaceAll(",", "")) * (unit ? (UNITS[unit] ?? 1) : plainUnit) : undefined;
}

const instant = (text: string | undefined): number | undefined => (text ? Date.parse(`${text}Z`) : undefined);

function countIn(postmortem: string): Stated["count"] {
  const line = /\*\*What broke:.*/.exec(postmortem)?.[0] ?? "";
  const counted =
    /bout (?<bad>[\d,]+)(?: of (?<all>[\d,]+))? requests to (?<service>[\w-]+)(?: took over (?<limit>[\d.]+ m?s))?/;
  const served = /(?<service>[\w-]+) was slow while it served about (?<all>[\d,]+)/;
  const { service, bad, all, limit } = (counted.exec(line) ?? served.exec(line))?.groups ?? {};
  const ofAll = line.includes("nearly all of them") ? bad : all;
  return service ? { service, bad: amount(bad), all: amount(ofAll), slowerThan: amount(limit) } : undefined;
}

function levelIn(postmortem: string): Stated["level"] {
  const [, of, service, peak, usual] =
    /Peak:\S* The (error ratio|p95 latency) of (\S+) reached (.+?) at .* a usual (.+?)\.\[/.exec(postmortem) ?? [];
  if (!service || (of !== "error ratio" && of !== "p95 latency")) return undefined;
  return { service, of, peak: amount(peak, 1000) ?? Number.NaN, usual: amount(usual, 1000) ?? Number.NaN };
}

export function statedIn(postmortem: string): Stated {
  const found = (pattern: RegExp): string | undefined => pattern.exec(postmortem)?.[1];
  const [, day, from, to] = /Length:\S* From (\S+) ([\d:]{8})(?: to ([\d:]{8}))?/.exec(postmortem) ?? [];
  const [start, end] = [instant(from && `${day} ${from}`), instant(to && `${day} ${to}`)];
  return {
    start,
    // The end has no date of its own.
    end: start && end && end < start ? end + DAY : end,
    openedAt: instant(found(/^\| Opened \| (.+) UTC/m)),
    timeToDetect: amount(found(/^\| Time to detect \| (\d+ \w+) \|/m)),
    changedAt: instant(found(/^\| ([\d :-]+) \| .* went out \|/m)),
    count: countIn(postmortem),
    level: levelIn(postmortem),
  };
}
