import { afterAll, beforeAll, expect, it } from "vitest";
import { freePort, until } from "../../../support/basics.ts";
import { runBuilt } from "../../../support/bot.ts";
import { sitrep } from "../../../support/cli.ts";
import { startAlertmanager } from "../../../support/monitoring.ts";
import { startWorld, WEBHOOK_TOKEN } from "../../../support/world.ts";

let alertmanager;
let world;

beforeAll(async () => {
  const port = await freePort();
  alertmanager = await startAlertmanager({
    webhookUrl: `http://127.0.0.1:${port}/alerts/alertmanager`,
    token: WEBHOOK_TOKEN,
  });
  world = await startWorld({
    run: runBuilt,
    withModel: false,
    env: { PORT: String(port) },
    config: {
      integrations: [{ type: "alertmanager", url: alertmanager.url }],
      alerts: { rules: [{ match: { labels: { cluster: "staging" } }, ignore: true }] },
    },
  });
});
afterAll(() => Promise.all([world?.stop(), alertmanager?.stop()]));

const api = async (path) => (await fetch(`${alertmanager.url}/api/v2/${path}`)).json();
const fire = (...all) =>
  fetch(`${alertmanager.url}/api/v2/alerts`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(all.map((labels) => ({ labels }))),
  });
const silenced = async () =>
  (await api("alerts")).filter(({ status }) => status.silencedBy.length > 0).map(({ labels }) => labels);
const active = async () => (await api("silences")).filter(({ status }) => status.state === "active");

it("silences exactly the incident's alerts, for approvers, until it ends", async () => {
  // The store redacts one label, and another would mean more as a pattern.
  const first = { alertname: "Errors", service: "cart", path: '/a.*"b"', dsn: "postgres://app:s3cretpass99@db/cart" };
  const second = { alertname: "Slow", service: "cart" };
  await fire(first, second, { ...second, cluster: "staging" }, { alertname: "Disk", service: "search" });
  const { id } = await until(async () =>
    (await world.get("/api/incidents")).incidents.find(({ service }) => service === "cart"),
  );
  const incident = await world.incident(id);
  await until(async () => (await incident.events("alert_fired")).length === 2);
  const fingerprints = (await api("alerts")).map(({ fingerprint }) => fingerprint);
  for (const { alert } of await incident.events("alert_fired")) expect(fingerprints).toContain(alert.senderId);

  expect(await incident.type(world.bystander, "silence 30m")).toMatch(/Only an approver/);
  expect(await incident.type(world.approver, "silence soon")).toMatch(/for how long/);
  await incident.type(world.approver, "silence 30m");
  await incident.sees("Silenced 2 alerts in alertmanager");
  expect(await silenced()).toHaveLength(2);
  expect(await silenced()).toEqual(expect.arrayContaining([first, second]));

  await incident.type(world.approver, "silence 2h");
  await until(async () => (await incident.events("silence_set")).length === 2);
  const minutesLeft = (await active()).map(({ endsAt }) => Math.ceil((Date.parse(endsAt) - Date.now()) / 600_000) * 10);
  expect(minutesLeft).toEqual([120, 120]);

  expect(await incident.type(world.approver, "close")).not.toMatch(/^Resolved/);
  expect(await incident.state()).toMatchObject({ status: "investigating" });
  expect(await incident.events("alert_resolved")).toEqual([]);

  await incident.type(world.approver, "split Slow");
  await until(async () => (await active()).length === 1);
  expect(await silenced()).toEqual([first]);

  await incident.type(world.approver, "silence off");
  await incident.sees("Lifted the silence");
  expect(await active()).toEqual([]);

  await incident.type(world.approver, "silence 30m");
  await until(async () => (await active()).length === 1);
  await incident.type(world.approver, "abort a drill");
  await until(async () => (await incident.events("silence_lifted")).length === 2);
  expect(await silenced()).toEqual([]);
});

it("says so when no alert came from Alertmanager", async () => {
  const incident = await world.open();
  expect(await incident.type(world.approver, "silence 30m")).toMatch(/nothing to silence/);
});

it("is checked by doctor", async () => {
  const { stdout } = await sitrep(["doctor"], world.variables, world.dir);
  expect(stdout).toMatch(/Integration alertmanager.*Alertmanager \d/);
});
