import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { stringify } from "yaml";
import { startBot } from "../../src/app/bot.ts";
import { loadSettings } from "../../src/config/load.ts";
import { CLI, until } from "./basics.ts";

export const writeConfig = (dir, config) => writeFileSync(join(dir, "sitrep.yml"), stringify(config));

/** The bot in this process, which is quick to start. */
export async function runInProcess({ dir, variables, logs, role }) {
  const settings = loadSettings({ cwd: dir, variables, needsSlack: true });
  const bot = await startBot(settings, role, { write: (line) => logs.push(line) });
  return { url: `http://127.0.0.1:${bot.port}`, stop: bot.stop };
}

/** The built bot in a process of its own, which can be killed. */
export async function runBuilt({ dir, variables, logs, role = "all" }) {
  const options = { cwd: dir, env: variables, extendEnv: false, reject: false, buffer: false, all: true };
  const child = execa(process.execPath, [CLI, "start", "--role", role], options);
  let output = "";
  child.all.on("data", (chunk) => {
    output += chunk;
    logs.push(String(chunk));
  });
  const ready = /"port":(\d+).*Sitrep is running/;
  await until(() => ready.test(output) || child.exitCode !== null, 90_000);
  if (!ready.test(output)) throw new Error(`The bot did not start:\n${output}`);
  const stop = (signal = "SIGTERM") => {
    child.kill(signal);
    return child;
  };
  return { url: `http://127.0.0.1:${ready.exec(output)[1]}`, pid: child.pid, stop };
}
