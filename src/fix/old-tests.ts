// Whether a fix's edits to the tests hide a failure. Runs decide it, by leaving edits out.
import type { RunTrial, TestEdit, TestResult, TestRun } from "../incident/fix/proof.ts";

/** What is left of `all` once everything that is not needed has been dropped, by halves. */
export async function minimalSubset<T>(
  all: readonly T[],
  areEnough: (some: readonly T[]) => Promise<boolean>,
  inQuestion = all,
): Promise<readonly T[]> {
  if (inQuestion.length === 0) return all;
  const rest = all.filter((one) => !inQuestion.includes(one));
  if (await areEnough(rest)) return rest;
  if (inQuestion.length === 1) return all;
  // The later half goes first, since what comes later may use what comes earlier.
  const middle = Math.floor(inQuestion.length / 2);
  return minimalSubset(
    await minimalSubset(all, areEnough, inQuestion.slice(middle)),
    areEnough,
    inQuestion.slice(0, middle),
  );
}

/**
 * A second look at a command that fails on the fix with the base's tests. It gives the run that counts. There is none
 * if the command has no old test to run, or if a test that asserted the bug was corrected.
 */
export async function withNeededEdits(
  failed: TestRun,
  edits: readonly TestEdit[],
  runTrial: RunTrial,
): Promise<{ run?: TestRun; corrected?: string[] }> {
  const { role, command } = failed;
  const onOldCode = (some: readonly TestEdit[]): Promise<TestResult> => runTrial({ role, command, side: "base" }, some);
  const onFix = (some: readonly TestEdit[]): Promise<TestResult> =>
    runTrial({ role, command, side: "original_tests" }, some);
  const passes = (run: typeof onFix) => async (some: readonly TestEdit[]) => (await run(some)).outcome === "passed";

  if (role === "pinned" || role === "linked") {
    // A kept command may name a new test. It gets the edits that it cannot do without on the old code, and no other.
    if (await passes(onOldCode)([])) return { run: failed };
    const named = edits.filter(({ isNamed }) => isNamed);
    for (const enough of [named, named.filter(({ isOfReproduction }) => !isOfReproduction)]) {
      if (!(await passes(onOldCode)(enough))) continue;
      return { run: { ...failed, ...(await onFix(await minimalSubset(enough, passes(onOldCode)))) } };
    }
    return { run: failed };
  }

  if (role === "reproduction" && ["failed", "missing_program"].includes((await onOldCode([])).outcome)) return {};
  // An old test may have asserted the bug. Then the edits that mend it fail on the old code, which a skip does not.
  const allowed = edits.filter(({ isExclusive, isOfReproduction }) => isOfReproduction && !isExclusive);
  if (!(await passes(onFix)(allowed))) return { run: failed };
  const needed = await minimalSubset(allowed, passes(onFix));
  const isCorrection = needed.some(({ isNewFile }) => !isNewFile) && (await onOldCode(needed)).outcome === "failed";
  return isCorrection ? { corrected: needed.map(({ file }) => file) } : { run: failed };
}
