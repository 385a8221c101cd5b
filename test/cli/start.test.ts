import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { scratchDir } from "../support/basics.ts";
import { sitrep } from "../support/cli.ts";
import { startSlack } from "../support/world.ts";

const start = (cwd, env) => sitrep(["start"], env, cwd);

it("lists every bad setting at once, with no stack trace", async () => {
  const dir = scratchDir();
  writeFileSync(join(dir, ".env"), "PORT=eighty\nREDIS_URL=localhost\n");
  writeFileSync(join(dir, "sitrep.yml"), "approvers: [everyone]\n");
  const { exitCode, stderr } = await start(dir, {});
  expect(exitCode).toBe(2);
  for (const name of ["SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "PORT", "REDIS_URL", "approvers"])
    expect(stderr).toContain(name);
  expect(stderr).not.toMatch(/^\s+at /m);
});

it("names a token that Slack refuses", async () => {
  const slack = await startSlack();
  onTestFinished(slack.close);
  const { exitCode, stderr } = await start(scratchDir(), { ...slack.env("socket"), SLACK_BOT_TOKEN: "xoxb-wrong" });
  expect([exitCode, stderr]).toEqual([1, "Slack refused SLACK_BOT_TOKEN: invalid_auth"]);
});

it("answers an unknown command with help", async () => {
  const { exitCode, stderr } = await sitrep(["frobnicate"]);
  expect(exitCode).toBe(2);
  expect(stderr).toMatch(/unknown command 'frobnicate'.*demo.*init.*doctor/s);
});
