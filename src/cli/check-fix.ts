import { type Command, InvalidArgumentError } from "commander";
import type { FixToCheck } from "../fix/check-fix.ts";
import { USUAL_DEPENDENCIES } from "../incident/fix/files.ts";
import type { TestRun } from "../incident/fix/proof.ts";
import { InputError, messageOf } from "../lib/errors.ts";

const DAY_SECONDS = 86_400;
const LINES_SHOWN = 40;

function seconds(text: string): number {
  const value = Number(text);
  if (!(value > 0 && value <= DAY_SECONDS)) throw new InvalidArgumentError("It must be seconds, up to a day.");
  return value;
}

/** The rules are loaded only now, as the other commands need none of them. */
async function runPrinter(): Promise<(run: TestRun) => void> {
  const { describeRun, isAsRequired } = await import("../incident/fix/proof.ts");
  return (run) => {
    console.log(`${isAsRequired(run) ? "✓" : "✗"} ${describeRun(run)}: ${run.command}`);
    const output = isAsRequired(run) ? "" : run.output.trimEnd().split("\n").slice(-LINES_SHOWN).join("\n");
    if (output) console.log(output.replace(/^/gm, "    "));
  };
}

async function run({ json, ...given }: FixToCheck & { json?: boolean }): Promise<void> {
  const { checkFix } = await import("../fix/check-fix.ts");
  const interrupt = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => interrupt.abort());

  const onRun = json ? undefined : await runPrinter();
  const proof = await checkFix(given, process.env, interrupt.signal, onRun).catch((error: unknown) => {
    if (error instanceof InputError) throw error;
    return { proven: false, reason: interrupt.signal.aborted ? "It was interrupted." : messageOf(error), runs: [] };
  });
  process.exitCode = proof.proven ? 0 : 1;
  console.log(json ? JSON.stringify(proof, null, 2) : `${proof.proven ? "Proven" : "Not proven"}. ${proof.reason}`);
}

export function checkFixCommand(program: Command): void {
  program
    .command("check-fix")
    .description("prove that a fix turns a failing test into a passing one, and breaks no other")
    .option("--repo <dir>", "the git repository, or the folder of it in which commands run", ".")
    .requiredOption("--base <ref>", "the code with the bug")
    .requiredOption("--head <ref>", "the code with the fix")
    .option("--test-file <path...>", "a test file to take from the head onto the base", [])
    .requiredOption("--repro <command>", "must fail before the fix and pass after it")
    .option("--keep <command...>", "must pass before and after", [])
    .option("--dependency <folder...>", "an untracked folder that the tests need", USUAL_DEPENDENCIES)
    .option("--timeout <seconds>", "the time limit of each run", seconds, 120)
    .option("--json", "print the verdict and every run as JSON")
    .action(run);
}
