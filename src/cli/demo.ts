import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { type Command, InvalidArgumentError, Option } from "commander";
import type { Script } from "../../demo/headless.ts";
import { FAULTS } from "../../demo/shop/faults.ts";

function portNumber(value: string): number {
  if (!/^\d+$/.test(value) || Number(value) > 65535)
    throw new InvalidArgumentError("It must be a number from 0 to 65535.");
  return Number(value);
}

async function runDemo(options: Script & { headless: boolean; port: number }): Promise<void> {
  const interrupt = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => interrupt.abort());
  const { onStage } = await import("../../demo/stage.ts");
  const { readVariables } = await import("../config/load.ts");
  const staging = {
    cli: fileURLToPath(new URL("./main.js", import.meta.url)),
    variables: readVariables(process.cwd(), process.env),
    signal: interrupt.signal,
    progress: (line: string) => console.error(line),
  };

  const succeeded = await onStage(staging, async (stage) => {
    if (options.headless) return (await import("../../demo/headless.ts")).playHeadless(stage, options, staging);
    const page = await (await import("../../demo/page-server.ts")).servePage(stage, options.port);
    console.log(`\nOpen the stand-in workspace, and break the shop:\n\n  ${page.url}\n\nCtrl-C stops everything.`);
    if (!interrupt.signal.aborted) await once(interrupt.signal, "abort");
    page.close();
    return true;
  }).catch((error: unknown) => {
    if (!interrupt.signal.aborted) throw error;
    return !options.headless;
  });
  // Exiting at once could cut off output that is still on its way down a pipe.
  process.stdout.write("", () => process.exit(succeeded ? 0 : 1));
}

export function demoCommand(program: Command): void {
  program
    .command("demo")
    .description("run a whole incident on this machine, with no Slack, key or Docker")
    .option("--port <port>", "the page's port (default: any free one)", portNumber, 0)
    .option("--headless", "play the person's part, then print the channel and the postmortem", false)
    .addOption(
      new Option("--fault <fault>", "with --headless: what breaks").choices(Object.keys(FAULTS)).default("deploy"),
    )
    .option("--reject", "with --headless: reject the remedy", false)
    .action(runDemo);
}
