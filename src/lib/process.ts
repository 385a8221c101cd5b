import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { execa, type ResultPromise } from "execa";

/** Characters kept from each end of the output: the cause of a failure tends to come last. */
const KEPT = 32 * 1024;
/** How long output may trail the exit. A daemon that the program started may hold the pipes open for ever. */
const DRAIN_MS = 1000;
const OWN_GROUP = { extendEnv: false, detached: true, buffer: false, reject: false } as const;

export type Child = ResultPromise<typeof OWN_GROUP>;

export interface SpawnOptions {
  cwd?: string;
  /** All that the program gets: nothing is inherited. */
  env: Record<string, string | undefined>;
}

export interface RunOptions extends SpawnOptions {
  timeoutMs: number;
  /** Ends the program, and the call then throws. */
  signal?: AbortSignal;
  input?: string;
  /** Takes standard output, whole, which then stays out of `output`. */
  onStdout?(chunk: Buffer): void;
  /** Runs once the program has exited, to end what it left running. */
  afterExit?(child: Child): Promise<void>;
}

export interface Finished {
  exitCode: number | null;
  killedBy: NodeJS.Signals | null;
  timedOut: boolean;
  /** Why it never ran. */
  startError?: { code?: string; message: string };
  /** Both streams as they came. Past the cap, the start and the end. */
  output: string;
  durationMs: number;
}

/** Starts a program with no shell, in a process group of its own. */
export const startProcess = (program: string, args: readonly string[], { cwd, env }: SpawnOptions): Child =>
  execa(program, args, { ...OWN_GROUP, cwd, env });

/** Ends a child, with whatever it started. */
export function killGroup({ pid }: Child): void {
  try {
    if (pid) process.kill(-pid, "SIGKILL");
  } catch {
    // It has ended by itself.
  }
}

/** Waits for `exit`, and calls `kill` at the time limit or when the signal fires. */
export async function awaitExit<T>(
  exit: Promise<T>,
  kill: () => void,
  { timeoutMs, signal }: { timeoutMs: number; signal?: AbortSignal },
): Promise<{ value: T; timedOut: boolean }> {
  let timedOut = false;
  const timer = setTimeout(() => {
    timedOut = true;
    kill();
  }, timeoutMs);
  signal?.addEventListener("abort", kill);
  const value = await exit;
  clearTimeout(timer);
  signal?.removeEventListener("abort", kill);
  return { value, timedOut };
}

/** Output past the cap is read and dropped: a talkative command must not be killed halfway through a change. */
function cappedOutput(): { add(chunk: string): void; text(): string } {
  let [kept, dropped] = ["", false];
  return {
    add(chunk) {
      kept += chunk;
      if (kept.length > 2 * KEPT) [kept, dropped] = [kept.slice(0, KEPT) + kept.slice(-KEPT), true];
    },
    text() {
      if (!dropped) return kept;
      // Whole lines only: half a secret would get past redaction.
      const head = kept.slice(0, kept.lastIndexOf("\n", KEPT - 1) + 1);
      return `${head}[some output was not kept]\n${kept.slice(KEPT).replace(/^.*\n?/, "")}`;
    },
  };
}

/** Runs a program to its end. The time limit ends its whole process group. */
export async function runProcess(program: string, args: readonly string[], options: RunOptions): Promise<Finished> {
  const { signal, input, onStdout, afterExit } = options;
  signal?.throwIfAborted();
  const started = performance.now();
  const child = startProcess(program, args, options);
  const output = cappedOutput();
  child.stdin.end(input);
  child.stderr.setEncoding("utf8").on("data", output.add);
  if (onStdout) child.stdout.on("data", onStdout);
  else child.stdout.setEncoding("utf8").on("data", output.add);

  const exit = Promise.race([once(child, "exit").catch(() => {}), child]);
  const { timedOut } = await awaitExit(exit, () => killGroup(child), options);
  await afterExit?.(child);
  const result = await Promise.race([child, sleep(DRAIN_MS, undefined, { ref: false })]);
  signal?.throwIfAborted();

  const startError = child.pid ? undefined : { code: result?.code, message: result?.originalMessage ?? "" };
  return {
    exitCode: startError ? null : child.exitCode,
    killedBy: child.signalCode,
    timedOut,
    startError,
    output: output.text(),
    durationMs: Math.round(performance.now() - started),
  };
}
