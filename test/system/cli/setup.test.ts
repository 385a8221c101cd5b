import { appendFileSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, it, onTestFinished } from "vitest";
import { startStandIn } from "../../../demo/slack/stand-in.ts";
import { CLI, freePort, ROOT, scratchDir } from "../../support/basics.ts";
import { runBuilt, writeConfig } from "../../support/bot.ts";
import { startScriptedModel } from "../../support/model.ts";
import { startPostgres, startRedis } from "../../support/programs.ts";
import { startSlack } from "../../support/world.ts";

const sitrep = (cwd, args, env = {}) =>
  execa(process.execPath, [CLI, ...args], {
    cwd,
    env: { PATH: process.env.PATH, ...env },
    extendEnv: false,
    reject: false,
  });

it("goes from an empty folder through init and doctor to a running bot", async () => {
  const dir = scratchDir();
  expect((await sitrep(dir, ["start"])).stderr).toMatch(/SLACK_BOT_TOKEN.*sitrep demo.*sitrep init/s);

  const link = new URL(/https:\S+/.exec((await sitrep(dir, ["init"])).stdout)[0]);
  const slack = await startStandIn(link.searchParams.get("manifest_json"));
  onTestFinished(slack.close);
  const envFile = join(dir, ".env");
  expect(statSync(envFile).mode & 0o777).toBe(0o600);
  appendFileSync(
    envFile,
    Object.entries(slack.env("socket"))
      .map((pair) => `${pair.join("=")}\n`)
      .join(""),
  );
  const filledIn = readFileSync(envFile, "utf8");
  await sitrep(dir, ["init"]);
  expect(readFileSync(envFile, "utf8")).toBe(filledIn);
  const schema = join(dir, /\$schema=(\S+)/.exec(readFileSync(join(dir, "sitrep.yml"), "utf8"))[1]);
  expect(JSON.parse(readFileSync(schema, "utf8")).properties).toHaveProperty("approvers");

  expect(await sitrep(dir, ["doctor"])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining("Ready to start"),
  });
  const bot = await runBuilt({ dir, variables: { PORT: "0" }, logs: [] });
  onTestFinished(() => bot.stop());
  const headers = { authorization: `Bearer ${/SITREP_WEBHOOK_TOKEN=(\w{32,})/.exec(filledIn)[1]}` };
  expect((await fetch(`${bot.url}/alerts`, { method: "POST", headers, body: '{"title": "A test"}' })).status).toBe(202);
  expect((await sitrep(dir, ["doctor"])).stdout).toContain("ok    Store: embedded, in");
});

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
  expect((await sitrep(scratchDir(), ["doctor"], env)).stdout).toMatch(
    /Model \S+: answers.*Queue: in PostgreSQL.*Ready/s,
  );
  expect((await sitrep(scratchDir(), ["doctor"], { ...env, REDIS_URL: redis.url })).stdout).toMatch(
    /Queue: Redis.*Ready/s,
  );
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
  const { exitCode, stdout } = await sitrep(dir, ["doctor"], {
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
