import { type Command, Option } from "commander";
import type { Role } from "../app/bot.ts";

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
      const askedToStop = new Promise((resolve) => process.on("SIGTERM", resolve).on("SIGINT", resolve));
      const bot = await startBot(settings, role);
      await askedToStop;
      await bot.stop();
      process.exit(0);
    });
}
