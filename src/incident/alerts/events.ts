import { z } from "zod";
import { event, Instant, Severity, type Summaries } from "../basics.ts";

export const Alert = z.object({
  source: z.string(),
  /** Names the problem within its source, for as long as it keeps recurring. */
  key: z.string(),
  title: z.string().min(1),
  severity: Severity,
  service: z.string().optional(),
  description: z.string().optional(),
  url: z.string().optional(),
  startedAt: Instant.optional(),
  labels: z.record(z.string(), z.string()),
});
export type Alert = z.infer<typeof Alert>;

export const alertEvents = [
  event("alert_fired", { alert: Alert }),
  event("alert_resolved", { source: z.string(), key: z.string(), title: z.string() }),
] as const;

export const alertSummaries: Summaries<typeof alertEvents> = {
  alert_fired: ({ alert }) => `Alert from ${alert.source}: ${alert.title}`,
  alert_resolved: ({ title }) => `The alert stopped firing, which is a hint and not proof: ${title}`,
};
