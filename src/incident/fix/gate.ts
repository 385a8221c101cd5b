// The regression gate's rules: which runs make a proof, and what they must show. No model takes part.
import { z } from "zod";
import { duration } from "../text.ts";

export const TestResult = z.object({
  /** Only `passed` and `failed` say anything about the code. */
  outcome: z.enum(["passed", "failed", "timed_out", "missing_program", "not_run", "rewrote_files"]),
  exitCode: z.int().nullable(),
  durationMs: z.number(),
  rewritten: z.array(z.string()).optional(),
  output: z.string(),
});
export type TestResult = z.infer<typeof TestResult>;

const SIDES = {
  base: "on the untouched base",
  before: "before the fix",
  without_reproduction: "before the fix, without the reproduction",
  before_original_tests: "before the fix, with the base's tests",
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

/** How the two sides differ in their tests, beyond the named files that are carried onto the base. */
export interface TestDrift {
  /** What the head changes in its tests, or adds for them to load, and nobody named. */
  unnamed: readonly string[];
  /** Tests of the base that the head changes or deletes. */
  altered: readonly string[];
  /** Those of them that lose a line. */
  rewritten: readonly string[];
}

const NO_DRIFT: TestDrift = { unnamed: [], altered: [], rewritten: [] };

export type RunTrial = (trial: Trial) => Promise<TestResult>;

export function trialsFor({ reproduction, pinned, linked = [], suite }: TestCommands, drift: TestDrift): Trial[] {
  const reproduce = (side: Side): Trial => ({ role: "reproduction", side, command: reproduction });
  const kept = (side: Side): Trial[] => [
    ...pinned.map((command): Trial => ({ role: "pinned", side, command })),
    ...linked.map((command): Trial => ({ role: "linked", side, command })),
  ];
  const whole = (side: Side): Trial[] => (suite ? [{ role: "suite", side, command: suite }] : []);
  return [
    reproduce("before"),
    reproduce("before"),
    ...(drift.unnamed.length > 0 ? [reproduce("tests_only")] : []),
    ...kept("before"),
    ...whole("base"),
    reproduce("after"),
    reproduce("after"),
    // Taking the fix away must bring the failure back, or else it was time that mended it.
    reproduce("before"),
    ...kept("after"),
    ...whole("after"),
    ...(drift.altered.length > 0 ? [...kept("original_tests"), ...whole("original_tests")] : []),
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
    timed_out: `timed out after ${duration(durationMs)}`,
    missing_program: "could not start (program or script not found)",
    not_run: "did not run to its end",
    rewrote_files: `rewrote tracked files (${rewritten.join(", ")})`,
  }[outcome];
}

const ROLES = {
  reproduction: "The reproduction",
  pinned: "A pinned test",
  linked: "A linked test",
  suite: "The test suite",
} as const;

export const describeRun = (run: TestRun): string => `${ROLES[run.role]} ${describeOutcome(run)} ${SIDES[run.side]}`;

function consequence(run: TestRun, earlier: readonly TestRun[], { altered, unnamed }: TestDrift): string {
  if (run.outcome === "missing_program" && run.side === "before" && unnamed.length > 0) {
    return `That proves nothing either way. If it needs ${unnamed.join(", ")}, name that with --test-file.`;
  }
  if (run.side === "original_tests" && run.outcome !== "timed_out") {
    return `A test was weakened or removed: look at ${altered.join(", ")}.`;
  }
  if (!isConclusive(run)) return "That proves nothing either way.";
  if (earlier.some(({ role, side, command }) => role === run.role && side === run.side && command === run.command)) {
    return "It is flaky: an earlier run on the same code ended the other way.";
  }
  if (run.side === "tests_only") {
    return `It fails on the old code only for want of the head's ${unnamed.join(", ")}, so it shows no bug.`;
  }
  if (run.role === "reproduction") {
    return isFixed(run) ? "The bug is not fixed." : "It must fail on the old code, twice, to reproduce the bug.";
  }
  return isFixed(run) ? "The fix breaks behaviour that worked." : "It must pass on the old code to pin anything.";
}

/** A kept test can fail for an innocent reason, which one more run shows. Undefined when the trial does not apply. */
async function secondLook(failed: TestRun, runTrial: RunTrial, drift: TestDrift): Promise<TestRun | undefined> {
  const { role, side, command } = failed;
  if (role === "reproduction" || role === "suite" || failed.outcome !== "failed") return failed;
  const on = async (other: Side): Promise<TestRun> => {
    const trial = { role, side: other, command };
    return { ...trial, ...(await runTrial(trial)) };
  };
  if (side === "before") {
    // A command such as `npm test` takes in the reproduction, which is meant to fail.
    const run = await on("without_reproduction");
    return isAsRequired(run) ? run : failed;
  }
  // The command picks a test that the head adds to an old file, so it never could pass with the base's tests.
  const mayBeNew = side === "original_tests" && drift.rewritten.length === 0;
  return mayBeNew && (await on("before_original_tests")).outcome === "failed" ? undefined : failed;
}

/** Stops at the first run that is not as required, so a hang costs one time limit. */
export async function runTrials(
  trials: readonly Trial[],
  runTrial: RunTrial,
  { drift = NO_DRIFT, onRun }: { drift?: TestDrift; onRun?: (run: TestRun) => void } = {},
): Promise<{ runs: TestRun[]; objection?: string }> {
  const runs: TestRun[] = [];
  for (const trial of trials) {
    const run = await secondLook({ ...trial, ...(await runTrial(trial)) }, runTrial, drift);
    if (!run) continue;
    onRun?.(run);
    if (!isAsRequired(run)) {
      return {
        runs: [...runs, run],
        objection: `${describeRun(run)} (${run.command}). ${consequence(run, runs, drift)}`,
      };
    }
    runs.push(run);
  }
  return { runs };
}

export async function judge(
  commands: TestCommands,
  drift: TestDrift,
  runTrial: RunTrial,
  onRun?: (run: TestRun) => void,
): Promise<Proof> {
  const { runs, objection } = await runTrials(trialsFor(commands, drift), runTrial, { drift, onRun });
  if (objection) return { proven: false, reason: objection, runs };
  const sentences = [
    "The reproduction fails before the fix and passes after it.",
    runs.some(({ role }) => role !== "reproduction")
      ? "The tests around it pass before and after."
      : "No other test was named, so nothing around it was checked.",
    ...(drift.rewritten.length > 0
      ? [`It rewrites existing tests, so read those: ${drift.rewritten.join(", ")}.`]
      : []),
  ];
  return { proven: true, reason: sentences.join(" "), runs };
}
