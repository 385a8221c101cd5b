// When a template's lines became more common or stopped: by the clock, or for each request.
import { maxBy } from "../../lib/collections.ts";
import { median } from "../../lib/statistics.ts";
import type { Period } from "../anomaly.ts";
import { CONVINCING, findRise, logLikelihoodTerm, MIN_LOG_LIKELIHOOD, type Rise, shareOf } from "../statistics.ts";
import type { Visit } from "./requests.ts";
import { linesIn, type Template } from "./templates.ts";

/** A rate must change by this factor to be more than a busy or a quiet spell. */
const SURGE = 3;

export interface Surge {
  onset: number;
  blur: number;
  evidence: number;
  before: number;
  after: number;
  /** The rate since, as a multiple of the rate before. */
  factor: number;
  /** It stopped well before the alert. */
  ended: boolean;
}

/** Whether each line was followed by a long pause before the alert, as when an earlier incident ended. */
function lulls(lines: Template["lines"], { start, end, firedAt }: Period): boolean[] {
  const pauses = lines.map(({ time }, index) => (lines[index + 1]?.time ?? end) - time);
  const long = Math.max(CONVINCING * (median(pauses.slice(0, -1)) || 0), (end - start) / 10);
  return lines.map(({ time }, index) => Math.min(pauses[index] ?? 0, firedAt - time) > long);
}

/** The moment from which the lines most clearly came faster. */
export function findSurge(lines: Template["lines"], period: Period, least = SURGE): Surge | undefined {
  const { start, end, firedAt } = period;
  const total = linesIn(lines);
  const rate = total / (end - start);
  const paused = lulls(lines, period);
  const resumed = paused.slice(0, -1).lastIndexOf(true) + 1;
  let seen = 0;
  const splits = lines.flatMap(({ time, count = 1 }, index) => {
    const [before, after] = [seen, total - seen];
    seen += count;
    // The last line is no proof that the period ends there, so a burst at the very end has a length.
    const [calm, since] = [time - start, Math.max(end - time, (end - start) / 100)];
    const factor = after / since / (before / calm);
    if (index < resumed || time > firedAt + calm / 10 || calm < since / 4 || !(factor >= least)) return [];
    const evidence = logLikelihoodTerm(before, rate * calm) + logLikelihoodTerm(after, rate * since);
    const ended = lines.length > 1 && paused.at(-1) === true;
    return [{ onset: time, blur: since / after, evidence, before, after, factor, ended }];
  });
  return maxBy(splits, ({ evidence }) => evidence);
}

/** The moment from which more of an operation's requests logged the template, or fewer. */
export function findChangePerRequest(
  traces: ReadonlySet<string | undefined>,
  visits: readonly Visit[],
  change: "more" | "fewer",
  firedAt: number,
): Rise | undefined {
  const trials = visits.map(({ time, traceId }) => ({ time, hit: traces.has(traceId) === (change === "more") }));
  const rise = findRise(trials, firedAt);
  return rise && rise.evidence >= MIN_LOG_LIKELIHOOD && shareOf(rise.after) >= SURGE * shareOf(rise.before)
    ? rise
    : undefined;
}
