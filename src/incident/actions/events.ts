import { z } from "zod";
import { formatDuration, pluralize, truncate } from "../../lib/text.ts";
import { event, Instant, Person, type Summaries } from "../basics.ts";
import { FixedCriteria } from "../recovery/criteria.ts";
import { CHECK_WORDS, CheckResult } from "./check.ts";
import { Inverse, Proposal } from "./proposal.ts";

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
  const took = formatDuration(result.durationMs);
  if (result.timedOut) return `timed out after ${took}`;
  if (result.exitCode === null) return `was stopped after ${took}`;
  return succeeded(result) ? `succeeded in ${took}` : `failed with exit code ${result.exitCode} after ${took}`;
}

const actionId = z.string();

export const LapseCause = z.enum([
  "refused",
  "precondition_failed",
  "expired",
  "replaced",
  "stopped",
  "incident_ended",
  "left_to_person",
]);
export type LapseCause = z.infer<typeof LapseCause>;

/** How many of a service's approvers must agree. */
export const Quorum = z.object({ service: z.string(), approvalsNeeded: z.int() });
export type Quorum = z.infer<typeof Quorum>;

export const DeployResult = z.object({
  incidentId: z.string(),
  executed: z.array(
    z.object({
      actionId,
      status: z.enum(["executed", "failed", "unknown"]),
      durationMs: z.number().optional(),
      error: z.string().optional(),
    }),
  ),
  aborted: z.array(
    z.object({
      actionId,
      reason: z.enum([...LapseCause.options, "checkpoint_rejected", "postcondition_failed"]),
      detail: z.string().optional(),
    }),
  ),
});
export type DeployResult = z.infer<typeof DeployResult>;

const Checked = z.enum(["pass", "fail", "not_run"]);

export const StepResult = z.object({
  runbookName: z.string(),
  stepNumber: z.int(),
  title: z.string(),
  preconditionResult: Checked,
  postconditionResult: Checked,
  rollbackTriggered: z.boolean().optional(),
  status: z.enum([
    "success",
    "precondition_failed",
    "checkpoint_rejected",
    "execution_failed",
    "postcondition_failed_no_rollback",
    "rollback_failed",
    "recovered_via_rollback",
  ]),
  detail: z.string().optional(),
});
export type StepResult = z.infer<typeof StepResult>;

export const actionEvents = [
  /** `approvedWithId` marks an automatic revert: the approval of that action covers its inverse. */
  event("action_proposed", {
    actionId,
    proposal: Proposal,
    seal: z.int().optional(),
    approvedWithId: actionId.optional(),
  }),
  event("action_checked", { actionId, stage: z.enum(["precondition", "postcondition"]), ...CheckResult.shape }),
  event("approval_requested", {
    actionId,
    expiresAt: Instant,
    approvalsNeeded: z.int(),
    /** For a command that may change more than its target. */
    alsoNeeded: z.array(Quorum).optional(),
    alsoLocked: z.array(z.string()).optional(),
    criteria: FixedCriteria.optional(),
  }),
  event("approval_reminded", { actionId, expiresAt: Instant }),
  /** One for each approver. It counts for the target alone, unless `countsFor` names the services. */
  event("action_approved", { actionId, countsFor: z.array(z.string()).optional() }),
  event("action_rejected", { actionId }),
  event("rejection_explained", { actionId, reason: z.string() }),
  event("action_lapsed", { actionId, reason: z.string(), cause: LapseCause.optional() }),
  event("action_held", { actionId, reason: z.string() }),
  event("action_released", { actionId }),
  /** Durable before the command starts, with the way to undo it. */
  event("action_started", { actionId, command: z.string(), inverse: Inverse, followUp: z.boolean().optional() }),
  event("action_finished", { actionId, result: CommandResult, approvedBy: z.array(Person).optional() }),
  event("action_outcome_unknown", { actionId, postcondition: CheckResult.optional() }),
  event("action_cleared", { actionId, tookEffect: z.boolean() }),
  event("action_escalated", { actionId, reason: z.string() }),
  event("deploy_ended", { result: DeployResult }),

  event("rollback_started", { actionIds: z.array(actionId) }),
  event("undo_assigned", { actionId, description: z.string() }),
  event("undone_by_hand", { actionId }),
  event("rollback_halted", { reason: z.string(), remaining: z.array(actionId) }),
  /** `left` are the changes that it did not include, such as one that failed partway. */
  event("rollback_completed", { left: z.array(actionId).default([]) }),

  event("execution_paused", { reason: z.string().optional() }),
  event("execution_resumed", {}),
  event("manual_change_recorded", { description: z.string() }),
  event("safe_command_requested", { command: z.string() }),
  event("safe_command_ran", { command: z.string(), result: CommandResult, requestId: z.string().optional() }),

  event("playbook_started", { name: z.string() }),
  event("playbook_step_assigned", {
    name: z.string(),
    stepNumber: z.int(),
    title: z.string(),
    risky: z.boolean(),
    tasks: z.array(z.string()),
    preconditionResult: Checked,
  }),
  event("playbook_step_confirmed", { name: z.string(), stepNumber: z.int() }),
  event("playbook_step_ended", StepResult.shape),
  event("playbook_ended", { name: z.string(), completed: z.boolean(), reason: z.string().optional() }),
] as const;

