import { z } from "zod";
import { Severity } from "../../incident/basics.ts";

const Invitee = z.string().regex(/^[UWS][A-Z0-9]+$/, "must be a Slack user or group id, like U012AB3CD or S012AB3CD");

export const Invitees = z.array(Invitee).default([]);

const webAddress = z.url({ protocol: /^https?$/ }).optional();

export const serviceResponseSettings = {
  owners: Invitees.describe("Users and user groups to invite to its public incidents."),
  runbook: webAddress.describe("Bookmarked in its incidents' channels."),
  dashboard: webAddress.describe("Bookmarked in its incidents' channels."),
};

export const responseSettings = {
  responders: Invitees.describe("Users and user groups to invite to every public incident."),
  announcements: z
    .strictObject({
      channel: z
        .string()
        .regex(/^[CG][A-Z0-9]+$/, "must be a Slack channel id, like C012AB3CD")
        .optional()
        .describe("Gets one live line for each public incident, and its updates. Invite the bot to it."),
    })
    .prefault({}),
  escalation: z
    .strictObject({
      afterMinutes: z
        .number()
        .positive()
        .default(5)
        .describe("How long a sev1 or sev2 may have no lead, at each step."),
      steps: z
        .array(z.union([Invitee.transform((id) => [id]), z.array(Invitee).min(1)]))
        .optional()
        .describe("Whom to ping, in turn: one id or a list at each step. By default, the approvers."),
    })
    .prefault({}),
  updates: z
    .strictObject({
      everyMinutes: z
        .partialRecord(Severity, z.number().positive())
        .default({ sev1: 30, sev2: 60 })
        .describe("By severity, how often the lead owes an update."),
    })
    .prefault({}),
  channels: z
    .strictObject({
      archiveAfterHours: z
        .number()
        .positive()
        .nullable()
        .default(168)
        .describe("Counted from the postmortem, or from an abort or a merge. With null, channels stay."),
    })
    .prefault({}),
};
