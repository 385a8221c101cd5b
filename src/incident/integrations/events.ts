// What Sitrep did in other tools. No event is particular to one of them.
import { z } from "zod";
import { pluralize } from "../../lib/text.ts";
import { event, Instant, type Summaries } from "../basics.ts";

const integrationId = z.string();
/** The `seq` of the event that asked. */
const requestSeq = z.int();
const followUpId = z.string();
/** By Slack id. They are invited to the channel. */
const people = z.array(z.object({ id: z.string() }));

export const integrationEvents = [
  event("integration_failed", { integrationId, taskId: z.string(), consequence: z.string(), reason: z.string() }),
  event("integration_recovered", { integrationId, taskId: z.string() }),

  /** With no end, it asks for the silence to be lifted. */
  event("silence_requested", { endsAt: Instant.optional() }),
  event("silence_set", { integrationId, requestSeq, endsAt: Instant, alerts: z.int() }),
  event("silence_lifted", { integrationId }),

  /** `missed` says who is on call and could not be invited, and why. */
  event("on_call_found", { subject: z.string(), people, missed: z.array(z.string()) }),
  /** With neither people nor a name, it is for whoever answers for the service. */
  event("page_requested", { people, name: z.string().optional() }),
  event("page_sent", {
    requestSeq,
    pages: z.array(z.object({ name: z.string(), url: z.string() })),
    people,
    missed: z.array(z.string()),
  }),
  event("pages_updated", { integrationId, status: z.enum(["acknowledged", "resolved"]), pages: z.int() }),

  event("ticket_requested", { followUpId, integrationId }),
  event("ticket_opened", { followUpId, ticketId: z.string(), label: z.string(), url: z.string() }),
  event("ticket_closed", { followUpId, label: z.string() }),
  /** It was refused or deleted, and the action item may be filed again. */
  event("ticket_dropped", { followUpId, reason: z.string() }),

  event("pull_request_proposed", {
    integrationId,
    repository: z.string(),
    revision: z.int(),
    /** `path` is the artifact, and `targetPath` its place in the repository. */
    files: z.array(z.object({ path: z.string(), targetPath: z.string(), base64: z.boolean().optional() })),
  }),
  event("pull_request_decided", { requestSeq, approved: z.boolean() }),
  event("pull_request_opened", { requestSeq, url: z.string() }),
  event("pull_request_failed", { requestSeq, reason: z.string() }),
] as const;

const inUtc = (at: string): string => `${at.slice(0, 16).replace("T", " ")} UTC`;

export const integrationSummaries: Summaries<typeof integrationEvents> = {
  integration_failed: ({ integrationId: name, consequence, reason }) => `${name} failed, so ${consequence}: ${reason}`,
  integration_recovered: ({ integrationId: name }) => `Nothing is waiting for ${name} any longer`,
  silence_requested: ({ endsAt }) =>
    endsAt ? `Asked to silence the alerts until ${inUtc(endsAt)}` : "Asked to lift the silence",
  silence_set: ({ integrationId: name, alerts, endsAt }) =>
    `Silenced ${pluralize(alerts, "alert")} in ${name} until ${inUtc(endsAt)}`,
  silence_lifted: ({ integrationId: name }) => `Lifted the silence in ${name}`,
  on_call_found: ({ subject, people: found, missed }) =>
    [`Invited ${pluralize(found.length, "person", "people")} on call for ${subject}`, ...missed].join("; "),
  page_requested: ({ name, people: named }) =>
    `Asked to page ${name ?? (named.length > 0 ? pluralize(named.length, "person", "people") : "whoever is on call")}`,
  page_sent: ({ pages, missed }) =>
    [`Paged ${pages.map(({ name }) => name).join(", ") || "nobody"}`, ...missed].join("; "),
  pages_updated: ({ integrationId: name, status, pages }) => `Marked ${pluralize(pages, "page")} ${status} in ${name}`,
  ticket_requested: ({ integrationId: name }) => `Asked for an action item to be filed in ${name}`,
  ticket_opened: ({ label }) => `Filed an action item as ${label}`,
  ticket_closed: ({ label }) => `${label} was closed`,
  ticket_dropped: ({ reason }) => `An action item has no issue: ${reason}`,
  pull_request_proposed: ({ repository, revision }) =>
    `Proposed sending postmortem version ${revision} to ${repository}`,
  pull_request_decided: ({ approved }) => `${approved ? "Approved" : "Rejected"} the postmortem's pull request`,
  pull_request_opened: ({ url }) => `Opened the postmortem's pull request: ${url}`,
  pull_request_failed: ({ reason }) => `The postmortem's pull request was not opened: ${reason}`,
};
