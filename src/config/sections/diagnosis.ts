import { z } from "zod";

export const diagnosisSettings = {
  principles: z
    .string()
    .default("principles.md")
    .describe("The team's principles, read by the agents if the file exists."),
  diagnosis: z
    .strictObject({
      replyBatchSeconds: z.number().nonnegative().default(30).describe("Replies this close together start one run."),
    })
    .prefault({}),
};
