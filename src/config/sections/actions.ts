import { z } from "zod";

const UserId = z.string().regex(/^[UW][A-Z0-9]+$/, "must be a Slack user id, like U012AB3CD");

export const actionSettings = {
  approvers: z.array(UserId).default([]).describe("Who may approve a change. With none, nobody can."),
  actions: z
    .strictObject({
      timeoutSeconds: z.number().positive().default(300).describe("An approved command is stopped after this long."),
    })
    .prefault({}),
  recovery: z
    .strictObject({
      settleMinutes: z.number().nonnegative().default(5).describe("How long a remedy gets to take effect."),
      pollSeconds: z.number().positive().default(5).describe("How often the metric is read meanwhile."),
    })
    .prefault({}),
};
