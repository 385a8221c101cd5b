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

export interface Net {
  reproduction: string;
  pinned: readonly string[];
  linked?: readonly string[];
  /** Runs every test, the reproduction too, so its "before" is the base without the new tests. */
  suite?: string;
}

/** How the two sides differ in their tests, beyond the named files that are carried onto the base. */
export interface TestDrift {
  unnamed: readonly string[];
  /** Tests of the base that the head changes or deletes. */
  altered: readonly string[];
}

export const Proof = z.object({ proven: z.boolean(), reason: z.string(), runs: z.array(TestRun) });
export type Proof = z.infer<typeof Proof>;

/** Twice, so that a test that fails by chance is less likely to pass for a reproduction. */
export const reproductionTrials = (command: string, side: Side = "before"): Trial[] => [
  { role: "reproduction", side, command },
  { role: "reproduction", side, command },
];

export function trialsFor({ reproduction, pinned, linked = [], suite }: Net, drift: TestDrift): Trial[] {
  const kept = (side: Side): Trial[] => [
    ...pinned.map((command): Trial => ({ role: "pinned", side, command })),
    ...linked.map((command): Trial => ({ role: "linked", side, command })),
  ];
  const whole = (side: Side): Trial[] => (suite ? [{ role: "suite", side, command: suite }] : []);
  const testsOnly: Trial = { role: "reproduction", side: "tests_only", command: reproduction };
  return [
    ...reproductionTrials(reproduction),
    ...(drift.unnamed.length > 0 ? [testsOnly] : []),
    ...kept("before"),
    ...whole("base"),
    ...reproductionTrials(reproduction, "after"),
    ...kept("after"),
    ...(drift.altered.length > 0 ? kept("original_tests") : []),
    ...whole("after"),
  ];
}

const isFixed = ({ side }: Trial): boolean => side === "after" || side === "original_tests";

export const isAsRequired = (run: TestRun): boolean =>
  run.outcome === (run.role === "reproduction" && !isFixed(run) ? "failed" : "passed");

export function describeOutcome({ outcome, exitCode, durationMs, rewritten = [] }: TestResult): string {
  return {
    passed: "passed",
    failed: `failed with exit code ${exitCode}`,
    timed_out: `timed out after ${duration(durationMs)}`,
    missing_program: "could not start: a program was not found, or is not executable",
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

function consequence(run: TestRun, { altered, unnamed }: TestDrift): string {
  if (run.outcome !== "passed" && run.outcome !== "failed") return "That proves nothing either way.";
  if (run.side === "tests_only") return `A change to ${unnamed.join(", ")} makes it pass without the fix.`;
  if (run.side === "original_tests") return `A test was weakened or removed: look at ${altered.join(", ")}.`;
  if (run.role === "reproduction") {
    return isFixed(run) ? "The bug is not fixed." : "It must fail on the old code, twice, to reproduce the bug.";
  }
  return isFixed(run) ? "The fix breaks behaviour that worked." : "It must pass on the old code to pin anything.";
}

/** Why these runs do not meet these trials. A trial with no run is an objection too. */
export function objectionTo(
  trials: readonly Trial[],
  runs: readonly TestRun[],
  drift: TestDrift = { altered: [], unnamed: [] },
): string | undefined {
  for (const [index, { role, side, command }] of trials.entries()) {
    const run = runs[index];
    if (run?.role !== role || run.side !== side || run.command !== command) {
      return `${ROLES[role]} was not run ${SIDES[side]}.`;
    }
    if (!isAsRequired(run)) return `${describeRun(run)} (${command}). ${consequence(run, drift)}`;
  }
  return undefined;
}

export function judge(net: Net, drift: TestDrift, runs: TestRun[]): Proof {
  const objection = objectionTo(trialsFor(net, drift), runs, drift);
  if (objection) return { proven: false, reason: objection, runs };
  const around = runs.some(({ role }) => role !== "reproduction")
    ? "The tests around it pass before and after."
    : "No other test was named, so nothing around it was checked.";
  return { proven: true, reason: `The reproduction fails before the fix and passes after it. ${around}`, runs };
}
