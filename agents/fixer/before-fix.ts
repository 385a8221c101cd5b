// The phases before any source changes: reproduce, find the cause, pin, plan.

import type { Version } from "../../src/incident/fix/clones.ts";
import { testCommand } from "../../src/incident/fix/commands.ts";
import { isTestFile, problemWithPath } from "../../src/incident/fix/files.ts";
import { Plan, type Reference, Reproduction, RootCause, Tests } from "../../src/incident/fix/findings.ts";
import { checkPlan } from "../../src/incident/fix/guard.ts";
import type { Side, TestRun, Trial } from "../../src/incident/fix/proof.ts";
import type { Fix } from "../../src/incident/fix/state.ts";
import { messageOf } from "../../src/lib/errors.ts";
import { consult, refusal } from "./consult.ts";
import type { Session, Step } from "./deps.ts";
import { endOf } from "./tools.ts";

const FILES_PROBED = 8;

interface Attempt {
  runs: TestRun[];
  objection?: string;
}

/** No source has changed yet, so the work as it stands is the "before" side. */
const versionOn = (side: Side, { reproduction, baseId }: Fix, { draft }: Session): Promise<Version> =>
  draft.clone.carry(side === "without_reproduction" ? (reproduction?.files ?? []) : [], baseId, draft.current());

async function attempt(fix: Fix, session: Session, { files }: Tests, trials: Trial[]): Promise<Attempt> {
  const { draft, redact, runTrials } = session;
  const known = await draft.clone.files(draft.current());
  const absent = files.find((file) => !known.includes(file));
  if (absent) return { runs: [], objection: `${absent} does not exist.` };
  const source = files.find((file) => !isTestFile(file, fix.testPaths));
  if (source) return { runs: [], objection: `${source} is not named like a test, nor in a folder of tests.` };

  return runTrials(trials, async ({ side, command }) => {
    const version = await versionOn(side, fix, session);
    const result = await draft.clone.run(version, command);
    return { ...result, output: endOf(result.output, redact, 1500) };
  });
}

export const reproduce: Step = (fix, session) =>
  consult(fix, session, {
    submit: { name: "submit_reproduction", description: "Declares the reproduction, or asks.", input: Reproduction },
    async verify({ tests, ask }) {
      if (!tests) return [{ type: "fix_asked", fixId: fix.id, question: "How can I reproduce it?", ...ask }];
      const command = testCommand(fix, tests);
      const trial: Trial = { role: "reproduction", side: "before", command };
      // Twice, so that a test that fails by chance is less likely to pass for a reproduction.
      const { runs, objection } = await attempt(fix, session, tests, [trial, trial]);
      if (objection) return refusal(fix, session, objection, runs.at(-1)?.output);
      return [{ type: "fix_reproduced", fixId: fix.id, files: tests.files, command, runs }];
    },
  });

async function problemWithReference({ draft }: Session, { file, line }: Reference): Promise<string | undefined> {
  try {
    const content = await draft.clone.read(draft.current(), file);
    return content && line <= content.trimEnd().split("\n").length ? undefined : `${file}:${line} does not exist.`;
  } catch (error) {
    return messageOf(error);
  }
}

export const findCause: Step = (fix, session) =>
  consult(fix, session, {
    model: session.strongest.model,
    submit: { name: "submit_root_cause", description: "Hands in the root cause.", input: RootCause },
    async verify(rootCause) {
      for (const reference of [...rootCause.chain, ...rootCause.callers]) {
        const problem = problemWithPath(reference.file) ?? (await problemWithReference(session, reference));
        if (problem) return refusal(fix, session, problem);
      }
      if (isTestFile(rootCause.chain.at(-1)?.file ?? "", fix.testPaths)) {
        return refusal(fix, session, "The chain ends in a test. It must end at the cause, in the source.");
      }
      return [{ type: "fix_cause_found", fixId: fix.id, rootCause, model: session.strongest.name }];
    },
  });

/** The affected files that the tests depend on: those without which they no longer pass. */
async function filesLoaded(fix: Fix, session: Session, { side, command }: Trial): Promise<string[]> {
  const { rootCause, testPaths } = fix;
  const { clone } = session.draft;
  const passing = await versionOn(side, fix, session);
  const affected = [...(rootCause?.chain.toReversed() ?? []), ...(rootCause?.callers ?? [])].map(({ file }) => file);
  const loaded: string[] = [];
  for (const file of [...new Set(affected)].filter((name) => !isTestFile(name, testPaths)).slice(0, FILES_PROBED)) {
    const { outcome } = await clone.run(await clone.write(passing, file, null), command);
    if (outcome === "failed" || outcome === "missing_program") loaded.push(file);
  }
  return loaded;
}

export const pin: Step = (fix, session) =>
  consult(fix, session, {
    submit: { name: "submit_pins", description: "Declares the characterisation tests.", input: Tests },
    async verify(tests) {
      const command = testCommand(fix, tests);
      // The reproduction could be edited until now, and is about to be locked.
      const { runs, objection } = await attempt(fix, session, tests, [
        { role: "reproduction", side: "before", command: fix.reproduction?.command ?? "" },
        { role: "pinned", side: "before", command },
      ]);
      const last = runs.at(-1);
      if (objection || !last) return refusal(fix, session, objection ?? "Nothing ran.", last?.output);
      const covers = await filesLoaded(fix, session, last);
      if (covers.length === 0) return refusal(fix, session, "These tests pass with the affected code deleted.");
      return [{ type: "fix_pinned", fixId: fix.id, files: tests.files, command, runs, covers }];
    },
  });

export const plan: Step = (fix, session) =>
  consult(fix, session, {
    submit: { name: "submit_fix_plan", description: "Hands in the plan.", input: Plan },
    async verify(proposed) {
      const objection = checkPlan(fix, proposed);
      return objection ? refusal(fix, session, objection) : [{ type: "fix_planned", fixId: fix.id, plan: proposed }];
    },
  });
