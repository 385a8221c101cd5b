import { z } from "zod";
import { event, Person, Severity, Status, type Summaries } from "../basics.ts";

export const Opening = z.object({
  title: z.string().min(1),
  severity: Severity,
  service: z.string().optional(),
  private: z.boolean(),
});
export type Opening = z.infer<typeof Opening>;

export const lifecycleEvents = [
  event("incident_opened", Opening.shape),
  event("channel_opened", { channelId: z.string(), channelName: z.string() }),
  event("lead_assigned", { lead: Person }),
  event("status_changed", {
    from: Status,
    to: Status,
    reason: z.string().optional(),
    /** `SKIP_METRIC_VERIFY: <reason>`, when a person resolved the incident without proof. */
    override: z.string().optional(),
  }),
  event("close_requested", { overrideReason: z.string().optional(), byApprover: z.boolean() }),
  event("close_declined", { reason: z.string() }),
  event("notice", { text: z.string() }),
] as const;

export const lifecycleSummaries: Summaries<typeof lifecycleEvents> = {
  incident_opened: ({ severity, title }) => `Opened as ${severity}: ${title}`,
  channel_opened: ({ channelName }) => `Opened the channel #${channelName}`,
  lead_assigned: ({ lead }) => `${lead.name} is the lead`,
  status_changed: ({ from, to, reason, override }) => {
    if (override) return `Resolved without proof of recovery. ${override}`;
    return `${from === "resolved" ? "Reopened" : `Now ${to}`}${reason ? `: ${reason}` : ""}`;
  },
  close_requested: ({ overrideReason }) =>
    overrideReason === undefined
      ? "Asked to close; the metric is being checked once more"
      : `Asked to close without proof, once the running command ends: ${overrideReason}`,
  close_declined: ({ reason }) => `Not closed: ${reason}`,
  notice: ({ text }) => text,
};
