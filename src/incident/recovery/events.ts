import { z } from "zod";
import { event, type Summaries } from "../basics.ts";
import { describeGoal, FixedCriteria } from "./criteria.ts";
import { Verdict } from "./verdict.ts";

const HEADLINES: Record<Verdict["verdict"], string> = {
  recovered: "Recovery proven on the metric",
  failing: "The metric has not recovered",
  unverifiable: "Cannot verify recovery",
};

export const recoveryEvents = [
  event("recovery_watched", { criteria: FixedCriteria, afterActionId: z.string().optional() }),
  event("recovery_checked", { ...Verdict.shape, evidencePath: z.string(), chartPath: z.string().optional() }),
] as const;

export const recoverySummaries: Summaries<typeof recoveryEvents> = {
  recovery_watched: ({ criteria }) => `Watching for recovery: ${criteria.metricName} ${describeGoal(criteria)}`,
  recovery_checked: ({ verdict, reason }) => `${HEADLINES[verdict]}: ${reason}`,
};
