// The proof of a fix: which runs make it, and what they must show. No model takes part.
import { z } from "zod";
import { formatDuration } from "../../lib/text.ts";

export const TestResult = z.object({
  /** Only `passed` and `failed` say anything about the code. */
  outcome: z.enum(["passed", "failed", "timed_out", "missing_program", "not_run", "rewrote_files"]),
  exitCode: z.int().nullable(),
  durationMs: z.number(),
  rewritten: z.array(z.string()).optional(),
  /** The marks that its tests left to show how they ended, where they were made to. */
  marks: z.array(z.number()).optional(),
  output: z.string(),
});
export type TestResult = z.infer<typeof TestResult>;

const SIDES = {
  base: "on the untouched base",
  before: "before the fix",
  without_reproduction: "before the fix, without the reproduction",
  tests_only: "with every test change but no fix",
  after: "after the fix",
  original_tests: "after the fix, with the base's tests",
} as const;
export type Side = keyof typeof SIDES;

export const Trial = z.object({
  role: z.enum(["reproduction", "pinned", "linked", "suite"]),
  side: z.enum(Object.keys(SIDES) as Side[]),
  command: z.string(),
});
export type Trial = z.infer<typeof Trial>;

export const TestRun = z.object({ ...Trial.shape, ...TestResult.shape });
export type TestRun = z.infer<typeof TestRun>;

export const Proof = z.object({ proven: z.boolean(), reason: z.string(), runs: z.array(TestRun) });
export type Proof = z.infer<typeof Proof>;

export interface TestCommands {
  reproduction: string;
  pinned: readonly string[];
  linked?: readonly string[];
  /** Runs every test, the reproduction too, so its "before" is the base without the new tests. */
  suite?: string;
}

/** One block of lines that the head changes in a test, or a whole file that it adds or deletes. */
export interface TestEdit {
  file: string;
  isNewFile: boolean;
  /** Whether it is carried onto the "before" side. */
  isNamed: boolean;
  isOfReproduction: boolean;
  /** Whether it marks a test as the only one to run. */
  isExclusive: boolean;
}

/** Given edits, the side's tests are the base's with only those. */
export type RunTrial = (trial: Trial, edits?: readonly TestEdit[]) => Promise<TestResult>;

/** Stops at the first run that is not as required, so a hang costs one time limit. */
export type RunTrials = (
  trials: readonly Trial[],
  runTrial: RunTrial,
) => Promise<{ runs: TestRun[]; objection?: string }>;

/** How the two sides differ in their tests, beyond the named files that are carried onto the base. */
export interface TestChanges {
  /** What the head changes in its tests, or adds for them to load, and nobody named. */
  unnamed: readonly string[];
  /** Tests of the base that the head changes or deletes. */
  altered: readonly string[];
  edits: readonly TestEdit[];
}

export function trialsFor(
  { reproduction, pinned, linked = [], suite }: TestCommands,
  testChanges: TestChanges,
): Trial[] {
  const reproduce = (side: Side): Trial => ({ role: "reproduction", side, command: reproduction });
  const kept = (side: Side): Trial[] => [
    ...pinned.map((command): Trial => ({ role: "pinned", side, command })),
    ...linked.map((command): Trial => ({ role: "linked", side, command })),
  ];
  const whole = (side: Side): Trial[] => (suite ? [{ role: "suite", side, command: suite }] : []);
  const reproducesInOldFile = testChanges.edits.some(
    ({ isOfReproduction, isNewFile }) => isOfReproduction && !isNewFile,
  );
  return [
    reproduce("before"),
    reproduce("before"),
    ...(testChanges.unnamed.length > 0 ? [reproduce("tests_only")] : []),
    ...kept("before"),
    ...whole("base"),
    reproduce("after"),
    reproduce("after"),
    // Taking the fix away must bring the failure back, or else it was time that mended it.
    reproduce("before"),
    ...kept("after"),
    ...whole("after"),
    ...(testChanges.edits.length > 0 ? [...kept("original_tests"), ...whole("original_tests")] : []),
    ...(reproducesInOldFile ? [reproduce("original_tests")] : []),
  ];
}

const isFixed = ({ side }: Trial): boolean => side === "after" || side === "original_tests";

const isConclusive = ({ outcome }: TestResult): boolean => outcome === "passed" || outcome === "failed";

export const isAsRequired = (run: TestRun): boolean =>
  run.outcome === (run.role === "reproduction" && !isFixed(run) ? "failed" : "passed");

export function describeOutcome({ outcome, exitCode, durationMs, rewritten = [] }: TestResult): string {
  return {
    passed: "passed",
    failed: `failed with exit code ${exitCode}`,
    timed_out: `timed out after ${formatDuration(durationMs)}`,
    missing_program: "could not start (program or script not found)",
    not_run: "did not run to its end",
    rewrote_files: `rewrote tracked files (${rewritten.join(", ")})`,
  }[outcome];
}

export const ROLES = {
  reproduction: "The reproduction",
  pinned: "A pinned test",
  linked: "A linked test",
  suite: "The test suite",
} as const;

export const describeRun = (run: TestRun): string => `${ROLES[run.role]} ${describeOutcome(run)} ${SIDES[run.side]}`;

export const fileList = (files: readonly string[]): string => [...new Set(files)].join(", ");

export function consequence(run: TestRun, earlier: readonly TestRun[], { edits, unnamed }: TestChanges): string {
  if (run.outcome === "missing_program" && run.side === "before" && unnamed.length > 0) {
    return `That proves nothing either way. If it needs ${unnamed.join(", ")}, name that with --test-file.`;
  }
  if (run.side === "original_tests" && run.outcome !== "timed_out") {
    // A new reproduction is the least likely cause.
    const suspects = edits.filter(({ isNewFile, isOfReproduction }) => !isNewFile || !isOfReproduction);
    const files = fileList((suspects.length > 0 ? suspects : edits).map(({ file }) => file));
    const advice =
      run.role === "pinned" || run.role === "linked"
        ? "If the test had to change, make it part of the reproduction and do not keep it"
        : "If the test asserted the bug, correct it in place, as part of the reproduction, so that it fails on the old code";
    return `The fix breaks what an old test checks, and that test was weakened, removed or adapted: look at ${files}. ${advice}. Commit a refactoring to the base first.`;
  }
  if (!isConclusive(run)) return "That proves nothing either way.";
  if (earlier.some(({ role, side, command }) => role === run.role && side === run.side && command === run.command)) {
    return "It is flaky: an earlier run on the same code ended the other way.";
  }
  if (run.side === "tests_only") {
    return `It fails on the old code only for want of the head's ${unnamed.join(", ")}, so it shows no bug. If the fix moves code, commit the move to the base first.`;
  }
  if (run.role === "reproduction") {
    return isFixed(run) ? "The bug is not fixed." : "It must fail on the old code, twice, to reproduce the bug.";
  }
  return isFixed(run) ? "The fix breaks behaviour that worked." : "It must pass on the old code to pin anything.";
}
