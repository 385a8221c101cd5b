import { type Command, Option } from "commander";
import type { Role } from "../app/bot.ts";

// One Ctrl-C arrives twice under `npm start`, which passes it on.
const ECHO_MS = 1000;

/** Resolves at the first signal. A later Ctrl-C ends the process at once. */
function askedToStop(): Promise<void> {
  let askedAt: number | undefined;
  return new Promise((resolve) => {
    function onSignal(signal: NodeJS.Signals): void {
      if (askedAt !== undefined) {
        if (signal === "SIGINT" && performance.now() - askedAt > ECHO_MS) process.exit(1);
        return;
      }
      askedAt = performance.now();
      if (signal === "SIGINT")
        console.error("Stopping, once any running command has ended. Ctrl-C again quits at once.");
      resolve();
    }
    process.on("SIGTERM", onSignal).on("SIGINT", onSignal);
  });
}

export function startCommand(program: Command): void {
  program
    .command("start")
    .description("run the bot")
    .addOption(
      new Option("--role <role>", "what this process does").choices(["all", "gateway", "worker"]).default("all"),
    )
    .action(async ({ role }: { role: Role }) => {
      const { loadSettings } = await import("../config/load.ts");
      const settings = loadSettings({ cwd: process.cwd(), variables: process.env, needsSlack: true });
      const { startBot } = await import("../app/bot.ts");
      // Heard from before the start, since a worker may begin a command before the gateway is open.
      const stopping = askedToStop();
      const bot = await startBot(settings, role);
      await stopping;
      await bot.stop();
      process.exit(0);
    });
}
