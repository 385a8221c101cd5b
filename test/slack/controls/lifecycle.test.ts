import { expect, it } from "vitest";
import { until } from "../../support/basics.ts";
import { textOf, useWorld } from "../../support/world.ts";

const world = useWorld({ withModel: false, config: { approvers: [] } });
const typeInGeneral = (text) => world.answer(world.bystander, () => world.bystander.command(world.general, text));
const latest = async () => world.incident((await world.get("/api/incidents")).incidents[0].id);

it("starts an incident, led by whoever started it, and says that there is no model", async () => {
  expect(await typeInGeneral("start SEV2 Logins fail")).toContain("Opened");
  const incident = await latest();
  expect(incident.channel.name).toMatch(/^inc-\d{8}-logins-fail$/);
  await incident.cardShows(/Logins fail.*SEV2.*Investigating.*<@U0BYSTANDER>/s);
  await incident.sees("Claude is not set up");
  expect(incident.channel.members).toContain(world.bystander.id);
});

it.each([
  ["sev2 Laptop lost --private.", { title: "Laptop lost", severity: "sev2", private: true }],
  ["Laptop stolen — private", { title: "Laptop stolen", private: true }],
  ["Outage — private cloud", { title: "Outage — private cloud", private: false }],
  ["Sev1. Cache down", { title: "Cache down", severity: "sev1" }],
  ["sev1, Queue down", { title: "Queue down", severity: "sev1" }],
  ["SEV 2 - Mail down", { title: "Mail down", severity: "sev2" }],
  ["Search down, sev1", { title: "Search down", severity: "sev1" }],
  ["Slow —service “payments api” again", { title: "Slow again", service: "payments api" }],
  ["Deploy with --force broke it", { title: "Deploy with --force broke it", severity: "sev3" }],
])("reads start %s as it was meant", async (typed, meant) => {
  await typeInGeneral(`start ${typed}`);
  expect(await (await latest()).state()).toMatchObject(meant);
});

it.each([
  ["Laptop lost --privat", "--private"],
  ["Laptop lost --priv", "--private"],
  ["Laptop lost -private", "--private"],
  ["Slow --servce cart", "--service"],
  ["Slow --service", "--service <name>"],
])("opens nothing for start %s", async (typed, hint) => {
  const before = await world.get("/api/incidents");
  expect((await typeInGeneral(`start ${typed}`)).replace(/&lt;(.*)&gt;/, "<$1>")).toContain(hint);
  expect((await world.get("/api/incidents")).incidents).toHaveLength(before.incidents.length);
});

it("starts one through a form", async () => {
  expect(await typeInGeneral("start")).toContain("Start an incident");
  await world.submit(world.bystander, { title: "支払い 🔥", severity: "sev1", service: "payments" });
  expect(await (await latest()).state()).toMatchObject({ title: "支払い 🔥", severity: "sev1", service: "payments" });
});

it("answers an unknown subcommand with help, and a misplaced one with where to use it", async () => {
  expect(await typeInGeneral("frobnicate")).toMatch(
    /no subcommand “frobnicate”.*\/incident start.*Finish.*\/incident close/s,
  );
  expect(await typeInGeneral("close")).toContain("in an incident's channel");
});

it("says how to name approvers when there are none", async () => {
  const incident = await world.open();
  await incident.type(world.approver, "run touch x --undo rm x");
  const request = await incident.sees("Approval needed");
  expect(textOf(request)).toContain("approvers: [U012AB3CD]");
  expect(await incident.click(world.approver, request, "Approve")).toMatch(/approver/i);
  expect(await incident.events("action_approved")).toEqual([]);
});

it("closes without proof only for a reason, reopens only for a reason, and writes a postmortem each time", async () => {
  const incident = await world.open();
  for (const blank of [" ", "\u200b", "\u3164\u2800"])
    expect(await incident.type(world.bystander, `close --override ${blank}`)).toContain("needs a reason");
  expect(await incident.type(world.bystander, "close")).toContain("Close without proof");
  await world.submit(world.bystander, { reason: "a drill" });
  expect(String(await incident.file(/postmortem/))).toContain("**Closed without proof:** a drill");
  expect(await incident.type(world.bystander, "close")).toContain("already resolved");

  expect(await incident.type(world.bystander, "reopen")).toContain("What is wrong again?");
  await incident.type(world.bystander, "reopen it is back");
  await incident.sees("Reopened: it is back");
  await incident.type(world.bystander, "close --override gone again");
  await until(async () => String(await incident.file(/postmortem/)).includes("gone again"));
});

it("never reopens an aborted incident", async () => {
  const incident = await world.open();
  await incident.type(world.bystander, "abort false alarm");
  expect(await incident.type(world.bystander, "reopen oops")).toContain("aborted");
});

it("shows markup in a title as text", async () => {
  const incident = await world.open({ title: "p99 > 2s & <!channel>", description: "&".repeat(2900) });
  expect(textOf(await incident.sees("Alert from"))).toContain("p99 &gt; 2s &amp; &lt;!channel&gt;");
  await incident.sees("(cut short)");
});
