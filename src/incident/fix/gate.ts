// The regression gate's rules: which runs make a proof, and what they must show. No model takes part.
import { z } from "zod";
import { duration } from "../text.ts";
import { type RunTrial, type TestEdit, withNeededEdits } from "./old-tests.ts";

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
  edits: readonly TestEdit[];
}

const NO_DRIFT: TestDrift = { unnamed: [], altered: [], edits: [] };

export function trialsFor({ reproduction, pinned, linked = [], suite }: TestCommands, drift: TestDrift): Trial[] {
  const reproduce = (side: Side): Trial => ({ role: "reproduction", side, command: reproduction });
  const kept = (side: Side): Trial[] => [
    ...pinned.map((command): Trial => ({ role: "pinned", side, command })),
    ...linked.map((command): Trial => ({ role: "linked", side, command })),
  ];
  const whole = (side: Side): Trial[] => (suite ? [{ role: "suite", side, command: suite }] : []);
  const reproducesInOldFile = drift.edits.some(({ isOfReproduction, isNewFile }) => isOfReproduction && !isNewFile);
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
    ...(drift.edits.length > 0 ? [...kept("original_tests"), ...whole("original_tests")] : []),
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

const list = (files: readonly string[]): string => [...new Set(files)].join(", ");

function consequence(run: TestRun, earlier: readonly TestRun[], { edits, unnamed }: TestDrift): string {
  if (run.outcome === "missing_program" && run.side === "before" && unnamed.length > 0) {
    return `That proves nothing either way. If it needs ${unnamed.join(", ")}, name that with --test-file.`;
  }
  if (run.side === "original_tests" && run.outcome !== "timed_out") {
    // A new reproduction is the least likely cause.
    const suspects = edits.filter(({ isNewFile, isOfReproduction }) => !isNewFile || !isOfReproduction);
    const files = list((suspects.length > 0 ? suspects : edits).map(({ file }) => file));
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

/** A run can fail for an innocent reason, which more runs show. There is no run when the trial does not apply. */
async function secondLook(
  failed: TestRun,
  runTrial: RunTrial,
  { edits }: TestDrift,
): Promise<{ run?: TestRun; corrected?: string[] }> {
  const { role, side, command, outcome } = failed;
  if (outcome !== "failed" && outcome !== "missing_program") return { run: failed };
  if (side === "original_tests") return withNeededEdits(failed, edits, runTrial);
  if (side !== "before" || role === "reproduction") return { run: failed };
  // A command such as `npm test` takes in the reproduction, or tests that follow a file to where the fix moves it.
  const others: Side[] = edits.length > 0 ? ["without_reproduction", "base"] : ["without_reproduction"];
  for (const other of others) {
    const trial = { role, side: other, command };
    const run = { ...trial, ...(await runTrial(trial)) };
    if (isAsRequired(run)) return { run };
  }
  return { run: failed };
}

/** Stops at the first run that is not as required, so a hang costs one time limit. */
export async function runTrials(
  trials: readonly Trial[],
  runTrial: RunTrial,
  { drift = NO_DRIFT, onRun }: { drift?: TestDrift; onRun?: (run: TestRun) => void } = {},
): Promise<{ runs: TestRun[]; objection?: string; corrected?: string[] }> {
  const runs: TestRun[] = [];
  const corrected: string[] = [];
  for (const trial of trials) {
    const { run, ...found } = await secondLook({ ...trial, ...(await runTrial(trial)) }, runTrial, drift);
    corrected.push(...(found.corrected ?? []));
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
  return { runs, corrected };
}

export async function judge(
  commands: TestCommands,
  drift: TestDrift,
  runTrial: RunTrial,
  onRun?: (run: TestRun) => void,
): Promise<Proof> {
  const { runs, objection, corrected = [] } = await runTrials(trialsFor(commands, drift), runTrial, { drift, onRun });
  if (objection) return { proven: false, reason: objection, runs };
  const sentences = [
    "The reproduction fails before the fix and passes after it.",
    runs.some(({ role }) => role !== "reproduction")
      ? "The tests around it pass before and after."
      : "No other test was named, so nothing around it was checked.",
    ...(corrected.length > 0 ? [`An old test now expects something else, in ${list(corrected)}.`] : []),
    ...(drift.altered.length > 0 ? [`It changes existing tests, so read those: ${list(drift.altered)}.`] : []),
  ];
  return { proven: true, reason: sentences.join(" "), runs };
}
