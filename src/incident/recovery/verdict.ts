import { z } from "zod";
import type { TimeWindow } from "../basics.ts";
import { figure } from "../text.ts";
import { type Criteria, describeGoal, passes } from "./criteria.ts";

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
});
export type Verdict = z.infer<typeof Verdict>;

export const unverifiable = (reason: string): Verdict => ({ verdict: "unverifiable", reason });

/** No stretch of the window, its two ends included, may go without a sample for longer than this share of it. */
const LONGEST_GAP = 1 / 3;

function covers(samples: Sample[], { start, end }: TimeWindow): boolean {
  const times = [start, ...samples.map(({ timestamp }) => timestamp), end].map(Date.parse);
  const allowed = (Date.parse(end) - Date.parse(start)) * LONGEST_GAP;
  return times.every((time, index) => time - (times[index - 1] ?? time) <= allowed);
}

/** Rule 4: every series must cover the window and pass throughout. Missing data is not recovery. */
export function judgeRecovery(criteria: Criteria, series: Series[], window: TimeWindow): Verdict {
  const values = series.flatMap(({ samples }) => samples.map(({ value }) => value));
  const goal = describeGoal(criteria);
  const failing = values.findLast((value) => Number.isFinite(value) && !passes(criteria, value));
  if (failing !== undefined) {
    return { verdict: "failing", observedValue: failing, reason: `it read ${figure(failing)}, and must stay ${goal}` };
  }
  const last = values.at(-1);
  if (last === undefined) return unverifiable("the query returned no data");
  if (!values.every(Number.isFinite)) return unverifiable("the query returned values that are not numbers");
  if (!series.every(({ samples }) => covers(samples, window))) return unverifiable("the samples have gaps");
  return { verdict: "recovered", observedValue: last, reason: `it stayed ${goal}, ending at ${figure(last)}` };
}
