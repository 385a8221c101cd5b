import { pipeline } from "node:stream/promises";
import type { Command } from "commander";
import { endWithReader } from "./output.ts";

export function redactCommand(program: Command): void {
  program
    .command("redact")
    .description("copy standard input to standard output without its secrets")
    .action(async () => {
      const { loadSettings } = await import("../config/load.ts");
      const { redactorFor } = await import("../app/redactor.ts");
      const { redactStream } = await import("../redaction/stream.ts");
      const redact = redactorFor(loadSettings({ cwd: process.cwd(), variables: process.env }));
      endWithReader();
      // Ending a socket would end it for every other process that writes to it.
      await pipeline(process.stdin, (input) => redactStream(input, redact), process.stdout, { end: false });
    });
}
