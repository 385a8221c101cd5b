import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import { type Command, InvalidArgumentError } from "commander";
import { messageOf, SetupError } from "../lib/errors.ts";

function httpsUrl(value: string): string {
  if (URL.parse(value)?.protocol !== "https:") throw new InvalidArgumentError("Slack needs an https:// address.");
  return value;
}

function create(name: string, content: string, mode = 0o644): void {
  const kept = existsSync(name);
  try {
    if (!kept) writeFileSync(name, content, { flag: "wx", mode });
  } catch (error) {
    throw new SetupError(`Cannot write ${name}: ${messageOf(error)}`);
  }
  console.log(kept ? `Kept ${name}, which exists already.` : `Wrote ${name}.`);
}

const nextSteps = (link: string, http: boolean): string => `
1. Create the Slack app (${http ? "HTTP mode" : "Socket Mode; for HTTP mode, run init again with --url"}):

${link}

2. Under Install App, install it. Put its Bot User OAuth Token in .env as SLACK_BOT_TOKEN.
3. Under Basic Information, ${
  http
    ? "copy the Signing Secret into .env as SLACK_SIGNING_SECRET."
    : "generate an App-Level Token with connections:write. Put it in .env as SLACK_APP_TOKEN."
}
4. Name the approvers in sitrep.yml.
5. Run \`npx sitrep doctor\`, then \`npx sitrep start\`.`;

export function initCommand(program: Command): void {
  program
    .command("init")
    .description("write sitrep.yml and .env, and print the link that creates the Slack app")
    .option("--url <url>", "Sitrep's public address, to use HTTP mode and not Socket Mode", httpsUrl)
    .action(async ({ url }: { url?: string }) => {
      const { readPackageFile } = await import("../config/package-files.ts");
      const { createAppLink } = await import("../config/manifest.ts");
      const withTokens = readPackageFile(".env.example")
        .replace(/^# Copy to \.env\. /, "# ")
        .replace(/^SITREP_(?:WEBHOOK|API)_TOKEN=$/gm, (line) => line + randomBytes(24).toString("hex"));
      // Relative, since teams commit this file.
      const schema = relative(".", fileURLToPath(new URL("../../sitrep.schema.json", import.meta.url)));
      const example = readFileSync(new URL("./starter.yml", import.meta.url), "utf8");
      create("sitrep.yml", `# yaml-language-server: $schema=${schema}\n${example}`);
      create(".env", withTokens, 0o600);
      console.log(nextSteps(createAppLink(url), url !== undefined));
    });
}
