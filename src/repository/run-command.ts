import { once } from "node:events";
import { constants } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { execa } from "execa";
import type { Variables } from "../config/environment.ts";
import type { TestResult } from "../incident/fix/gate.ts";
import { killGroup } from "../shell/processes.ts";
import { killStrays } from "./strays.ts";

const KEPT_OUTPUT = 64 * 1024;
const DRAIN_MS = 1000;
const KILLED = 128 + constants.signals.SIGKILL;

/** Printed from inside, so that a sandbox that fails to start is not taken for a test that fails. */
const STARTED = "[sitrep: started]\n";
const LAUNCHER = `printf '%s' "$0"; cd "./$2" || exit 127; exec sh -c "$1" 2>&1`;

/** A launcher that lacks its program exits with 1, as a failing test does. */
const MISSING_PROGRAM = [
  /^sh: (?:line )?\d+: (?:cannot open .+: No such file|.+: (?:command )?not found)$/m,
  /^ERROR: file or directory not found: /m,
  /unittest\/loader\.py", .+\n.+__import__.+\n(?:[ ^~]+\n)?ModuleNotFoundError/,
  /^\S*python[\d.]*: No module named \S+$/m,
  /^\S*python[\d.]*: can't open file /m,
  /^Could not find '.+'$/m,
  /^Error: Cannot find module '.+'\n(?:.*\n){1,20}\s+requireStack: \[\]/m,
  /^npm (?:error|ERR!) (?:Missing script|could not determine executable|code E(?:NOENT|NOTCACHED|AI_AGAIN))/m,
  /^make(?:\[\d+\])?: \*\*\* .*Error 12[67]$/m,
];

export interface Launch {
  prefix: readonly string[];
  cwd: string;
  /** Where in it the command runs. Entered from inside the sandbox, since it may be a link. */
  folder: string;
  env: Variables;
  timeoutMs: number;
  signal: AbortSignal;
}

function outcomeOf(exitCode: number | null, output: string): TestResult["outcome"] {
  if (exitCode === 0) return "passed";
  if (exitCode === null || exitCode === KILLED) return "not_run";
  const isMissing = exitCode === 126 || exitCode === 127 || MISSING_PROGRAM.some((pattern) => pattern.test(output));
  return isMissing ? "missing_program" : "failed";
}

/** Runs under `sh -c` in a process group of its own, and leaves none of it running. Keeps the end of the output. */
export async function runCommand(command: string, launch: Launch): Promise<TestResult> {
  const { prefix, cwd, folder, env, timeoutMs, signal } = launch;
  signal.throwIfAborted();
  const [program = "sh", ...args] = [...prefix, "sh", "-c", LAUNCHER, STARTED, command, folder];
  const options = { cwd, env, extendEnv: false, stdin: "ignore", detached: true, reject: false } as const;
  const child = execa(program, args, { ...options, all: true, buffer: false });

  let output = "";
  let started = false;
  child.all.setEncoding("utf8").on("data", (chunk: string) => {
    output += chunk;
    started ||= output.includes(STARTED);
    output = output.slice(-KEPT_OUTPUT);
  });

  const kill = (): void => killGroup(child);
  let timedOut = false;
  const timer = setTimeout(() => {
    timedOut = true;
    kill();
  }, timeoutMs);
  signal.addEventListener("abort", kill);
  await Promise.race([once(child, "exit").catch(() => {}), child]);
  clearTimeout(timer);
  signal.removeEventListener("abort", kill);
  kill();
  await killStrays(cwd);

  // A daemon that escaped both may hold the pipes open for ever.
  await Promise.race([child, sleep(DRAIN_MS, undefined, { ref: false })]);
  child.stdout.destroy();
  child.stderr.destroy();
  const result = await child;
  signal.throwIfAborted();

  // Colour codes are noise in Slack, and can hide a secret from redaction.
  const plain = stripVTControlCharacters(output).replace(STARTED, "");
  const exitCode = result.signal ? 128 + constants.signals[result.signal] : (result.exitCode ?? null);
  return {
    outcome: timedOut ? "timed_out" : started ? outcomeOf(exitCode, plain) : "not_run",
    exitCode,
    durationMs: Math.round(result.durationMs),
    output: plain || (started ? "" : (result.originalMessage ?? "")),
  };
}
