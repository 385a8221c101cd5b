// Whether a quote shows something that differs from healthy. Where there is a baseline, the baseline decides.

import { groupBy, maxBy, sumBy } from "../../lib/collections.ts";
import { median, medianAbsoluteDeviation, quantile } from "../../lib/statistics.ts";
import type { LogRow, Snapshot } from "../snapshot.ts";
import type { ToolResult } from "./result.ts";

/** One place where a quote stands in a result. */
export interface Passage {
  result: ToolResult;
  quote: string;
  /** The lines that hold the quote. */
  lines: string;
  /** The lines around them, up to a blank one. A series is printed as one paragraph, under its labels. */
  paragraph: string;
  /** Where its last line ends in the output. */
  end: number;
}

/** Undefined where there is no baseline to compare with. */
type Verdict = boolean | undefined;

/** How far a value must be from the usual one: in its own deviations, and as a share of it. */
const MOVED = { deviations: 6, share: 0.25 };
/** How much more often a line must be logged, or how much longer a span must take. */
const SURGE = 2;
/** How often an instance must log a new line that tells of no failure. Every deploy brings a few as it starts. */
const REPEATS = 5;

/** How long after the first failure an alert may fire. */
const ALERT_DELAY_MS = 10 * 60_000;

const TIMESTAMP = /\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:?\d\d)?/g;
const SAMPLE = new RegExp(String.raw`^(${TIMESTAMP.source}) (.*?) ?(-?\d[\d.]*(?:e[+-]?\d+)?)$`, "gm");

const FAILURE = new RegExp(
  [
    String.raw`err(?:or|no|image|\b)|fail|fatal|panic|critical|severe|warn|exception|traceback|crash|oom ?-?kill|killed|evict`,
    "back-?off|refused|reset by|denied|forbidden|reject|timed? ?out|deadline|deadlock|exhaust|exceed|expired",
    "throttl|too many|out of|no space|no such|not (?:ready|found|running)|notready|cannot|could not|unable|invalid",
    String.raw`un(?:available|healthy|reachable|schedulable)|insufficient|degraded|\bpending\b|\bdown\b|no endpoints`,
    String.raw`(?:status|code|http)\W{0,3}(?:[\d.]+ )?5(?:\d\d|xx|\.\.)|\b0/[1-9]`,
  ].join("|"),
  "i",
);
const NO_FAILURE = /\b(?:no|0|zero|without) \w+|\w+"?[:=] *"?(?:0|false|null|none)(?![\w./])/gi;

