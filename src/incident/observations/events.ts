import { z } from "zod";
import { event, type Summaries } from "../basics.ts";

export const Remark = z.object({
  text: z.string(),
  /** The Slack message that it came from. */
  messageTs: z.string().optional(),
  url: z.string().optional(),
  files: z.array(z.object({ id: z.string(), name: z.string(), url: z.string().optional() })),
});
export type Remark = z.infer<typeof Remark>;

export const remarkText = ({ text, files }: Remark): string =>
  [text, ...files.map(({ name }) => `[file: ${name}]`)].join(" ").trim();

export const observationEvents = [
  event("observation_recorded", { observationId: z.string(), ...Remark.shape }),
] as const;

export const observationSummaries: Summaries<typeof observationEvents> = {
  observation_recorded: (remark) => `Observed: ${remarkText(remark)}`,
};
