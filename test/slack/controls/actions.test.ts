import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { until } from "../../support/basics.ts";
import { API_TOKEN, labelsOn, textOf, useWorld } from "../../support/world.ts";

const world = useWorld({ withModel: false });
const path = (name) => join(world.dir, name);

async function proposed(command) {
  const incident = await world.open();
  await incident.type(world.bystander, `run ${command} --undo true`);
  return { incident, request: await incident.sees("Approval needed") };
}

it("runs a command once when Approve, Approve and Reject are clicked together", async () => {
  const { incident, request } = await proposed("echo ran >> raced");
  const { approver, slack } = world;
  const seen = slack.workspace.ephemerals.length;
  await Promise.all(["Approve", "Approve", "Reject"].map((label) => approver.click(incident.channel, request, label)));
  await until(() => slack.workspace.ephemerals.length === seen + 3);
  await until(() => /It succeeded|Rejected by/.test(textOf(request)));

  expect(slack.workspace.ephemerals.slice(seen).filter(({ text }) => text.includes("already"))).toHaveLength(2);
  const approved = (await incident.events("action_approved")).length;
  expect(approved + (await incident.events("action_rejected")).length).toBe(1);
  expect(existsSync(path("raced")) ? readFileSync(path("raced"), "utf8") : "").toBe("ran\n".repeat(approved));
});

it("runs nothing for a bystander's click, or after a rejection", async () => {
  const { incident, request } = await proposed("touch unwanted");
  const stale = structuredClone(request);
  expect(await incident.click(world.bystander, request, "Approve")).toContain("Only an approver");
  await incident.click(world.approver, request, "Reject");
  await until(() => textOf(request).includes("Rejected by <@U0APPROVER>"));
  expect(await incident.click(world.approver, stale, "Approve")).toContain("already rejected");
  expect(existsSync(path("unwanted"))).toBe(false);
});

it("has the inverse on record while the command runs, and makes an override wait for it", async () => {
  const { incident, request } = await proposed("touch begun; until test -e go; do sleep 0.05; done");
  await incident.click(world.approver, request, "Approve");
  await until(() => existsSync(path("begun")));
  expect(await incident.events("action_started")).toMatchObject([{ inverse: { command: "true" } }]);

  expect(await incident.type(world.approver, "close --override enough")).toContain("when it ends");
  expect((await incident.state()).status).toBe("remediating");
  writeFileSync(path("go"), "");
  await incident.reaches("resolved");
  expect((await incident.state()).override).toBe("SKIP_METRIC_VERIFY: enough");
});

it("shows a failure, with its output in a thread, and keeps the bot's secrets from the command", async () => {
  const { incident, request } = await proposed("env | cut -d= -f1; exit 3");
  await incident.click(world.approver, request, "Approve");
  await until(() => textOf(request).includes("failed with exit code 3"));
  const output = await incident.sees(/^PATH$/m);
  expect(output.thread_ts).toBeDefined();
  expect(textOf(output)).not.toMatch(/SLACK|SITREP/);
  await incident.reaches("investigating");
});

it("lets a request lapse when the incident ends", async () => {
  const { incident, request } = await proposed("touch late");
  const stale = structuredClone(request);
  await incident.type(world.approver, "abort false alarm");
  expect(await incident.click(world.approver, stale, "Approve")).toContain("lapsed");
});

it("refuses a command with no undo, or with a secret in it", async () => {
  const incident = await world.open();
  expect(await incident.type(world.approver, "run reboot")).toContain("needs a way back");
  expect(await incident.type(world.approver, `run echo ${API_TOKEN} --undo true`)).toContain("literal secret");
  expect((await incident.state()).actions).toEqual([]);
});

it("reads a command as it was meant when a phone has typeset it", async () => {
  const incident = await world.open();
  await incident.type(world.approver, "run touch “a b” && touch <http://x.example|x.example> —undo `rm ‘a b’`");
  expect((await incident.state()).actions).toMatchObject([
    { command: 'touch "a b" && touch x.example', inverse: { command: "rm 'a b'" } },
  ]);
});

it("takes a command through a form", async () => {
  const incident = await world.open();
  expect(await incident.type(world.approver, "run")).toContain("Propose a command");
  expect(await world.submit(world.approver, { command: "touch x", undo: " " })).toEqual({ undo: "This is required." });
  expect(await world.submit(world.approver, { command: "touch x", undo: "rm x", precondition: "rm y" })).toEqual({
    precondition: expect.stringContaining("must be read-only"),
  });
  expect(await world.submit(world.approver, { command: "touch x", undo: "cp .env x" })).toEqual({
    undo: expect.stringContaining("names .env"),
  });
  expect(await world.submit(world.approver, { command: "touch x", undo: "rm x" })).toContain("Proposed");
  expect(textOf(await incident.sees("Approval needed"))).toContain("touch x");
});

it("lets a rejected request be edited into a new one", async () => {
  const { incident, request } = await proposed("touch nearly");
  await incident.click(world.approver, request, "Reject");
  await until(() => labelsOn(request).join() === "Edit");
  await incident.click(world.bystander, request, "Edit");
  await world.submit(world.bystander, { command: "touch exactly", undo: "true" });
  await incident.sees(/Approval needed for a2.*touch exactly/s);
});

it("shows a pause from elsewhere before approval, and lets a held action be called off", async () => {
  const before = await proposed("touch before");
  const elsewhere = await world.open();
  await elsewhere.type(world.bystander, "pause");
  const after = await proposed("touch after");
  for (const { request } of [before, after]) await until(() => textOf(request).includes("It will not run yet"));
  expect(await elsewhere.type(world.approver, "check true")).toMatch(/^Not run: bystander has paused/);

  await after.incident.click(world.approver, after.request, "Approve");
  await until(() => labelsOn(after.request).includes("Call it off"));
  expect(await after.incident.click(world.bystander, after.request, "Call it off")).toContain("Only an approver");
  await after.incident.click(world.approver, after.request, "Call it off");
  await elsewhere.type(world.approver, "resume");
  await until(() => !textOf(before.request).includes("It will not run yet"));
  await until(() => textOf(after.request).includes("Not run: approver called it off"));
  expect(existsSync(path("after"))).toBe(false);
});

it("takes the buttons off a call for a person once they have chosen", async () => {
  const { incident, request } = await proposed("exit 1");
  await incident.click(world.approver, request, "Approve");
  const call = await incident.sees("a1 needs a person");
  await incident.click(world.approver, call, "Keep it and watch");
  await until(() => labelsOn(call).length === 0);
});

it("runs no kubectl when no cluster is configured", async () => {
  const incident = await world.open();
  await incident.type(world.approver, "check timeout 5 kubectl get pods");
  await incident.sees(/Not run.*kubectl needs a kubernetes provider/);
  expect(await incident.events("safe_command_ran")).toEqual([]);
});

it("honours a button posted before a restart", async () => {
  const { incident, request } = await proposed("touch survived");
  await world.bot.stop();
  await world.start();
  await incident.click(world.approver, request, "Approve");
  await until(() => existsSync(path("survived")));
});
