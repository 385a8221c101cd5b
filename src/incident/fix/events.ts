import { z } from "zod";
import { pluralize } from "../../lib/text.ts";
import { event, Instant, type Summaries } from "../basics.ts";
import { Account, Brief, Plan, Question, RootCause } from "./findings.ts";
import { Proof, TestRun } from "./proof.ts";

const strings = z.array(z.string());

/** All that an approver agrees to have run. Later changes to the config do not alter it. */
export const FixRequest = z.object({
  service: z.string(),
  repositoryPath: z.string(),
  /** The subfolder in which commands run. */
  folder: z.string().optional(),
  ref: z.string(),
  baseId: z.string(),
  test: z.string(),
  suite: z.string().optional(),
  lint: z.string().optional(),
  testPaths: strings,
  sandbox: z.enum(["bubblewrap", "custom", "none"]),
  advisory: z.boolean(),
  /** What the person who asked says is wrong. */
  note: z.string(),
  /** A person's branch, for the gate alone. */
  check: z
    .object({ branch: z.string(), headId: z.string(), testFiles: strings, reproduction: z.string(), keep: strings })
    .optional(),
});
export type FixRequest = z.infer<typeof FixRequest>;

export const FixReport = z.object({
  bug: z.string(),
  rootCause: z.string(),
  files: strings,
  fix: z.string(),
  proven: z.boolean(),
  /** In percent. */
  confidence: z.int().min(0).max(99),
  risks: strings,
  patchPath: z.string(),
});
export type FixReport = z.infer<typeof FixReport>;

/** The fix as a commit, kept apart from the clone so that it can be pushed later. */
export const KeptBranch = z.object({
  gitPath: z.string(),
  branch: z.string(),
  commitId: z.string(),
  remote: z.string(),
  /** Pushing it would publish the base too. */
  baseIsUnpushed: z.boolean().optional(),
});
export type KeptBranch = z.infer<typeof KeptBranch>;

export const Answer = z.object({
  text: z.string(),
  messageTs: z.string().optional(),
  files: z.array(z.object({ id: z.string(), name: z.string() })),
});
export type Answer = z.infer<typeof Answer>;

const fixId = z.string();
const seen = { files: strings, command: z.string(), runs: z.array(TestRun) };

export const fixEvents = [
  event("fix_requested", { fixId, request: FixRequest, expiresAt: Instant.optional() }),
  event("fix_approved", { fixId }),
  event("fix_briefed", { fixId, brief: Brief }),
  event("fix_asked", { fixId, ...Question.shape, retry: z.boolean().optional() }),
  event("fix_answered", { fixId, ...Answer.shape }),
  event("fix_edited", { fixId, file: z.string(), editPath: z.string() }),
  event("fix_edit_refused", { fixId, file: z.string(), reason: z.string() }),
  event("fix_step_refused", { fixId, reason: z.string(), output: z.string().optional() }),
  event("fix_reproduced", { fixId, ...seen }),
  event("fix_cause_found", { fixId, rootCause: RootCause, model: z.string() }),
  event("fix_pinned", { fixId, ...seen, covers: strings }),
  event("fix_planned", { fixId, plan: Plan }),
  event("fix_written", { fixId, account: Account }),
  event("fix_gated", { fixId, proof: Proof }),
  event("fix_reported", { fixId, report: FixReport, kept: KeptBranch.optional() }),
  event("fix_checked", { fixId, branch: z.string(), ...Proof.shape }),
  event("fix_stopped", { fixId, reason: z.string() }),
] as const;

export const verdictOf = ({ proven }: { proven: boolean }): string => (proven ? "proven" : "not proven");

export const fixSummaries: Summaries<typeof fixEvents> = {
  fix_requested: ({ fixId, request: { check, service, ref } }) =>
    `Asked for fix ${fixId}: ${check ? `a check of ${check.branch} in ${service}` : `${service} at ${ref}`}`,
  fix_approved: ({ fixId }) => `Approved running the repository's tests for fix ${fixId}`,
  fix_briefed: ({ fixId, brief }) => `Wrote the brief of fix ${fixId}: ${brief.symptom.quote}`,
  fix_asked: ({ fixId, question }) => `Asked about fix ${fixId}: ${question}`,
  fix_answered: ({ fixId, text }) => `Answered about fix ${fixId}: ${text}`,
  fix_edited: ({ fixId, file }) => `Edited ${file} for fix ${fixId}`,
  fix_edit_refused: ({ file, reason }) => `An edit to ${file} was refused: ${reason}`,
  fix_step_refused: ({ fixId, reason }) => `A step of fix ${fixId} was refused: ${reason}`,
  fix_reproduced: ({ command }) => `Reproduced the bug: ${command} failed twice on the old code`,
  fix_cause_found: ({ rootCause }) => `Found the bug's root cause: ${rootCause.cause}`,
  fix_pinned: ({ files }) => `Pinned the behaviour around the bug with ${pluralize(files.length, "test file")}`,
  fix_planned: ({ plan }) => `Planned a fix in ${plan.scope.join(", ")}: ${plan.goal}`,
  fix_written: ({ fixId }) => `Handed fix ${fixId} to the regression gate`,
  fix_gated: ({ proof }) => `Regression gate: ${verdictOf(proof)}. ${proof.reason}`,
  fix_reported: ({ fixId, report }) =>
    `Fix ${fixId} is ${verdictOf(report)}. Bug: ${report.bug} · Files: ${report.files.join(", ")} · Fix: ${report.fix}`,
  fix_checked: (check) => `The fix on ${check.branch} is ${verdictOf(check)}. ${check.reason}`,
  fix_stopped: ({ fixId, reason }) => `Fix ${fixId} stopped: ${reason}`,
};
