import { z } from "zod";
import { Instant } from "./basics.ts";
import type { Findings } from "./diagnosis/findings.ts";
import type { Signal, ToolResult } from "./diagnosis/result.ts";

export const Change = z.object({
  timestamp: Instant,
  kind: z.enum(["deploy", "flag", "config", "commit"]),
  service: z.string().optional(),
  ref: z.string(),
  /** What it replaced, and so what a rollback returns to. */
  previousRef: z.string().optional(),
  environment: z.string().optional(),
  description: z.string(),
  url: z.string().optional(),
  diff: z.string().optional(),
});
export type Change = z.infer<typeof Change>;

/** Times in rows are epoch milliseconds. */
export interface MetricRow {
  time: number;
  service: string;
  metric: string;
  value: number;
}

export interface LogRow {
  time: number;
  service: string;
  level: string;
  message: string;
  traceId?: string;
}

export interface Span {
  traceId: string;
  spanId: string;
  parentId?: string;
  service: string;
  name: string;
  start: number;
  durationMs: number;
  error?: boolean;
}

/** The telemetry around an incident, with a healthy stretch before it: recorded, or collected live. */
export interface Snapshot {
  alert: { title: string; service?: string; metric?: string; firedAt: string };
  metrics: MetricRow[];
  logs: LogRow[];
  traces: Span[];
  topology: { caller: string; callee: string }[];
  changes: Change[];
  /** Which providers each kind of signal came from, joined with `+`. */
  providers: Partial<Record<Signal, string>>;
  /** Providers that failed or hung, each as a sentence. */
  degraded: string[];
}

export interface TriageReport {
  /** Each analysis as a result to store. The findings quote these. */
  results: ToolResult[];
  findings: Findings;
  /** Services, likeliest first. */
  suspects: string[];
}
