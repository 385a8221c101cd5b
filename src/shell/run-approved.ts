import { spawn } from "node:child_process";
import type { CommandResult } from "../incident/actions/events.ts";
import type { ChildEnvironment } from "./environment.ts";
import { killGroup } from "./processes.ts";

/** Characters kept from each end of the output: the cause of a failure tends to come last. */
const KEPT = 32 * 1024;
/** How long output may trail the shell's exit. A daemon that it started may hold the pipes open for ever. */
const DRAIN_MS = 1000;

export interface RunOptions {
  cwd: string;
  env: ChildEnvironment;
  timeoutMs: number;
}

/** Runs under `sh -c`, in its own process group so that the time limit also ends what it started. */
export function runApproved(command: string, { cwd, env, timeoutMs }: RunOptions): Promise<CommandResult> {
  if (command.includes("\0")) {
    return Promise.resolve({ exitCode: null, timedOut: false, output: "No shell can take a NUL byte.", durationMs: 0 });
  }
  const started = performance.now();
  const child = spawn("/bin/sh", ["-c", "--", command], {
    cwd,
    env,
    stdio: ["ignore", "pipe", "pipe"],
    detached: true,
  });

  // Output past the cap is read and dropped: a talkative command must not be killed halfway through a change.
  let output = "";
  let dropped = false;
  const keep = (chunk: string): void => {
    output += chunk;
    if (output.length <= 2 * KEPT) return;
    output = output.slice(0, KEPT) + output.slice(-KEPT);
    dropped = true;
  };
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", keep);

  let timedOut = false;
  let timer = setTimeout(() => {
    timedOut = true;
    killGroup(child);
  }, timeoutMs);

  return new Promise((resolve) => {
    const finish = (exitCode: number | null): void => {
      clearTimeout(timer);
      // Whole lines only: half a secret would get past redaction.
      const [head, tail] = [
        output.slice(0, output.lastIndexOf("\n", KEPT - 1) + 1),
        output.slice(KEPT).replace(/^.*\n?/, ""),
      ];
      resolve({
        exitCode,
        timedOut,
        output: dropped ? `${head}[some output was not kept]\n${tail}` : output,
        durationMs: Math.round(performance.now() - started),
      });
    };
    child.on("close", finish);
    child.on("exit", (exitCode) => {
      clearTimeout(timer);
      timer = setTimeout(finish, DRAIN_MS, exitCode);
    });
    child.on("error", (error) => {
      keep(`The shell could not start in ${cwd}: ${error.message}`);
      finish(null);
    });
  });
}