const OUTCOMES = { executed: "was applied", failed: "failed", unknown: "has an unknown outcome" };

function describeDeploy({ executed, aborted }: DeployResult): string {
  const parts = [
    ...executed.map(({ actionId, status }) => `action ${actionId} ${OUTCOMES[status]}`),
    ...aborted.map(({ actionId }) => `action ${actionId} was stopped`),
  ];
  return `The run ended: ${parts.join(", ")}`;
}

const because = (reason: string | undefined): string => (reason ? `: ${reason}` : "");

export const actionSummaries: Summaries<typeof actionEvents> = {
  action_proposed: ({ actionId, proposal, approvedWithId }) =>
    approvedWithId
      ? `Reverting ${approvedWithId} as action ${actionId}, with the inverse that was approved`
      : `Proposed action ${actionId}: ${proposal.description}`,
  action_checked: ({ actionId, stage, status, detail }) =>
    `The ${stage} of ${actionId} ${CHECK_WORDS[status]}${status === "pass" ? "" : because(detail)}`,
  approval_requested: ({ actionId, approvalsNeeded }) =>
    `Asked for ${pluralize(approvalsNeeded, "approval")} of action ${actionId}`,
  approval_reminded: ({ actionId }) => `Reminded the approvers that action ${actionId} is about to expire`,
  action_approved: ({ actionId }) => `Approved action ${actionId}`,
  action_rejected: ({ actionId }) => `Rejected action ${actionId}`,
  rejection_explained: ({ actionId, reason }) => `Why action ${actionId} was rejected: ${reason}`,
  action_lapsed: ({ actionId, reason }) => `Action ${actionId} lapsed: ${reason}`,
  action_held: ({ actionId, reason }) => `Action ${actionId} is waiting: ${reason}`,
  action_released: ({ actionId }) => `Execution has resumed, so action ${actionId} can run once it is approved`,
  action_started: ({ actionId }) => `Started action ${actionId}; its undo is on record`,
  action_finished: ({ actionId, result }) => `Action ${actionId} ${describeResult(result)}`,
  action_outcome_unknown: ({ actionId }) =>
    `Action ${actionId}: outcome unknown. Sitrep stopped while it ran and will not run it again.`,
  action_cleared: ({ actionId, tookEffect }) =>
    `Cleared action ${actionId}: it ${tookEffect ? "took effect" : "did not take effect"}`,
  action_escalated: ({ actionId, reason }) => `Action ${actionId} needs a person: ${reason}`,
  deploy_ended: ({ result }) => describeDeploy(result),

  rollback_started: ({ actionIds }) => `Started a rollback of ${actionIds.join(", then ")}`,
  undo_assigned: ({ actionId, description }) => `A person must undo ${actionId}: ${description}`,
  undone_by_hand: ({ actionId }) => `Undid action ${actionId} by hand`,
  rollback_halted: ({ reason, remaining }) => `The rollback stopped: ${reason}. Not undone: ${remaining.join(", ")}`,
  rollback_completed: ({ left }) =>
    left.length === 0
      ? "The rollback is complete"
      : `The rollback is over. It did not include ${left.join(", ")}, which may still be in effect`,

  execution_paused: ({ reason }) => `Paused all execution${because(reason)}`,
  execution_resumed: () => "Resumed execution",
  manual_change_recorded: ({ description }) => `Made a change by hand: ${description}`,
  safe_command_requested: ({ command }) => `Asked for the read-only command ${truncate(command, 200)}`,
  safe_command_ran: ({ command, result }) =>
    `The read-only command ${truncate(command, 200)} ${describeResult(result)}`,

  playbook_started: ({ name }) => `Following the playbook ${name}`,
  playbook_step_assigned: ({ name, stepNumber, title }) => `Step ${stepNumber} of ${name} needs a person: ${title}`,
  playbook_step_confirmed: ({ name, stepNumber }) => `Did step ${stepNumber} of ${name} by hand`,
  playbook_step_ended: ({ runbookName, stepNumber, title, status, detail }) =>
    `Step ${stepNumber} of ${runbookName} (${title}): ${status.replaceAll("_", " ")}${because(detail)}`,
  playbook_ended: ({ name, completed, reason }) =>
    completed ? `Finished the playbook ${name}` : `Stopped the playbook ${name}${because(reason)}`,
};
