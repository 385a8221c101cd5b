import { z } from "zod";
import { event, Person, type Summaries } from "../basics.ts";

export const Remark = z.object({
  text: z.string(),
  /** The Slack message that it came from. */
  messageTs: z.string().optional(),
  url: z.string().optional(),
  files: z.array(z.object({ id: z.string(), name: z.string(), url: z.string().optional() })),
  /** Who wrote it, when someone else put it on the timeline. */
  writtenBy: Person.optional(),
});
export type Remark = z.infer<typeof Remark>;

export const remarkText = ({ text, files }: Remark): string =>
  [text, ...files.map(({ name }) => `[file: ${name}]`)].join(" ").trim();

const observationId = z.string();

export const observationEvents = [
  event("observation_recorded", { observationId, ...Remark.shape }),
  event("observation_confirmed", { observationId, text: z.string() }),
  event("observation_edited", { observationId, text: z.string(), editTs: z.string() }),
  event("observation_deleted", { observationId }),
] as const;

export const observationSummaries: Summaries<typeof observationEvents> = {
  observation_recorded: (remark) =>
    `${remark.writtenBy ? `Pinned from ${remark.writtenBy.name}` : "Observed"}: ${remarkText(remark)}`,
  observation_confirmed: ({ observationId, text }) => `Confirmed ${observationId}: ${text}`,
  observation_edited: ({ observationId, text }) => `Edited ${observationId}: ${text}`,
  observation_deleted: ({ observationId }) => `Deleted ${observationId}, which no longer counts as evidence`,
};
