import { z } from "zod";
import { formatDuration, formatNumber } from "../../lib/text.ts";
import type { TimeWindow } from "../basics.ts";
import { endsWithItsSeries } from "./alert-rule.ts";
import { describeGoal, type FixedCriteria, isBareRule, limitOf, passes, windowMs } from "./criteria.ts";
import { countsFailures } from "./traffic.ts";

export interface Sample {
  timestamp: string;
  value: number;
}

export interface Series {
  labels: Record<string, string>;
  samples: Sample[];
}

export const Verdict = z.object({
  verdict: z.enum(["recovered", "failing", "unverifiable"]),
  reason: z.string(),
  observedValue: z.number().optional(),
  /** The criteria hold, but were never seen failing. */
  neverFailed: z.boolean().optional(),
});
export type Verdict = z.infer<typeof Verdict>;

export const unverifiable = (reason: string): Verdict => ({ verdict: "unverifiable", reason });

const NO_DATA = "the query returned no data";
const STALE = "the data is stale: its last scrape is too old";
const GAPS = "the samples have gaps";

/** No stretch of the window, its two ends included, may go without a sample for longer than this share of it. */
const LONGEST_GAP = 1 / 3;

function covers(samples: Sample[], { start, end }: TimeWindow): boolean {
  const times = [start, ...samples.map(({ timestamp }) => timestamp), end].map(Date.parse);
  const allowed = (Date.parse(end) - Date.parse(start)) * LONGEST_GAP;
  return times.every((time, index) => time - (times[index - 1] ?? time) <= allowed);
}

/** Traffic below this share of its usual level has fallen to nothing. */
const IDLE = 0.02;

/** All that was read about one window. */
export interface Readings {
  window: TimeWindow;
  series: Series[];
  /** From a source that repeats old values: when the metrics were last really sampled, as of some times in the window. */
  scrapes?: { asOf: string; times: string[] }[];
  traffic?: Series[];
  /** The same over the window alone. A rate over an hour hardly shows that requests have stopped. */
  recentTraffic?: Series[];
  /** For an alert's rule: what its expression returned, which it does only while it is true. */
  firing?: Series[];
  /** For a rule: the fresh series that it reads, counted. */
  presence?: Series[];
  /** Why the rule could not have seen the trouble in this window, if it could not. */
  blindSpot?: string;
}

export function samplesInWindow({ start, end }: TimeWindow, series: Series[]): Series[] {
  const time = ({ timestamp }: Sample): number => Date.parse(timestamp);
  const inside = (sample: Sample): boolean => time(sample) >= Date.parse(start) && time(sample) <= Date.parse(end);
  return series.map((one) => ({ ...one, samples: one.samples.filter(inside).sort((a, b) => time(a) - time(b)) }));
}

/** The sum of the series at each time. */
export function totals(series: Series[]): Sample[] {
  const sums = new Map<string, number>();
  for (const { timestamp, value } of series.flatMap(({ samples }) => samples)) {
    sums.set(timestamp, (sums.get(timestamp) ?? 0) + value);
  }
  return [...sums]
    .map(([timestamp, value]) => ({ timestamp, value }))
    .sort((a, b) => Date.parse(a.timestamp) - Date.parse(b.timestamp));
}

/** How long a sample may take from its scrape to a query. */
const IN_TRANSIT_SECONDS = 15;

function isStale(
  { scrapeSeconds = Number.POSITIVE_INFINITY }: FixedCriteria,
  { window, scrapes = [] }: Readings,
): boolean {
  const half = (Date.parse(window.end) - Date.parse(window.start)) / 2;
  const oldest = Math.min(half, (2 * scrapeSeconds + IN_TRANSIT_SECONDS) * 1000);
  return scrapes.some(({ asOf, times }) => times.some((time) => Date.parse(asOf) - Date.parse(time) > oldest));
}

function isIdle({ usualTraffic = 0 }: FixedCriteria, { window, traffic, recentTraffic }: Readings): boolean {
  if (!traffic) return false;
  const samples = totals(samplesInWindow(window, traffic));
  const flows = ({ value }: Sample): boolean => value > usualTraffic * IDLE;
  if (recentTraffic && !totals(recentTraffic).some(flows)) return true;
  return !covers(samples, window) || !samples.every(flows);
}

