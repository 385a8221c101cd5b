import { z } from "zod";
import { capitalised, pluralize } from "../../lib/text.ts";
import { event, Person, Status, type Summaries } from "../basics.ts";
import { Change } from "../snapshot.ts";

/** A citation is a file of the exported record, with `#L7` for a line or `#h1` for a hypothesis. */
export const Sentence = z.object({ text: z.string(), citations: z.array(z.string()) });
export type Sentence = z.infer<typeof Sentence>;

/** All that a version of the document needs beyond the record, so that it can be rebuilt exactly. */
export const Edition = z.object({
  revision: z.int().positive(),
  /** The last event that it covers, if that is not the one before its own. */
  covers: z.int().optional(),
  /** Which wording the generator had. The first had no number. */
  wording: z.int().optional(),
  /** What Claude wrote, and the checker let stand. */
  narrative: z.array(Sentence).default([]),
  proposals: z.array(Sentence).default([]),
  principles: z.array(z.string()).default([]),
  /** The stored tool results and reports that held a redaction at the time. */
  redactedFiles: z.array(z.object({ path: z.string() })).default([]),
});
export type Edition = z.infer<typeof Edition>;

/** A line of the Slack card. */
export const SummaryLine = z.object({ topic: z.string().optional(), text: z.string() });
export type SummaryLine = z.infer<typeof SummaryLine>;

export const FollowUp = z.object({
  id: z.string(),
  text: z.string(),
  owner: Person.optional(),
  due: z.iso.date().optional(),
  done: z.boolean().optional(),
});
export type FollowUp = z.infer<typeof FollowUp>;

/** What the report across incidents reads of one. Times are in milliseconds. */
export const Figures = z.object({
  detect: z.number().optional(),
  acknowledge: z.number().optional(),
  mitigate: z.number().optional(),
  /** In words that are the same when the same thing happens again. */
  causes: z.array(z.string()),
  alerts: z.array(z.object({ title: z.string(), times: z.int() })),
  /** A person put another cause in place of the diagnosis's. */
  overruled: z.boolean().optional(),
  /** A person confirmed the diagnosis, here or in an incident that was merged in. */
  confirmed: z.boolean().optional(),
  /** Nothing had to be changed. */
  neededNothing: z.boolean(),
});
export type Figures = z.infer<typeof Figures>;

export const postmortemEvents = [
  event("changes_noted", { changes: z.array(Change.omit({ diff: true })) }),
  event("postmortem_requested", {}),
  /** The artifact holds the figures. Beside it may be their chart, and an alert rule that would have fired sooner. */
  event("impact_measured", {
    episode: z.int(),
    path: z.string(),
    /** The metrics could not be read, so the next version tries again. */
    failed: z.boolean().optional(),
  }),
  event("postmortem_written", {
    ...Edition.shape,
    path: z.string(),
    summary: z.array(SummaryLine),
    /** The incident's status, if it was not resolved. */
    status: Status.optional(),
    /** Charts and rules, by the names that the document calls them. */
    attachments: z.array(z.object({ name: z.string(), path: z.string() })).default([]),
    figures: Figures.optional(),
    /** Warnings, and what became of Claude's part. */
    notes: z.array(z.string()).default([]),
    followUps: z.array(FollowUp.pick({ id: true, text: true })).default([]),
  }),
  /** One made in a form has no message, and an id of its own in place of `messageTs`. */
  event("postmortem_corrected", { text: z.string(), messageTs: z.string() }),
  event("correction_edited", { text: z.string(), messageTs: z.string(), editTs: z.string() }),
  event("correction_deleted", { messageTs: z.string() }),
  /** The item as it now stands. */
  event("follow_up_changed", { ...FollowUp.shape, change: z.enum(["taken", "dated", "done", "reopened"]) }),
  event("follow_up_edited", {
    id: z.string(),
    text: z.string(),
    change: z.enum(["added", "reworded", "dropped"]),
    messageTs: z.string().optional(),
  }),
  /** `files` are the artifacts that held the secret. */
  event("record_scrubbed", { replacements: z.int(), files: z.array(z.object({ path: z.string() })) }),
] as const;

export const postmortemSummaries: Summaries<typeof postmortemEvents> = {
  changes_noted: ({ changes }) =>
    `Found ${pluralize(changes.length, "change")} from before the incident: ${changes.map(({ kind, ref }) => `${kind} ${ref}`).join(", ")}`,
  postmortem_requested: () => "Asked for the postmortem",
  impact_measured: ({ failed }) => (failed ? "Could not measure the impact" : "Measured the impact"),
  follow_up_edited: ({ change, text }) => `${capitalised(change)} an action item: ${text}`,
  postmortem_written: ({ revision }) =>
    revision === 1 ? "Wrote the postmortem" : `Wrote postmortem version ${revision}`,
  postmortem_corrected: ({ text }) => `Corrected the postmortem: ${text}`,
  correction_edited: ({ text }) => `Edited a correction: ${text}`,
  correction_deleted: () => "Deleted a correction",
  follow_up_changed({ change, text, due }) {
    const did = { taken: "Took", dated: `Set ${due} as the date of`, done: "Finished", reopened: "Reopened" }[change];
    return `${did} the action item: ${text}`;
  },
  record_scrubbed: ({ replacements }) => `Scrubbed a secret from the record, in ${pluralize(replacements, "place")}`,
};
