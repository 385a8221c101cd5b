// Writes an alert rule on the cause's own signal, and runs it over the incident and the week before.
import { pascalCase, range } from "es-toolkit";
import { stringify } from "yaml";
import type { Hypothesis } from "../../incident/diagnosis/result.ts";
import type { MetricSource } from "../../incident/ports.ts";
import type { Meaning, Snapshot } from "../../incident/snapshot.ts";
import { spoken } from "../../incident/units.ts";
import { sortBy } from "../../lib/collections.ts";
import { capitalised } from "../../lib/text.ts";
import { DAY, HOUR } from "../../lib/time.ts";
import type { ImpactFile } from "../record/format.ts";
import { signalName } from "../wording.ts";
import { type Degradation, degradationIn, isLowBad } from "./degradation.ts";
import { isNoise } from "./requests.ts";

const WEEK = 7 * DAY;
/** Prometheus gives at most 11,000 points to a query. */
const POINTS = { query: 10_000, all: 40_000 };
/** In seconds, as people write them in a rule. */
const INTERVALS = [1, 2, 3, 5, 10, 15, 20, 30, 60];
/** Of the way from the usual level to the one that was noticed. */
const THRESHOLDS = [0.75, 0.5, 0.25, 0.15];
/** How many more evaluations must agree, as `for` demands. */
const WAITS = [8, 4, 2, 1];
/** A rule that cries wolf more often than this in a week is no better than a late one. */
const MOST_FALSE_ALARMS = 2;

const TELLS_OF: Partial<Record<NonNullable<Hypothesis["kind"]>, Meaning[]>> = {
  down: ["liveness"],
  slow: ["latency"],
  traffic: ["traffic"],
  leak: ["saturation"],
  saturation: ["saturation"],
};

/** Of the blamed service, or of the calls to it. */
export function causeSignal(
  { metrics }: Snapshot,
  { service, kind }: Hypothesis,
  noticedAt: number,
): Degradation | undefined {
  const own = metrics.filter((one) => one.query && !one.instance && (one.peer ?? one.service) === service);
  const meanings = [...((kind && TELLS_OF[kind]) ?? []), "errors", "latency", "liveness"];
  return meanings
    .flatMap((wanted) => own.filter(({ meaning }) => meaning === wanted))
    .flatMap((series) => degradationIn(series, noticedAt) ?? [])
    .find((degradation) => !isNoise(degradation, metrics));
}

type Point = { time: number; value: number };

/** The times at which a rule would have begun to fire. A gap in the data starts its wait again, as in Prometheus. */
function firings(points: Point[], isBad: (value: number) => boolean, wait: number, stepMs: number): number[] {
  let run = 0;
  return points.flatMap(({ time, value }, index) => {
    const isNext = time - (points[index - 1]?.time ?? time) <= 1.5 * stepMs;
    run = isBad(value) ? (isNext ? run : 0) + 1 : 0;
    return run === wait + 1 ? time : [];
  });
}

/** `alertedAt` is the time to beat. `known` says whether a firing belongs to an earlier episode, and so is not false. */
export async function backtest(
  history: NonNullable<MetricSource["history"]>,
  { series, usual, level, start, stepMs: finest }: Degradation,
  { alertedAt, known }: { alertedAt: number; known(time: number): boolean },
  signal: AbortSignal,
): Promise<ImpactFile["backtest"]> {
  const { service, peer, metric, query = "" } = series;
  async function read(from: number, to: number, stepMs: number): Promise<Point[]> {
    const window = { start: new Date(from).toISOString(), end: new Date(to).toISOString() };
    const [found] = await history(query, window, stepMs / 1000, signal);
    return (found?.samples ?? []).map(({ timestamp, value }) => ({ time: Date.parse(timestamp), value }));
  }
  const [oldest] = await read(start - WEEK, start, HOUR);
  const from = Math.max(start - WEEK, (oldest?.time ?? start) - HOUR);
  const least = Math.ceil(Math.max(finest, (alertedAt - from) / POINTS.all) / 1000);
  const stepMs = 1000 * (INTERVALS.find((seconds) => seconds >= least) ?? least);
  const points: Point[] = [];
  for (const begin of range(Math.floor(from), alertedAt, stepMs * POINTS.query)) {
    points.push(...(await read(begin, Math.min(alertedAt, begin + stepMs * (POINTS.query - 1)), stepMs)));
  }

  const operator = isLowBad(series) ? "<" : ">";
  const trials = THRESHOLDS.flatMap((share) =>
    WAITS.flatMap((wait) => {
      const threshold = Number((usual + share * (level - usual)).toPrecision(2));
      const times = firings(
        points,
        (value) => (operator === "<" ? value < threshold : value > threshold),
        wait,
        stepMs,
      );
      const firedAt = times.find((time) => time >= start);
      const falseAlarms = times.filter((time) => time < start && !known(time)).length;
      return firedAt && firedAt + stepMs <= alertedAt && falseAlarms <= MOST_FALSE_ALARMS
        ? { threshold, wait, firedAt, falseAlarms }
        : [];
    }),
  );
  const [best] = sortBy(trials, ["falseAlarms", "firedAt"]);
  const name = signalName(series);
  const tested = { signal: name, historyMs: Math.max(0, start - (points[0]?.time ?? start)) };
  if (!best) return tested;

  const alert = pascalCase(`${service} ${metric} ${peer ?? ""} ${operator === "<" ? "low" : "high"}`).replace(
    /\W/g,
    "",
  );
  // Prometheus reads an annotation as a template.
  const summary =
    `${capitalised(name)} is ${operator === "<" ? "below" : "above"} ${spoken(best.threshold, series)}`.replace(
      /[{}]/g,
      "",
    );
  const rule = {
    alert,
    // A comparison binds more tightly than these.
    expr: `${/\b(?:or|and|unless)\b/.test(query) ? `(${query})` : query} ${operator} ${best.threshold}`,
    for: `${(best.wait * stepMs) / 1000}s`,
    labels: { service: service.replace(/[{}]/g, "") },
    annotations: { summary },
  };
  const yaml = stringify({ groups: [{ name: alert, interval: `${stepMs / 1000}s`, rules: [rule] }] }, { lineWidth: 0 });
  return { ...tested, rule: { name: alert, yaml, earlierMs: alertedAt - best.firedAt, falseAlarms: best.falseAlarms } };
}
