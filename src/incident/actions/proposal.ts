import { z } from "zod";
import { isBlank, oneLine, truncate } from "../../lib/text.ts";
import type { Actor } from "../basics.ts";
import { PlannedUse } from "../diagnosis/result.ts";
import { Goal } from "../recovery/criteria.ts";
import { Check, checkText } from "./check.ts";

/** The longest command that a card shows whole. */
const COMMAND_LIMIT = 2000;

export const Inverse = z.object({
  description: z.string().describe("How to undo it, in words"),
  command: z.string().optional().describe("The command that undoes it, where there is one"),
});

/** One permission in a Kubernetes cluster. */
export const Access = z.object({
  context: z.string().optional(),
  namespace: z.string(),
  verb: z.string(),
  resource: z.string(),
  subresource: z.string().optional(),
});
export type Access = z.infer<typeof Access>;

export const Proposal = z.object({
  description: z.string().min(1),
  reasoning: z.string(),
  /** The service that it changes. */
  target: z.string().optional(),
  command: z.string(),
  inverse: Inverse,
  preconditions: z.array(Check).optional(),
  postconditions: z.array(Check).optional(),
  /** How long the postconditions get to come true, if not the config's default. */
  settleSeconds: z.number().optional(),
  criteria: Goal.optional(),
  /** What an approver should know, such as that something else will undo it. */
  cautions: z.array(z.string()).optional(),
  /** What the write credentials must allow. If they do not, the command is left to a person. */
  access: z.array(Access).optional(),
  diagnosisId: z.string().optional(),
  template: PlannedUse.optional(),
  playbookStep: z.object({ name: z.string(), number: z.int() }).optional(),
  /** The action whose inverse this is. */
  undoesId: z.string().optional(),
  /** Made by Sitrep's own code and no remedy, like pushing a branch: it leaves status and recovery alone. */
  followUp: z.boolean().optional(),
});
export type Proposal = z.infer<typeof Proposal>;

export const checksOf = ({ preconditions = [], postconditions = [] }: Proposal): Check[] => [
  ...preconditions,
  ...postconditions,
];

/** Neither the team's config, nor its playbooks, nor Sitrep's code wrote the command. */
const isFreeForm = ({ template, playbookStep, undoesId, followUp }: Proposal): boolean =>
  !template && !playbookStep && !undoesId && !followUp;

const HIDDEN = /(?![ \n])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;

/** Spells out each character that takes no room, reorders text or passes for a space. */
export const escapeInvisible = (text: string): string =>
  text.replace(HIDDEN, (hidden) => `⟨U+${hidden.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}⟩`);

/** Stands in for a description that nobody wrote. */
export const describeCommand = (command: string): string => truncate(oneLine(escapeInvisible(command)), 80);

/** What a person reads must be what runs, so text that the record or the card would have to alter is refused. */
export function problemWithText(text: string, redact: (text: string) => string): string | undefined {
  if (escapeInvisible(text).length > COMMAND_LIMIT)
    return `A command over ${COMMAND_LIMIT} characters cannot be shown whole.`;
  if (/[\0\p{Cs}]/u.test(text)) return "The command holds a character that cannot be recorded.";
  if (redact(text) !== text) return "The command holds a literal secret. Pass it in an environment variable.";
  return undefined;
}

export function problemWithProposal(proposal: Proposal, redact: (text: string) => string): string | undefined {
  const { command, inverse, criteria } = proposal;
  if (!command.trim()) return "The command is empty.";
  if (isBlank(inverse.description) || inverse.command?.trim() === "") return "Every change needs a way to undo it.";
  return [command, inverse.command, ...checksOf(proposal).map(checkText), criteria?.metricName]
    .map((text) => problemWithText(text ?? "", redact))
    .find(Boolean);
}

/** What the team's config and the classifier have to say about a proposal. */
export interface Policy {
  freeForm: boolean;
  /** Why a command is not provably read-only, if it is not. */
  riskIn(command: string): string | undefined;
  mutationsIn(command: string): number;
  /** The file or folder of Sitrep's own that a command names, if any. */
  ownFileIn(command: string): string | undefined;
}

export const FREE_FORM_OFF = "Free-form commands are turned off. `/incident action` lists what the config allows.";

export function problemWithFiles(command: string, policy: Policy): string | undefined {
  const ownFile = policy.ownFileIn(command);
  return ownFile && `The command names ${ownFile}, which holds secrets. It cannot be run from Slack.`;
}

export function checkPolicy(proposal: Proposal, by: Actor, policy: Policy): string | undefined {
  if (isFreeForm(proposal) && !policy.freeForm) return FREE_FORM_OFF;
  const written = isFreeForm(proposal)
    ? [proposal.command, proposal.inverse.command]
    : Object.values(proposal.template?.parameters ?? {});
  const leak = written.map((text) => problemWithFiles(String(text ?? ""), policy)).find(Boolean);
  if (leak) return leak;
  for (const check of checksOf(proposal)) {
    const risk = "command" in check && policy.riskIn(check.command);
    if (risk) return `A check must be read-only, and “${checkText(check)}” is not: ${risk}`;
  }
  if (by.kind === "person" || !isFreeForm(proposal)) return undefined;
  if (!proposal.preconditions?.length || !proposal.postconditions?.length) {
    return "An agent's proposal needs a precondition and a postcondition.";
  }
  const tooMany = [proposal.command, proposal.inverse.command].some((text) => text && policy.mutationsIn(text) > 1);
  return tooMany ? "An agent's command, and its inverse, may each make only one change." : undefined;
}

// A scrub can rewrite a recorded command, and a restore can give an action's id to another.

/** A checksum (FNV-1a) of a command and its inverse. It is too short to give a scrubbed secret away. */
export const commandChecksum = ({ command, inverse }: Proposal): number =>
  [...JSON.stringify([command, inverse.command])].reduce(
    (sum, character) => Math.imul(sum ^ (character.codePointAt(0) ?? 0), 0x01000193) >>> 0,
    0x811c9dc5,
  );

/** Whether the record no longer holds the commands that were proposed. */
export const isAltered = (action: Proposal & { seal?: number }): boolean =>
  action.seal !== undefined && action.seal !== commandChecksum(action);
