import { z } from "zod";
import { Criteria } from "../recovery/criteria.ts";

/** The longest command that a card shows whole. */
const COMMAND_LIMIT = 2000;

export const Proposal = z.object({
  description: z.string().min(1),
  reasoning: z.string(),
  /** The service that it changes. */
  target: z.string().optional(),
  command: z.string(),
  inverse: z.object({ description: z.string(), command: z.string().optional() }),
  /** Fixed here, before the action runs. */
  criteria: Criteria.optional(),
  diagnosisId: z.string().optional(),
});
export type Proposal = z.infer<typeof Proposal>;

/** What the approver reads must be what runs, so a command that the record would have to alter is refused. */
export function flawIn({ command, inverse }: Proposal, redact: (text: string) => string): string | undefined {
  if (!command.trim()) return "The command is empty.";
  if (!inverse.description.trim()) return "Every change needs a way to undo it.";
  for (const text of [command, inverse.command ?? ""]) {
    if (text.length > COMMAND_LIMIT) return `A command over ${COMMAND_LIMIT} characters cannot be shown whole.`;
    if (/[\0\p{Cs}]/u.test(text)) return "The command holds a character that cannot be recorded.";
    if (redact(text) !== text) return "The command holds a literal secret. Pass it in an environment variable.";
  }
  return undefined;
}
