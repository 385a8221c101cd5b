import type { ChildProcess } from "node:child_process";

/** Ends a child that leads a process group, with whatever it started. */
export function killGroup({ pid }: Pick<ChildProcess, "pid">): void {
  try {
    if (pid) process.kill(-pid, "SIGKILL");
  } catch {
    // It has ended by itself.
  }
}
