import type { Candidate, Clone, Version } from "../incident/fix/clones.ts";
import { type Proof, ROLES, type Side, type TestEdit, type TestRun, type Trial } from "../incident/fix/proof.ts";
import { uniqBy } from "../lib/collections.ts";
import type { Git } from "../lib/git.ts";
import { addedSource, objectToSource } from "./added-source.ts";
import { whyPassProvesNothing } from "./negative-controls.ts";
import { runsScript } from "./runners.ts";
import { testChangesOf } from "./test-changes.ts";
import { editableTests } from "./test-edits.ts";
import { judgeFix } from "./trials.ts";

/** The regression gate: builds each side of the comparison, and runs the trials on them. */
export async function prove(
  clone: Clone,
  git: Git,
  candidate: Candidate,
  onRun?: (run: TestRun) => void,
): Promise<Proof> {
  const { base, head, testFiles, reproductionFiles = testFiles } = candidate;
  const { tests, unnamed, scripts } = await testChangesOf(clone, candidate);
  const { edits, onBase, onHead } = await editableTests(clone, git, candidate, tests);
  const altered = tests.filter(({ kind }) => kind !== "added").map(({ file }) => file);
  const others = testFiles.filter((file) => !reproductionFiles.includes(file));

  const before = await clone.carry(testFiles, head, base);
  const versions: Record<Exclude<Side, "base" | "original_tests">, Version> = {
    before,
    without_reproduction: await clone.carry(others, head, base),
    tests_only: await clone.carry(unnamed, head, before),
    after: head,
  };
  function versionFor({ side, command }: Trial, some: readonly TestEdit[] = []): Version | Promise<Version> {
    if (side === "base") return onBase(some);
    if (side !== "original_tests") return versions[side];
    // What one command runs as its script may be the code that another tests.
    const spared = scripts.filter((file) => !runsScript(command, file));
    return onHead(some, spared);
  }

  const testChanges = { unnamed, altered, edits };
  const proof = await judgeFix(
    candidate,
    testChanges,
    async (trial, some) => clone.run(await versionFor(trial, some), trial.command),
    onRun,
  );
  if (!proof.proven) return proof;

  const source = (await clone.changes(base, head))
    .map(({ file }) => file)
    .filter((file) => !tests.some((test) => test.file === file));
  const added = await addedSource(clone, candidate, source);
  async function objectToPasses(): Promise<string | undefined> {
    for (const run of uniqBy(proof.runs, ({ command }) => command)) {
      // Each command's first run is on the old code.
      const passingBase = run.outcome === "passed" ? await versionFor(run) : undefined;
      const objection = await whyPassProvesNothing(clone, candidate, added, {
        command: run.command,
        passingBase,
        before,
      });
      if (objection) return `${ROLES[run.role]} proves nothing (${run.command}). ${objection}`;
    }
    return undefined;
  }
  const objection = objectToSource(added) ?? (await objectToPasses());
  return objection ? { ...proof, proven: false, reason: objection } : proof;
}
