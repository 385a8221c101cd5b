import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { until } from "../../../support/basics.ts";
import { runBuilt } from "../../../support/bot.ts";
import { startPostgres } from "../../../support/programs.ts";
import { startWorld, textOf } from "../../../support/world.ts";

let postgres;
let world;
const path = (name) => join(world.dir, name);
const read = (name) => (existsSync(path(name)) ? readFileSync(path(name), "utf8") : "");

beforeAll(async () => {
  postgres = await startPostgres();
  world = await startWorld({
    run: runBuilt,
    withModel: false,
    env: { DATABASE_URL: await postgres.createDatabase() },
    config: ({ dir }) => ({ jobs: { leaseSeconds: 3 }, commands: { paths: [dir] }, playbooks: { shipped: false } }),
  });
});
afterAll(async () => {
  await world?.stop();
  await postgres?.remove();
});

/** Approves a command that notes which process started it, then waits until `release` is called. */
async function running(name) {
  const incident = await world.open({ service: name });
  const release = () => writeFileSync(path(`${name}.go`), "");
  onTestFinished(release);
  await incident.type(world.approver, "run");
  await world.submit(world.approver, {
    command: `echo $PPID >> ${name}; until test -e ${name}.go; do sleep 0.05; done; echo finished`,
    undo: `rm ${name}`,
    postcondition: `test -s ${name}`,
  });
  const request = await incident.sees("Approval needed");
  await incident.click(world.approver, request, "Approve");
  return { incident, request, release, starter: await until(() => read(name)) };
}

it("calls the outcome unknown after a crash, and keeps the service locked until an approver clears it", async () => {
  const { incident, release, starter } = await running("crashed");
  await world.bot.stop("SIGKILL");
  release();
  await world.start();
  const question = await incident.sees("Action a1: outcome unknown");
  expect(textOf(question)).toContain("Right now its postcondition *holds*");

  await incident.type(world.approver, "close --override moving on");
  const next = await world.open({ service: "crashed" });
  await next.type(world.approver, "run touch next --undo rm next");
  const request = await next.sees("Approval needed");
  await next.click(world.approver, request, "Approve");
  await until(() => textOf(request).includes("until an approver clears its unknown outcome"));
  expect(await incident.click(world.bystander, question, "It took effect")).toContain("Only an approver");
  expect(existsSync(path("next"))).toBe(false);

  await incident.click(world.approver, question, "It took effect");
  await until(() => existsSync(path("next")));
  expect(read("crashed")).toBe(starter);
});

it("keeps a result that arrives while the store is down", async () => {
  const { incident, request, release } = await running("outage");
  await postgres.stop();
  release();
  await until(() => world.logs.join("").includes("Could not store a command's result"));
  await postgres.start();
  await until(() => textOf(request).includes("It succeeded"));
  expect(await incident.events("action_finished")).toMatchObject([
    { result: { output: expect.stringContaining("finished") } },
  ]);
  expect(await incident.events("action_outcome_unknown")).toEqual([]);
});

it("does not run a command again when its worker stalls and another takes the job", async () => {
  const { incident, request, release, starter } = await running("stalled");
  const second = await runBuilt({ ...world, role: "worker" });
  onTestFinished(() => second.stop());

  process.kill(world.bot.pid, "SIGSTOP");
  try {
    await incident.sees("Action a1: outcome unknown");
  } finally {
    release();
    process.kill(world.bot.pid, "SIGCONT");
  }
  await until(() => textOf(request).includes("It succeeded"));
  expect(read("stalled")).toBe(starter);
  expect(await incident.events("action_started")).toHaveLength(1);
});
