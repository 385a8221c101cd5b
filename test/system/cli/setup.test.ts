import { appendFileSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { startStandIn } from "../../../demo/slack/stand-in.ts";
import { scratchDir, until } from "../../support/basics.ts";
import { runBuilt } from "../../support/bot.ts";
import { sitrep } from "../../support/cli.ts";

it.each([
  ["socket", []],
  ["http", ["--url", "https://sitrep.example.com"]],
])("goes from an empty folder through init and doctor to a first incident, in %s mode", async (mode, options) => {
  const dir = scratchDir();
  const run = (args) => sitrep(args, { PATH: process.env.PATH }, dir);
  expect((await run(["start"])).stderr).toMatch(/SLACK_BOT_TOKEN.*sitrep demo.*sitrep init/s);

  const link = new URL(/https:\S+/.exec((await run(["init", ...options])).stdout)[0]);
  const manifest = link.searchParams.get("manifest_json");
  const slack = await startStandIn(manifest);
  onTestFinished(slack.close);
  const envFile = join(dir, ".env");
  expect(statSync(envFile).mode & 0o777).toBe(0o600);
  appendFileSync(
    envFile,
    Object.entries(slack.env(mode))
      .map((pair) => `${pair.join("=")}\n`)
      .join(""),
  );
  const filledIn = readFileSync(envFile, "utf8");
  await run(["init"]);
  expect(readFileSync(envFile, "utf8")).toBe(filledIn);
  const schema = join(dir, /\$schema=(\S+)/.exec(readFileSync(join(dir, "sitrep.yml"), "utf8"))[1]);
  expect(JSON.parse(readFileSync(schema, "utf8")).properties).toHaveProperty("approvers");

  expect(await run(["doctor"])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining("Ready to start"),
  });
  const bot = await runBuilt({ dir, variables: { PORT: "0" }, logs: [] });
  onTestFinished(() => bot.stop());
  // As a proxy would, keep the path of the address that Slack was given.
  const { url } = JSON.parse(manifest).features.slash_commands[0];
  if (url) slack.link.requestUrls = [bot.url + new URL(url).pathname];
  else await until(() => slack.link.sockets.size > 0);
  const general = slack.workspace.addChannel("general", "U012AB3CD");
  await slack.addMember("U012AB3CD", "ada").command(general, "start sev3 Trying Sitrep");
  await until(() => [...slack.workspace.channels.values()].some(({ name }) => name.endsWith("trying-sitrep")));

  const headers = { authorization: `Bearer ${/SITREP_WEBHOOK_TOKEN=(\w{32,})/.exec(filledIn)[1]}` };
  expect((await fetch(`${bot.url}/alerts`, { method: "POST", headers, body: '{"title": "A test"}' })).status).toBe(202);
  expect((await run(["doctor"])).stdout).toContain("ok    Store: embedded, in");
});
