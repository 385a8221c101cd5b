// What the fixer hands in at the end of each phase.
import { z } from "zod";

// No lengths are set on prose: it is stored after redaction, which can change its length either way.
const text = z.string().trim().min(1);
const file = z.string().min(1).max(300).describe("A path from the repository's root.");

export const Quote = z.object({
  source: text.describe("The name of a source in the brief, of a tracker result, or a file of the repository."),
  quote: text.describe("Word for word."),
});
export type Quote = z.infer<typeof Quote>;

export const Brief = z.object({
  symptom: Quote,
  expected: Quote.extend({ behaviour: text.describe("What the quote means for this bug.") })
    .optional()
    .describe("Leave it out unless a source states it."),
  guess: text.optional().describe("If no source states the expected behaviour: your guess, for a person to confirm."),
  missing: z.array(text).max(10).default([]).describe("What a person could tell you that no source does."),
  boundary: z
    .object({ commitId: z.string().optional().describe("The first bad commit."), note: text })
    .optional()
    .describe("When it last worked, and what changed."),
  hypotheses: z.array(text).max(5).default([]),
  acceptanceCriteria: z.array(Quote).max(20).default([]).describe("From the linked work item."),
  linkedTests: z.array(file).max(20).default([]).describe("Test files that the linked work item names."),
});
export type Brief = z.infer<typeof Brief>;

export const Tests = z.object({
  files: z.array(file).min(1).max(20).describe("The test files."),
  select: z
    .array(z.string().regex(/^[^-]/, "must name tests, and cannot be an option").max(300))
    .min(1)
    .max(20)
    .optional()
    .describe("What the test command takes to pick these tests, if that is not the files' paths."),
});
export type Tests = z.infer<typeof Tests>;

export const Question = z.object({
  question: text.describe("What is missing."),
  guess: text.optional().describe("Your best guess, for a person to confirm."),
});
export type Question = z.infer<typeof Question>;

export const Reproduction = z
  .object({ tests: Tests.optional(), ask: Question.optional().describe("When you cannot reproduce it.") })
  .refine(({ tests, ask }) => Boolean(tests) !== Boolean(ask), "give either tests or ask");

export const Reference = z.object({ file, line: z.int().positive(), note: text });
export type Reference = z.infer<typeof Reference>;

export const RootCause = z.object({
  cause: text,
  chain: z.array(Reference).min(1).max(12).describe("From the failure to its cause, which comes last."),
  callers: z.array(Reference).max(20).describe("Other code that depends on what will change."),
});
export type RootCause = z.infer<typeof RootCause>;

export const Plan = z.object({
  goal: text,
  scope: z.array(file).min(1).max(10).describe("Every source file that will change. No folders, no tests."),
  approach: text,
  tasks: z
    .array(z.object({ task: text, edgeCases: z.array(text).min(1).max(10), done: text }))
    .min(1)
    .max(10),
  risks: z.array(text).min(1).max(10),
});
export type Plan = z.infer<typeof Plan>;

export const Account = z.object({
  summary: text.describe("What changed and why, as a commit message's body."),
  untested: z.array(text).max(10).default([]).describe("Paths through the changed code that no test takes."),
});
export type Account = z.infer<typeof Account>;

export const Edit = z.object({
  file,
  find: z.string().min(1).optional().describe("Text that occurs once in the file. Leave out to write the whole file."),
  text: z.string().max(200_000).nullable().describe("What takes its place. Null, with no find, deletes the file."),
});
export type Edit = z.infer<typeof Edit>;
