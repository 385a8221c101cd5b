import { isTestFile } from "../incident/fix/files.ts";
import { isAsRequired, judge, type Proof, type Side, type TestRun, trialsFor } from "../incident/fix/gate.ts";
import type { Candidate, Clone, FileChange, Version } from "../incident/fix/workshop.ts";

/** The regression gate. It stops at the first run that is not as required, so a hang costs one time limit. */
export async function prove(clone: Pick<Clone, "changes" | "carry" | "run">, candidate: Candidate): Promise<Proof> {
  const { base, head, testFiles, testPaths, reproduction } = candidate;
  const named = reproduction.split(/[\s'"=;&|]+/).map((word) => word.replace(/^\.\//, ""));
  // A script that the reproduction names and the base lacks would "fail" there just by being absent.
  const isTest = ({ file, kind }: FileChange): boolean =>
    testFiles.includes(file) || isTestFile(file, testPaths) || (kind === "added" && named.includes(file));
  const tests = (await clone.changes(base, head)).filter(isTest);
  const drift = {
    unnamed: tests.map(({ file }) => file).filter((file) => !testFiles.includes(file)),
    altered: tests.filter(({ kind }) => kind !== "added").map(({ file }) => file),
  };
  const versions: Record<Side, Version> = {
    base,
    before: await clone.carry(testFiles, head, base),
    tests_only: await clone.carry([...testFiles, ...drift.unnamed], head, base),
    after: head,
    original_tests: await clone.carry(drift.altered, base, head),
  };

  const runs: TestRun[] = [];
  for (const trial of trialsFor(candidate, drift)) {
    const run = { ...trial, ...(await clone.run(versions[trial.side], trial.command)) };
    runs.push(run);
    if (!isAsRequired(run)) break;
  }
  return judge(candidate, drift, runs);
}
