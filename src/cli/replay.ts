import { basename, resolve } from "node:path";
import type { Command } from "commander";
import { printDiagnosis } from "./print-diagnosis.ts";

export function replayCommand(program: Command): void {
  program
    .command("replay")
    .description("diagnose a recorded incident, with Claude too if a model is set up")
    .argument("<dir>", "a snapshot: alert.json, and any metrics, logs, traces, topology and changes")
    .option("--json", "print the DiagnosisResult")
    .action(async (dir: string, { json }: { json?: boolean }) => {
      const { loadSettings } = await import("../config/load.ts");
      const { replay } = await import("../app/replay.ts");
      const settings = loadSettings({ cwd: process.cwd(), variables: process.env });
      const snapshot = await (await import("../telemetry/snapshot/read.ts")).readSnapshot(dir);
      printDiagnosis(await replay(snapshot, basename(resolve(dir)), settings, new AbortController().signal), json);
    });
}
