// The phases before any source changes: reproduce, find the cause, pin, plan.
import { flawInPath, isTestFile } from "../../src/incident/fix/files.ts";
import { Plan, type Reference, Reproduction, RootCause, Tests } from "../../src/incident/fix/findings.ts";
import {
  isAsRequired,
  objectionTo,
  reproductionTrials,
  type TestRun,
  type Trial,
} from "../../src/incident/fix/gate.ts";
import { objectionToPlan } from "../../src/incident/fix/guard.ts";
import type { Fix } from "../../src/incident/fix/state.ts";
import { messageOf } from "../../src/incident/text.ts";
import { consult, refusal } from "./consult.ts";
import type { Session, Step } from "./parts.ts";
import { commandFor, endOf } from "./tools.ts";

const FILES_PROBED = 8;

interface Attempt {
  runs: TestRun[];
  objection?: string;
}

async function attempt(fix: Fix, { desk, redact }: Session, { files }: Tests, trials: Trial[]): Promise<Attempt> {
  const known = await desk.clone.files(desk.current());
  const stray = files.find((file) => !known.includes(file) || !isTestFile(file, fix.testPaths));
  if (stray) return { runs: [], objection: `${stray} is not a test file of this repository.` };

  const runs: TestRun[] = [];
  for (const trial of trials) {
    const result = await desk.clone.run(desk.current(), trial.command);
    const run = { ...trial, ...result, output: endOf(result.output, redact, 1500) };
    runs.push(run);
    if (!isAsRequired(run)) break;
  }
  return { runs, objection: objectionTo(trials, runs) };
}

export const reproduce: Step = (fix, session) =>
  consult(fix, session, {
    submit: { name: "submit_reproduction", description: "Declares the reproduction, or asks.", input: Reproduction },
    async verify({ tests, ask }) {
      if (!tests) return [{ type: "fix_asked", fixId: fix.id, question: "How can I reproduce it?", ...ask }];
      const command = commandFor(fix, tests);
      const { runs, objection } = await attempt(fix, session, tests, reproductionTrials(command));
      if (objection) return refusal(fix, session, objection, runs.at(-1)?.output);
      return [{ type: "fix_reproduced", fixId: fix.id, files: tests.files, command, runs }];
    },
  });

async function flawInReference({ desk }: Session, { file, line }: Reference): Promise<string | undefined> {
  try {
    const content = await desk.clone.read(desk.current(), file);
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
        const flaw = flawInPath(reference.file) ?? (await flawInReference(session, reference));
        if (flaw) return refusal(fix, session, flaw);
      }
      if (isTestFile(rootCause.chain.at(-1)?.file ?? "", fix.testPaths)) {
        return refusal(fix, session, "The chain ends in a test. It must end at the cause, in the source.");
      }
      return [{ type: "fix_cause_found", fixId: fix.id, rootCause, model: session.strongest.name }];
    },
  });

/** The affected files that the tests depend on: those without which they no longer pass. */
async function filesLoaded({ rootCause, testPaths }: Fix, { desk }: Session, command: string): Promise<string[]> {
  const affected = [...(rootCause?.chain.toReversed() ?? []), ...(rootCause?.callers ?? [])].map(({ file }) => file);
  const loaded: string[] = [];
  for (const file of [...new Set(affected)].filter((name) => !isTestFile(name, testPaths)).slice(0, FILES_PROBED)) {
    const { outcome } = await desk.clone.run(await desk.clone.write(desk.current(), file, null), command);
    if (outcome === "failed" || outcome === "missing_program") loaded.push(file);
  }
  return loaded;
}

export const pin: Step = (fix, session) =>
  consult(fix, session, {
    submit: { name: "submit_pins", description: "Declares the characterisation tests.", input: Tests },
    async verify(tests) {
      const command = commandFor(fix, tests);
      const { runs, objection } = await attempt(fix, session, tests, [{ role: "pinned", side: "before", command }]);
      if (objection) return refusal(fix, session, objection, runs.at(-1)?.output);
      const covers = await filesLoaded(fix, session, command);
      if (covers.length === 0) return refusal(fix, session, "These tests pass with the affected code deleted.");
      return [{ type: "fix_pinned", fixId: fix.id, files: tests.files, command, runs, covers }];
    },
  });

export const plan: Step = (fix, session) =>
  consult(fix, session, {
    submit: { name: "submit_fix_plan", description: "Hands in the plan.", input: Plan },
    async verify(proposed) {
      const objection = objectionToPlan(fix, proposed);
      return objection ? refusal(fix, session, objection) : [{ type: "fix_planned", fixId: fix.id, plan: proposed }];
    },
  });
