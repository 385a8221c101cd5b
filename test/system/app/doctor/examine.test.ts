import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { startStandIn } from "../../../../demo/slack/stand-in.ts";
import { freePort, ROOT, scratchDir } from "../../../support/basics.ts";
import { writeConfig } from "../../../support/bot.ts";
import { sitrep } from "../../../support/cli.ts";
import { startScriptedModel } from "../../../support/model.ts";
import { startPostgres, startRedis } from "../../../support/programs.ts";
import { startSlack } from "../../../support/world.ts";

const doctor = (cwd, env) => sitrep(["doctor"], { PATH: process.env.PATH, ...env }, cwd);

it("passes a set-up on real servers", async () => {
  const [slack, postgres, redis] = await Promise.all([startSlack(), startPostgres(), startRedis()]);
  const model = await startScriptedModel();
  onTestFinished(() => Promise.all([slack.close(), postgres.remove(), redis.stop(), model.close()]));
  const env = {
    ...slack.env("http"),
    DATABASE_URL: await postgres.createDatabase(),
    ANTHROPIC_API_KEY: "key",
    ANTHROPIC_BASE_URL: model.url,
  };
  expect((await doctor(scratchDir(), env)).stdout).toMatch(/Model \S+: answers.*Queue: in PostgreSQL.*Ready/s);
  expect((await doctor(scratchDir(), { ...env, REDIS_URL: redis.url })).stdout).toMatch(/Queue: Redis.*Ready/s);
});

it("names everything that is wrong, each with its fix", async () => {
  const slack = await startStandIn(readFileSync(join(ROOT, "manifest.yml"), "utf8").replace("- pins:write", ""));
  onTestFinished(slack.close);
  const dir = scratchDir();
  const nowhere = `127.0.0.1:${await freePort()}`;
  const check = { command: "true" };
  const restart = {
    description: "Restart",
    command: "cd /; no-such-program x",
    inverse: { description: "None" },
    precondition: check,
    postcondition: check,
  };
  mkdirSync(join(dir, "books"));
  writeFileSync(join(dir, "books/broken.md"), "no front matter");
  writeConfig(dir, {
    approvers: ["U0NOBODY"],
    providers: [{ type: "prometheus", url: `http://${nowhere}` }],
    playbooks: { folders: ["books"] },
    services: { web: { actions: { restart } } },
  });
  const { exitCode, stdout } = await doctor(dir, {
    ...slack.env("socket"),
    SLACK_APP_TOKEN: "xapp-wrong",
    DATABASE_URL: `postgres://user:hunter2hunter2@${nowhere}/db`,
    REDIS_URL: `redis://${nowhere}`,
    ANTHROPIC_API_KEY: "key",
    ANTHROPIC_BASE_URL: `http://${nowhere}`,
  });
  expect(exitCode).toBe(1);
  const failures = [
    "Slack connection.*invalid_auth",
    "Slack scopes.*pins:write",
    "Approver U0NOBODY",
    "Model",
    "Store",
    "Queue",
  ];
  for (const failure of [
    ...failures,
    "Provider prometheus.*ECONNREFUSED",
    "Playbooks.*broken.md",
    "Action web/restart.*no-such-program",
  ]) {
    expect(stdout).toMatch(new RegExp(`^FAIL  ${failure}.*\\n      \\w`, "m"));
  }
  expect(stdout).not.toContain("hunter2");
});