/** A setting such as `timeout=1s`, and a counter that stands at zero. */
const ONLY_NAMES_FAILURE = /(?:#failure|\w*(?:timeout|threshold|deadline)\w*)"?[:=] *"?\d+|\w+_\w+(?:\{.*\})? 0$/gim;
const RAW_COUNTER = /^(?!.*(?:rate|increase|delta)\().*_(?:total|count|sum|bucket)\b/s;

/** "0 errors" and `"failed": false` do not. "No space" and "no such host" do. */
const tellsOfFailure = (text: string): boolean =>
  /\bno (?:space|such|endpoints)/i.test(text) ||
  FAILURE.test(text.replace(ONLY_NAMES_FAILURE, " ").replace(NO_FAILURE, " "));

const isFarFrom = (usual: number, value: number): boolean => Math.abs(value - usual) > MOVED.share * Math.abs(usual);

interface Sample {
  time: number;
  series: string;
  value: number;
}

const samplesIn = (text: string): Sample[] =>
  [...text.matchAll(SAMPLE)].map(([, time = "", series = "", value]) => ({
    time: Date.parse(time),
    series,
    value: Number(value),
  }));

/** An onset may be known only from the alert, which is late. So just the first half of the time before it is trusted. */
const healthyUntil = (start: number, onset: number): number => (start + onset) / 2;

/** A counter is always above its past. It is news only if it climbs at another pace. */
function keepsItsPace(baseline: Sample[], sample: Sample): boolean {
  const [first = sample, last = sample] = [baseline[0], baseline.at(-1)];
  const pace = (from: Sample, to: Sample): number => (to.value - from.value) / (to.time - from.time);
  const [usual, now] = [pace(first, last), pace(last, sample)];
  return now <= SURGE * usual && now >= usual / SURGE;
}

function metricMoved({ result, lines, paragraph }: Passage, onset: number): Verdict {
  const all = samplesIn(paragraph);
  const quoted = samplesIn(lines);
  if (all.length === 0) return undefined;
  const series = all.filter(({ series }) => series === (quoted[0] ?? all[0])?.series);
  const shown = quoted.length > 0 ? quoted : series.slice(-1);
  const start = series[0]?.time ?? onset;
  const heading = `${result.query} ${paragraph.split("\n", 1)[0]}`;
  // A counter of failures often has no series until the first one.
  const askedFrom = Date.parse(result.window?.start ?? "");
  const isNew = askedFrom < onset && start > Math.max(healthyUntil(askedFrom, onset), onset - ALERT_DELAY_MS);
  if (isNew && FAILURE.test(heading)) return shown.some(({ value }) => value > 0);
  if (start >= onset) return undefined;
  const until = healthyUntil(start, onset);
  const baseline = series.filter(({ time }) => time <= until);
  const values = baseline.map(({ value }) => value);
  const [usual, spread] = [median(values), medianAbsoluteDeviation(values)];
  const isCounter = RAW_COUNTER.test(heading);
  return shown
    .filter((sample) => sample.time > until && !(isCounter && keepsItsPace(baseline, sample)))
    .some(({ value }) => isFarFrom(usual, value) && Math.abs(value - usual) > MOVED.deviations * spread);
}

/** A log line's fixed words, without its figures and ids. An HTTP status of failure is kept. */
export const shapeOf = (message: string): string =>
  (message.slice(0, 300).match(/[\p{L}\d][\p{L}\d-]*/gu) ?? [])
    .filter((word) => !/\d/.test(word) || /^(?:[45]0[0-4]|429)$/.test(word))
    .join(" ");

/** `leastWords`: how many fixed words a kind of line must have, for the passage to be taken for one of them. */
function logSurged({ lines }: Passage, { snapshot, logs, onset }: Baseline, leastWords = 1): Verdict {
  const start = snapshot.logs.reduce((least, { time }) => Math.min(least, time), onset);
  const end = snapshot.logs.reduce((most, { time }) => Math.max(most, time), onset);
  const shape = shapeOf(lines);
  const kinds = [...groupBy(logs, ({ message }) => shapeOf(message).slice(0, 120))];
  const [, rows] =
    maxBy(
      kinds.filter(([kind]) => kind && kind.split(" ").length >= leastWords && shape.includes(kind)),
      ([kind]) => kind.length,
    ) ?? [];
  const until = healthyUntil(start, onset);
  // A log of errors alone begins with the trouble.
  if (!rows || onset - start < ALERT_DELAY_MS || !logs.some(({ time }) => time <= until)) return undefined;
  const linesIn = (from: number, to: number): number =>
    sumBy(rows, ({ time, count = 1 }) => (time >= from && time <= to ? count : 0));
  const usualRate = linesIn(start, until) / (until - start);
  if (usualRate > 0) return end > onset && linesIn(onset, end) / (end - onset) > SURGE * usualRate;
  const instances = new Set(rows.map(({ instance }) => instance)).size;
  return tellsOfFailure(`${rows[0].level} ${lines}`) || linesIn(until, end) >= REPEATS * instances;
}

function spanSlowed({ lines }: Passage, { traces }: Snapshot, onset: number): boolean {
  const durationMs = Number(/(\d[\d.]*) ?ms\b/.exec(lines)?.[1]);
  const like = traces.filter(({ service, name }) => lines.includes(name) && lines.includes(service));
  const until = healthyUntil(
    like.reduce((least, { start }) => Math.min(least, start), onset),
    onset,
  );
  const baseline = like.filter(({ start }) => start < until).map((span) => span.durationMs);
  return baseline.length > 0 && durationMs > SURGE * quantile(baseline, 0.95);
}

/** Two readings of one thing, with a figure that is far apart between them. */
function contrasts(quote: string, healthy: string): boolean {
  const figuresIn = (text: string): number[] =>
    (text.replace(TIMESTAMP, "").match(/(?<![\w.-])\d+(?:\.\d+)?/g) ?? []).map(Number);
  const [now, before] = [figuresIn(quote), figuresIn(healthy)];
  return (
    shapeOf(quote.replace(/\d/g, "0")) === shapeOf(healthy.replace(/\d/g, "0")) &&
    now.length === before.length &&
    now.some((value, place) => isFarFrom(before[place] ?? value, value))
  );
}

export interface Baseline {
  snapshot: Snapshot;
  onset: number;
  /** The logs of the services that the passage tells of. */
  logs: readonly LogRow[];
  /** A stored reading of the same thing, which the investigator says is healthy. */
  healthy?: string;
}

export function differsFromHealthy(passage: Passage, baseline: Baseline): boolean {
  const { snapshot, onset, healthy } = baseline;
  const { result, quote, lines } = passage;
  const contrasted = healthy !== undefined && contrasts(quote, healthy);
  switch (result.signal) {
    case "metrics":
      return metricMoved(passage, onset) ?? contrasted;
    case "logs":
      return logSurged(passage, baseline) ?? (contrasted || tellsOfFailure(lines));
    case "traces":
      return contrasted || tellsOfFailure(lines) || spanSlowed(passage, snapshot, onset);
    default:
      // A command may print the very log that the snapshot holds.
      return logSurged(passage, baseline, 3) ?? (contrasted || tellsOfFailure(quote));
  }
}
