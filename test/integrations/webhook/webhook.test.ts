import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { pickBy } from "es-toolkit";
import { execa } from "execa";
import { Webhook } from "standardwebhooks";
import { afterAll, expect, it, onTestFinished } from "vitest";
import { freePort, ROOT, scratchDir, until } from "../../support/basics.ts";
import { serveRoutes } from "../../support/services/stand-in.ts";
import { textOf, useWorld } from "../../support/world.ts";

const SECRET = `whsec_${btoa("a key that only these tests use")}`;
const receiver = await serveRoutes({ "POST /status": () => [204], "POST /audit": () => [200, {}] });
afterAll(receiver.close);

const world = useWorld({
  withModel: false,
  env: { HOOK_SECRET: SECRET },
  config: {
    integrations: [
      { type: "webhook", url: `${receiver.url}/status`, secret: "$HOOK_SECRET" },
      { type: "webhook", name: "audit", url: `${receiver.url}/audit`, secret: SECRET },
    ],
    alerts: {
      storm: { threshold: 10_000 },
      rules: [
        { match: { service: "vault" }, private: true, integrations: ["audit"] },
        { match: { service: "payroll" }, private: true },
      ],
    },
  },
});

const about = (title) => ({ when: ({ body }) => body.data.incident.title === title });
const callsFor = ({ id }, path = "status") =>
  receiver.calls.filter(({ line, body }) => line === `POST /${path}` && body.data.incident.id === id);
const typesTaken = (incident, path) =>
  callsFor(incident, path)
    .filter(({ status }) => status < 300)
    .map(({ body }) => body.type);
const failuresIn = ({ channel }) => channel.messages.filter((message) => /webhook\W* failed/.test(textOf(message)));

it("sends signed, redacted bodies in order, each with the incident as it then stood", async () => {
  const incident = await world.open({ title: "Login fails with password=hunter2hunter2", severity: "sev3" });
  await incident.type(world.approver, "sev 1 worse");
  await incident.type(world.approver, 'update We "found" it');
  await incident.type(world.approver, "abort a drill");
  await until(() => typesTaken(incident).includes("incident.aborted"));

  const bodies = callsFor(incident).map(({ raw, headers }) => new Webhook(SECRET).verify(raw, headers));
  expect(bodies).toMatchObject([
    { type: "incident.opened", version: 1, data: { by: "monitoring", incident: { severity: "sev3", endedAt: null } } },
    { type: "incident.severity_changed", data: { from: "sev3", incident: { severity: "sev1" } } },
    { type: "incident.lead_assigned", data: { incident: { lead: "approver" } } },
    { type: "incident.update_posted", data: { text: 'We "found" it', by: "approver" } },
    { type: "incident.aborted", data: { reason: "a drill", incident: { status: "aborted" } } },
  ]);
  expect(bodies[4].data.incident.channelUrl).toContain(`/archives/${incident.channel.id}`);
  expect(JSON.stringify(bodies)).not.toContain("hunter2");
});

it("repeats the same id and body after a lost reply, and says nothing of it", async () => {
  receiver.fail("POST /status", "lose", about("Lost reply"));
  const incident = await world.open({ title: "Lost reply" });
  await until(() => callsFor(incident).length === 2);
  const [first, second] = callsFor(incident);
  expect([second.headers["webhook-id"], second.raw]).toEqual([first.headers["webhook-id"], first.raw]);
  expect(await incident.events("integration_failed")).toEqual([]);
});

it("says an outage once, holds up nothing else, and catches up in order", async () => {
  const mend = receiver.fail("POST /status", [503, {}], { ...about("Outage"), times: Infinity });
  const incident = await world.open({ title: "Outage" });
  const notice = await incident.sees(/webhook failed.*503/s);
  await incident.type(world.approver, "lead");
  await until(() => typesTaken(incident, "audit").length === 2 && callsFor(incident).length > 3);
  mend();
  await until(() => /failed earlier/.test(textOf(notice)));
  expect(typesTaken(incident)).toEqual(["incident.opened", "incident.lead_assigned"]);
  expect(failuresIn(incident)).toEqual([notice]);
});

it("waits as long as it is told to", async () => {
  const times = [];
  const when = (call) => about("Limited").when(call) && times.push(performance.now());
  receiver.fail("POST /status", [429, {}, { "retry-after": "1" }], { when, times: 2 });
  const incident = await world.open({ title: "Limited" });
  await until(() => typesTaken(incident).length === 1);
  expect(times[1] - times[0]).toBeGreaterThan(900);
});

it("goes on past a body that is refused", async () => {
  receiver.fail("POST /status", [422, { error: "unknown type" }], about("Refused"));
  const incident = await world.open({ title: "Refused" });
  await incident.sees(/webhook failed.*unknown type/s);
  await incident.type(world.approver, "lead");
  await until(() => typesTaken(incident).includes("incident.lead_assigned"));
  expect(callsFor(incident)).toHaveLength(2);
});

it("keeps the status page of the manual's example", async () => {
  const [dir, port] = [scratchDir(), await freePort()];
  const [, example] = /```js\n(.*?)```/s.exec(readFileSync(join(ROOT, "docs/integrations.md"), "utf8"));
  symlinkSync(join(ROOT, "node_modules"), join(dir, "node_modules"));
  const env = { PORT: String(port), WEBHOOK_SECRET: SECRET };
  const server = execa(process.execPath, ["--input-type=module", "-e", example], { cwd: dir, env, reject: false });
  onTestFinished(() => void server.kill());
  const pass = ({ raw, headers }) =>
    fetch(`http://127.0.0.1:${port}`, {
      method: "POST",
      body: raw,
      headers: pickBy(headers, (_value, name) => name.startsWith("webhook-")),
    });
  await until(async () => (await pass({ raw: "{}", headers: {} }).catch(() => ({}))).status === 401);

  const incident = await world.open({ title: "Shown" });
  await incident.type(world.approver, "update Rolling back");
  await incident.type(world.approver, "close --override it passed");
  await until(() => typesTaken(incident).includes("incident.resolved"));
  expect(callsFor(incident).find(({ body }) => body.type === "incident.resolved").body.data).toMatchObject({
    reason: "it passed",
    proven: false,
  });
  const pages = new Map();
  for (const call of callsFor(incident)) {
    await pass(call);
    pages.set(call.body.type, JSON.parse(readFileSync(join(dir, "status.json"), "utf8")));
  }
  expect(pages.get("incident.update_posted")).toEqual([{ title: "Shown", update: "Rolling back" }]);
  expect(pages.get("incident.resolved")).toEqual([]);
});

it("lets a private incident reach only the integration that its rule names", async () => {
  const payroll = await world.open({ service: "payroll" });
  const vault = await world.open({ service: "vault" });
  await until(() => typesTaken(vault, "audit").length === 1);
  // Its guests are the same, so a merge can bring it an alert that no rule lets out.
  await until(() => [payroll, vault].every(({ channel }) => channel.members.has(world.approver.id)));
  expect(await payroll.type(world.approver, `merge ${vault.id}`)).toContain("Merged");
  await vault.type(world.approver, "update about payroll");
  const later = await world.open();
  await until(() => typesTaken(later).length === 1 && typesTaken(later, "audit").length === 1);

  expect([callsFor(payroll), callsFor(payroll, "audit"), callsFor(vault)]).toEqual([[], [], []]);
  expect(typesTaken(vault, "audit")).toEqual(["incident.opened"]);
});
