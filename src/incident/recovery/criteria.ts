import { z } from "zod";
import { formatDuration, formatNumber } from "../../lib/text.ts";
import { MINUTE } from "../../lib/time.ts";

export const Comparison = z
  .enum(["lt", "lte", "gt", "gte"])
  .describe("How a healthy value compares with the threshold");
export type Comparison = z.infer<typeof Comparison>;

export const Criteria = z.object({
  metricName: z.string().min(1).describe("A query in the provider's language, such as PromQL"),
  threshold: z.number().describe("A value of the metric, or a percentage of its baseline"),
  comparison: Comparison,
  windowMinutes: z.number().positive().max(1440).describe("How long the metric must stay healthy"),
  provider: z.string().min(1).describe("The name of a metrics provider"),
  baselineComparison: z
    .enum(["absolute", "percent-of-baseline"])
    .optional()
    .describe("With percent-of-baseline, 120 means 120% of the metric's median before the incident"),
  trafficQuery: z.string().min(1).optional().describe("The request rate. While it is zero, nothing is proven."),
});
export type Criteria = z.infer<typeof Criteria>;

const Watched = z.object({
  expression: z.string(),
  /** Of the series that fired, less those that a remedy may change. */
  labels: z.record(z.string(), z.string()),
});

export const AlertRule = Watched.extend({
  name: z.string(),
  /** The same, with its recording rules written out. */
  expanded: Watched.optional(),
  /** Each query has a result only while the rule could not see the trouble, for that reason. */
  blindSpots: z.array(z.object({ query: z.string(), reason: z.string() })).optional(),
  /** How long it stays true after the trouble ends, because it looks back that far. */
  lagSeconds: z.number().optional(),
  /** Its `for`: how long it must be true before it fires. */
  forSeconds: z.number().optional(),
});
export type AlertRule = z.infer<typeof AlertRule>;

/** Criteria from the config, a person or the model; or an alert's own rule, which must be false. */
export const Goal = Criteria.extend({ rule: AlertRule.optional() });
export type Goal = z.infer<typeof Goal>;

/** A goal with what was measured when it was frozen. */
export const FixedCriteria = Goal.extend({
  /** They were seen failing in this episode. Criteria that never failed prove nothing. */
  hasFailed: z.boolean().optional(),
  baseline: z.number().optional(),
  usualTraffic: z.number().optional(),
  scrapeSeconds: z.number().optional(),
  /** They were met before anything was done, so meeting them afterwards says little. */
  alreadyHold: z.boolean().optional(),
  /** Why the metric could not be read, if it could not. */
  unreadable: z.string().optional(),
});
export type FixedCriteria = z.infer<typeof FixedCriteria>;

const COMPARISONS: Record<Comparison, { words: string; holds: (a: number, b: number) => boolean }> = {
  lt: { words: "below", holds: (value, limit) => value < limit },
  lte: { words: "at or below", holds: (value, limit) => value <= limit },
  gt: { words: "above", holds: (value, limit) => value > limit },
  gte: { words: "at or above", holds: (value, limit) => value >= limit },
};

export const meets = (comparison: Comparison, value: number, limit: number): boolean =>
  COMPARISONS[comparison].holds(value, limit);

export const describeLimit = (comparison: Comparison, limit: number): string =>
  `${COMPARISONS[comparison].words} ${formatNumber(limit)}`;

export const isRelative = (criteria: Criteria): boolean => criteria.baselineComparison === "percent-of-baseline";

/** The threshold in the metric's own unit. Undefined when it is a share of a baseline that is not known. */
export function limitOf(criteria: FixedCriteria): number | undefined {
  if (!isRelative(criteria)) return criteria.threshold;
  return criteria.baseline === undefined ? undefined : (criteria.baseline * criteria.threshold) / 100;
}

export const passes = (criteria: FixedCriteria, value: number): boolean =>
  meets(criteria.comparison, value, limitOf(criteria) ?? Number.NaN);

export const windowMs = ({ windowMinutes }: Criteria): number => Math.round(windowMinutes * MINUTE);

/** A rule that is more than one comparison with a number has no value to show, and is only true or false. */
export const isBareRule = ({ rule, metricName }: Goal): boolean => rule?.expression === metricName;

/** A window in which too little is scraped could never be proven. */
const LEAST_SCRAPES = 3;

export const withScrapeInterval = (criteria: FixedCriteria, scrapeSeconds: number | undefined): FixedCriteria => ({
  ...criteria,
  scrapeSeconds,
  windowMinutes: Math.max(criteria.windowMinutes, (LEAST_SCRAPES * (scrapeSeconds ?? 0)) / 60),
});

/** What must meet the goal, as people are told of it. */
export const subjectOf = ({ rule, metricName }: Goal): string => (rule ? `the rule of ${rule.name}` : metricName);

export function describeGoal(criteria: FixedCriteria): string {
  if (isBareRule(criteria)) return `false for ${formatDuration(windowMs(criteria))}`;
  const limit = limitOf(criteria);
  const share = isRelative(criteria) ? `% of baseline${limit === undefined ? "" : ` (${formatNumber(limit)})`}` : "";
  return `${describeLimit(criteria.comparison, criteria.threshold)}${share} for ${formatDuration(windowMs(criteria))}`;
}
