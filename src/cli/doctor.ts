import type { Command } from "commander";
import { pluralize } from "../lib/text.ts";

const MARKS = { ok: "ok  ", warn: "note", fail: "FAIL" };

export function doctorCommand(program: Command): void {
  program
    .command("doctor")
    .description("check the set-up, and say how to fix what is wrong")
    .action(async () => {
      const { loadSettings } = await import("../config/load.ts");
      const settings = loadSettings({ cwd: process.cwd(), variables: process.env });
      const findings = await (await import("../app/doctor/examine.ts")).examine(settings);
      for (const { status, subject, detail, fix } of findings) {
        console.log(`${MARKS[status]}  ${subject}: ${detail}${fix ? `\n      ${fix}` : ""}`);
      }
      const failures = findings.filter(({ status }) => status === "fail").length;
      console.log(failures > 0 ? `\n${pluralize(failures, "problem")} to fix.` : "\nReady to start.");
      process.exitCode = failures > 0 ? 1 : 0;
    });
}
