import { judge, type Proof, type Side, type TestRun, type Trial } from "../incident/fix/gate.ts";
import type { Candidate, Clone, Version } from "../incident/fix/workshop.ts";
import { driftOf } from "./drift.ts";

/** The regression gate: builds each side of the comparison, and runs the trials on them. */
export async function prove(clone: Clone, candidate: Candidate, onRun?: (run: TestRun) => void): Promise<Proof> {
  const { base, head, testFiles, reproductionFiles = testFiles } = candidate;
  const drift = await driftOf(clone, candidate);
  const apartFromReproduction = (files: readonly string[]): string[] =>
    files.filter((file) => !reproductionFiles.includes(file));

  const before = await clone.carry(testFiles, head, base);
  const versions: Record<Side, Version> = {
    base,
    before,
    without_reproduction: await clone.carry(apartFromReproduction(testFiles), head, base),
    before_original_tests: await clone.carry(drift.altered, base, before),
    tests_only: await clone.carry(drift.unnamed, head, before),
    after: head,
    original_tests: await clone.carry(drift.altered, base, head),
  };
  // An old test that asserted the bug is rightly corrected, and is then part of the reproduction.
  const originalSuite = await clone.carry(apartFromReproduction(drift.altered), base, head);
  const versionFor = ({ role, side }: Trial): Version =>
    role === "suite" && side === "original_tests" ? originalSuite : versions[side];

  return judge(candidate, drift, (trial) => clone.run(versionFor(trial), trial.command), onRun);
}
