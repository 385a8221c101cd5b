import { SetupError } from "./errors.ts";
import { runProcess, type SpawnOptions } from "./process.ts";

type Variables = SpawnOptions["env"];

export interface GitOptions {
  input?: string;
  env?: Variables;
  signal?: AbortSignal;
  /** Exit codes that are an answer and not a failure. */
  allow?: readonly number[];
}

export type Git = (args: readonly string[], options?: GitOptions) => Promise<Buffer>;

const ASK_NOTHING = { GIT_TERMINAL_PROMPT: "0", GIT_OPTIONAL_LOCKS: "0", GIT_LITERAL_PATHSPECS: "1", LC_ALL: "C" };
const RUN_NOTHING = ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "-c", "gc.auto=0"];

const gitWith =
  (where: readonly string[], variables: Variables): Git =>
  async (args, { input, env, signal, allow = [] } = {}) => {
    const stdout: Buffer[] = [];
    const { exitCode, startError, output } = await runProcess("git", [...where, ...RUN_NOTHING, ...args], {
      env: { ...variables, ...ASK_NOTHING, ...env },
      input,
      signal,
      timeoutMs: 600_000,
      onStdout: (chunk) => stdout.push(chunk),
    });
    if (startError?.code === "ENOENT") throw new SetupError("git is not installed, or is not on the PATH.");
    if (exitCode === 0 || allow.includes(exitCode ?? -1)) return Buffer.concat(stdout);
    throw new Error(
      `git ${args[0]}: ${output.trim() || startError?.message || `it ended with ${exitCode ?? "a signal"}`}`,
    );
  };

/** For reading a person's checkout. Their own settings apply, since `safe.directory` is among them. */
export const gitInCheckout = (dir: string, { PATH, HOME, XDG_CONFIG_HOME }: Variables): Git =>
  gitWith(["-C", dir], { PATH, HOME, XDG_CONFIG_HOME });

/** For a bare repository of Sitrep's making. No settings apply, so no attribute in it can name a filter to run. */
export const gitInBare = (dir: string, { PATH }: Variables): Git =>
  gitWith(["--git-dir", dir], { PATH, GIT_CONFIG_NOSYSTEM: "1", GIT_CONFIG_GLOBAL: "/dev/null" });

export const lineOf = (output: Buffer): string => output.toString().trim();

/** The records of a command that was given `-z`. */
export const recordsOf = (output: Buffer): string[] => output.toString().split("\0").slice(0, -1);