/** The samples that miss the goal, oldest first. */
export function failuresIn(criteria: FixedCriteria, { window, series, firing = [] }: Readings): Sample[] {
  const samples = samplesInWindow(window, criteria.rule ? firing : series).flatMap((one) => one.samples);
  const misses = ({ value }: Sample): boolean =>
    Number.isFinite(value) && limitOf(criteria) !== undefined && !passes(criteria, value);
  return (criteria.rule ? samples : samples.filter(misses)).sort((a, b) => a.timestamp.localeCompare(b.timestamp));
}

/** The first sample after the last failure, and no later than the start of the window that proved it. */
export function turnedHealthyAt(criteria: FixedCriteria, history: Readings, provenFrom: string): string | undefined {
  const failedAt = failuresIn(criteria, history).at(-1)?.timestamp;
  if (!failedAt) return undefined;
  const times = history.series.flatMap(({ samples }) => samples.map(({ timestamp }) => timestamp));
  return [...times.filter((time) => time > failedAt), provenFrom].sort()[0];
}

/** New pods have no series of failures until a request fails. Their traffic then shows that they are being measured. */
export const mayBeAbsent = (criteria: FixedCriteria): boolean =>
  criteria.trafficQuery !== undefined &&
  countsFailures(criteria.rule?.expanded?.expression ?? criteria.metricName) &&
  passes(criteria, 0);

/** Why the samples cannot show that all is well, if they cannot. */
function whatIsMissing(criteria: FixedCriteria, readings: Readings, series: Series[]): string | undefined {
  const { window, presence, blindSpot } = readings;
  const { rule } = criteria;
  const samples = series.flatMap((one) => one.samples);
  const isIdleNow = isIdle(criteria, readings) ? "traffic has fallen to nothing" : undefined;
  if (blindSpot) return blindSpot;
  if (mayBeAbsent(criteria) && readings.traffic) return isIdleNow;
  if (rule && endsWithItsSeries(rule)) return undefined;
  if (isBareRule(criteria)) return covers(totals(presence ?? []), window) ? isIdleNow : NO_DATA;
  if (presence && !covers(totals(presence), window)) return samples.length > 0 ? STALE : NO_DATA;

  const numbers = samples.filter(({ value }) => Number.isFinite(value));
  if (samples.length === 0) return NO_DATA;
  // The pods of a rule come and go, and some of its routes may be idle. Together they must cover the window.
  if (rule) return isIdleNow ?? (covers(totals([{ labels: {}, samples: numbers }]), window) ? undefined : GAPS);
  if (numbers.length < samples.length) return "the query returned values that are not numbers";
  return series.every((one) => covers(one.samples, window)) ? isIdleNow : GAPS;
}

/** Rule 4: the samples must be fresh, cover the window and pass throughout. Missing data is not recovery. */
export function judgeRecovery(criteria: FixedCriteria, readings: Readings): Verdict {
  const { rule } = criteria;
  const series = samplesInWindow(readings.window, readings.series);
  const goal = describeGoal(criteria);
  if (limitOf(criteria) === undefined) return unverifiable("there is no baseline from before the incident");
  if (isStale(criteria, readings)) return unverifiable(STALE);

  const failing = failuresIn(criteria, readings).at(-1)?.value;
  if (failing !== undefined) {
    const reading = `it read ${formatNumber(failing)}, and must stay ${goal}`;
    const reason = rule ? `the rule of ${rule.name} is true${isBareRule(criteria) ? "" : `: ${reading}`}` : reading;
    return { verdict: "failing", observedValue: Number.isFinite(failing) ? failing : undefined, reason };
  }
  const missing = whatIsMissing(criteria, readings, series);
  if (missing) return unverifiable(missing);

  const last = series.flatMap(({ samples }) => samples).findLast(({ value }) => Number.isFinite(value))?.value;
  const subject = rule ? `the rule of ${rule.name} stayed false` : `it stayed ${goal}`;
  const length = rule ? ` for ${formatDuration(windowMs(criteria))}` : "";
  const absent = mayBeAbsent(criteria) ? ", with requests and no failures" : "";
  const ending = last === undefined ? absent : `, ending at ${formatNumber(last)}`;
  return { verdict: "recovered", observedValue: last, reason: `${subject}${length}${ending}` };
}
