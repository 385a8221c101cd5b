import { z } from "zod";

export const diagnosisSettings = {
  principles: z
    .string()
    .default("principles.md")
    .describe("The team's principles, read by the agents if the file exists."),
  diagnosis: z
    .strictObject({
      antiPatterns: z
        .string()
        .default("anti-patterns.md")
        .describe("Adds to the shipped catalogue if the file exists: a `##` heading for each."),
      maxAtOnce: z
        .int()
        .min(1)
        .max(6)
        .default(4)
        .describe(
          "How many incidents Claude investigates at once in one worker. The rest get triage's answer and wait.",
        ),
      replyBatchSeconds: z.number().nonnegative().default(30).describe("Replies this close together start one run."),
    })
    .prefault({}),
};
