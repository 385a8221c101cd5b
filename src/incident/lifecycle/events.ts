import { z } from "zod";
import { pluralize } from "../../lib/text.ts";
import { Inverse } from "../actions/proposal.ts";
import { event, Instant, Person, Severity, Status, type Summaries } from "../basics.ts";
import { MergedEpisode } from "../episodes/schema.ts";

export const Opening = z.object({
  title: z.string().min(1),
  severity: Severity,
  service: z.string().optional(),
  private: z.boolean(),
  /** Gathers the alerts that came too fast for a channel each. */
  storm: z.boolean().optional(),
});
export type Opening = z.infer<typeof Opening>;

/** Another incident, as this one's channel links to it. */
const other = { incidentId: z.string(), title: z.string(), channelId: z.string().optional() };

const carried = { incidentId: z.string(), id: z.string(), at: Instant };

/** In the words of the exported changelog, where `pending` is an unknown outcome. */
const MergedChange = z.object({
  ...carried,
  type: z.enum(["risky-action", "rollback", "follow-up", "manual"]),
  description: z.string(),
  command: z.string().optional(),
  inverse: Inverse,
  status: z.enum(["executed", "failed", "pending"]),
  undo: z.enum(["rolled-back", "rolled-back-failed"]).optional(),
  approvedBy: z.array(z.string()).optional(),
  precondition: z.string().optional(),
  postconditionUnmet: z.string().optional(),
  metricStillFailing: z.boolean().optional(),
});
export type MergedChange = z.infer<typeof MergedChange>;

const MergedObservation = z.object({
  ...carried,
  text: z.string(),
  author: z.string(),
  confirmedBy: z.string().optional(),
  /** Made before any action was approved. */
  early: z.boolean(),
  deleted: z.boolean().optional(),
});

/** Copied from merged incidents. Of the copies of one item, the last stands. */
export const MergedData = z.object({
  changes: z.array(MergedChange).default([]),
  observations: z.array(MergedObservation).default([]),
});
export type MergedData = z.infer<typeof MergedData>;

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
  event("severity_changed", { from: Severity, to: Severity, reason: z.string().optional() }),
  event("update_posted", { text: z.string() }),
  event("update_due", { lead: Person }),
  event("invited", { people: z.array(z.object({ id: z.string() })) }),
  event("escalated", { step: z.int().positive(), people: z.array(z.object({ id: z.string() })) }),
  /** With no end, a snooze is called off. */
  event("snoozed", { endsAt: Instant.optional() }),
  event("merged_into", other),
  event("merged_from", { ...other, ...MergedData.shape, episodes: z.array(MergedEpisode).optional() }),
  event("merge_updated", MergedData.shape),
  event("channel_archived", {}),
  event("notice", { text: z.string() }),
] as const;

export const overrideReason = (override: string): string => override.replace(/^SKIP_METRIC_VERIFY: /, "");

export const lifecycleSummaries: Summaries<typeof lifecycleEvents> = {
  incident_opened: ({ severity, title }) => `Opened as ${severity}: ${title}`,
  channel_opened: ({ channelName }) => `Opened the channel #${channelName}`,
  lead_assigned: ({ lead }) => `${lead.name} is the lead`,
  status_changed: ({ from, to, reason, override }) => {
    if (override) return `Resolved without proof of recovery: ${overrideReason(override)}`;
    return `${from === "resolved" ? "Reopened" : `Now ${to}`}${reason ? `: ${reason}` : ""}`;
  },
  close_requested: ({ overrideReason }) =>
    overrideReason === undefined
      ? "Asked to close; the metric is being checked once more"
      : `Asked to close without proof, once the running command ends: ${overrideReason}`,
  close_declined: ({ reason }) => `Not closed: ${reason}`,
  severity_changed: ({ from, to, reason }) => `Severity changed from ${from} to ${to}${reason ? `: ${reason}` : ""}`,
  update_posted: ({ text }) => `Update: ${text}`,
  update_due: ({ lead }) => `Reminded ${lead.name} that an update is due`,
  invited: ({ people }) => `Invited ${pluralize(people.length, "person", "people")}, as the alert rules ask`,
  escalated: ({ people }) =>
    `Nobody has taken the lead, so ${pluralize(people.length, "person was", "people were")} called`,
  snoozed: ({ endsAt }) =>
    endsAt ? `Snoozed reminders and escalation until ${endsAt.slice(0, 16).replace("T", " ")} UTC` : "Ended the snooze",
  merged_into: ({ incidentId, title }) => `Merged into ${incidentId}: ${title}`,
  merged_from: ({ incidentId, title }) => `Merged ${incidentId} into this incident: ${title}`,
  merge_updated: ({ changes, observations }) =>
    `Copied the news from merged incidents: ${pluralize(changes.length, "change")}, ${pluralize(observations.length, "observation")}`,
  channel_archived: () => "Archived the channel",
  notice: ({ text }) => text,
};
