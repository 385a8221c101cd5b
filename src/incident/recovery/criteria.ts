import { z } from "zod";
import { MINUTE } from "../basics.ts";
import { duration, figure } from "../text.ts";

export const Criteria = z.object({
  metricName: z.string().min(1).describe("A query in the provider's language, such as PromQL"),
  threshold: z.number(),
  comparison: z.enum(["lt", "lte", "gt", "gte"]).describe("How a healthy value compares with the threshold"),
  windowMinutes: z.number().positive().max(1440).describe("How long the metric must stay healthy"),
  provider: z.string().min(1),
});
export type Criteria = z.infer<typeof Criteria>;

const COMPARISONS: Record<Criteria["comparison"], { words: string; holds: (a: number, b: number) => boolean }> = {
  lt: { words: "below", holds: (value, threshold) => value < threshold },
  lte: { words: "at or below", holds: (value, threshold) => value <= threshold },
  gt: { words: "above", holds: (value, threshold) => value > threshold },
  gte: { words: "at or above", holds: (value, threshold) => value >= threshold },
};

export const passes = ({ comparison, threshold }: Criteria, value: number): boolean =>
  COMPARISONS[comparison].holds(value, threshold);

export const windowMs = ({ windowMinutes }: Criteria): number => Math.round(windowMinutes * MINUTE);

export const describeGoal = (criteria: Criteria): string =>
  `${COMPARISONS[criteria.comparison].words} ${figure(criteria.threshold)} for ${duration(windowMs(criteria))}`;
