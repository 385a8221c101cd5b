import { z } from "zod";
import { event, type Summaries } from "../basics.ts";

export const postmortemEvents = [
  event("postmortem_written", { revision: z.int().positive(), summary: z.string(), path: z.string() }),
] as const;

export const postmortemSummaries: Summaries<typeof postmortemEvents> = {
  postmortem_written: ({ revision }) =>
    revision === 1 ? "Wrote the postmortem" : `Wrote postmortem version ${revision}`,
};
