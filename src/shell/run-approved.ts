import { execa } from "execa";
import type { Variables } from "../config/environment.ts";
import type { CommandResult } from "../incident/actions/events.ts";

const INHERITED = ["PATH", "HOME", "LANG", "TZ", "TMPDIR"];
const OUTPUT_CAP = 64 * 1024;

export interface RunOptions {
  cwd: string;
  variables: Variables;
  timeoutMs: number;
}

function killGroup(pid: number | undefined): void {
  try {
    if (pid) process.kill(-pid, "SIGKILL");
  } catch {
    // It ended by itself just now.
  }
}

/** Runs under `sh -c`, in its own process group so that the time limit also ends what it started. */
export async function runApproved(command: string, { cwd, variables, timeoutMs }: RunOptions): Promise<CommandResult> {
  const child = execa("sh", ["-c", command], {
    cwd,
    env: Object.fromEntries(INHERITED.map((name) => [name, variables[name]])),
    extendEnv: false,
    stdin: "ignore",
    all: true,
    buffer: false,
    detached: true,
    reject: false,
  });

  // Output past the cap is read and dropped: a talkative command must not be killed halfway through a change.
  let output = "";
  let dropped = false;
  child.all.setEncoding("utf8").on("data", (chunk: string) => {
    if (output.length < OUTPUT_CAP) output += chunk;
    else dropped = true;
  });

  let timedOut = false;
  const timer = setTimeout(() => {
    timedOut = true;
    killGroup(child.pid);
  }, timeoutMs);
  const { exitCode, durationMs, originalMessage } = await child.finally(() => clearTimeout(timer));

  return {
    exitCode: exitCode ?? null,
    timedOut,
    output: (output || originalMessage || "") + (dropped ? "\n[further output was not kept]" : ""),
    durationMs: Math.round(durationMs),
  };
}
