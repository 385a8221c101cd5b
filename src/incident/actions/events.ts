import { z } from "zod";
import { event, type Summaries } from "../basics.ts";
import { duration } from "../text.ts";
import { Proposal } from "./proposal.ts";

export const CommandResult = z.object({
  /** Null when it was killed or never started. */
  exitCode: z.int().nullable(),
  timedOut: z.boolean(),
  output: z.string(),
  durationMs: z.number(),
});
export type CommandResult = z.infer<typeof CommandResult>;

export const succeeded = ({ exitCode, timedOut }: CommandResult): boolean => exitCode === 0 && !timedOut;

export function describeResult(result: CommandResult): string {
  const took = duration(result.durationMs);
  if (result.timedOut) return `timed out after ${took}`;
  if (result.exitCode === null) return `was stopped after ${took}`;
  return succeeded(result) ? `succeeded in ${took}` : `failed with exit code ${result.exitCode} after ${took}`;
}

const actionId = z.string();

export const actionEvents = [
  event("action_proposed", { actionId, proposal: Proposal }),
  event("action_approved", { actionId }),
  event("action_rejected", { actionId }),
  event("action_lapsed", { actionId, reason: z.string() }),
  /** Durable before the command starts, with the way to undo it. */
  event("action_started", { actionId, command: z.string(), inverse: Proposal.shape.inverse }),
  event("action_finished", { actionId, result: CommandResult }),
  event("action_outcome_unknown", { actionId }),
] as const;

export const actionSummaries: Summaries<typeof actionEvents> = {
  action_proposed: ({ actionId, proposal }) => `Proposed action ${actionId}: ${proposal.description}`,
  action_approved: ({ actionId }) => `Approved action ${actionId}`,
  action_rejected: ({ actionId }) => `Rejected action ${actionId}`,
  action_lapsed: ({ actionId, reason }) => `Action ${actionId} lapsed: ${reason}`,
  action_started: ({ actionId }) => `Started action ${actionId}; its undo is on record`,
  action_finished: ({ actionId, result }) => `Action ${actionId} ${describeResult(result)}`,
  action_outcome_unknown: ({ actionId }) =>
    `Action ${actionId}: outcome unknown. Sitrep stopped while it ran and will not run it again. Check its effect.`,
};
