import { expect, it, onTestFinished } from "vitest";
import { loadSettings } from "../../src/config/load.ts";
import { DAY } from "../../src/lib/time.ts";
import { buildReport } from "../../src/report/report.ts";
import { openStoreForCli } from "../../src/store/open-for-cli.ts";
import { until } from "../support/basics.ts";
import { closedIn, documentSays } from "../support/postmortem.ts";
import { API_TOKEN, useWorld } from "../support/world.ts";

const world = useWorld({ withModel: false });

it("reports on past incidents, a private one only to its members, and as CSV that holds no formula", async () => {
  const { approver, bystander, general } = world;
  for (const _ of [1, 2]) {
    const incident = await closedIn(world, { title: "=HYPERLINK(1)", service: `sheet-${_}` });
    await incident.type(approver, "postmortem cause The disk filled up");
    await documentSays(incident, /version 2/);
  }
  await world.answer(approver, () => approver.command(general, "start Payroll leaked --private --service payroll"));
  await world.incident((await world.get("/api/incidents")).incidents[0].id);

  const all = (await world.get("/api/incidents")).incidents.length;
  const report = await world.get("/api/report?period=7d");
  expect(report).toMatchObject({
    incidents: all - 1,
    repeatedCauses: [{ name: "The disk filled up", incidents: 2 }],
    noisyAlerts: [{ name: "=HYPERLINK(1)", incidents: 2, firings: 2, neededNothing: 2 }],
    times: { acknowledge: { median: expect.any(Number) }, resolve: { p90: expect.any(Number) } },
  });
  const days = (await world.get("/api/incidents")).incidents.slice(1).map(({ openedAt }) => openedAt.slice(0, 10));
  expect(report.overTime.flatMap(({ name, incidents }) => Array(incidents).fill(name))).toEqual(days.sort());

  const ask = (member, text) => world.answer(member, () => member.command(general, text));
  expect(await ask(approver, "report 30d")).toMatch(new RegExp(`^${all} incidents.*█.*The disk filled up: 2`, "s"));
  expect(await ask(bystander, "report")).toMatch(new RegExp(`^${all - 1} incidents`));
  expect(await ask(bystander, "report soon")).toContain("Give the period as");

  const csv = await fetch(`${world.bot.url}/api/report?format=csv`, {
    headers: { authorization: `Bearer ${API_TOKEN}` },
  });
  expect(await csv.text()).toContain("noisy alert,'=HYPERLINK(1),firings,2\r\n");
  expect((await fetch(`${world.bot.url}/api/report`)).status).toBe(401);
});

it("reports an action item as overdue from the day after its date, until it is done", async () => {
  const { approver, dir: cwd, variables } = world;
  const incident = await closedIn(world);
  const item = await incident.sees("Action item:* Find the cause");
  await incident.click(approver, item, "Set date");
  await world.submit(approver, { due: "2099-01-31" });
  const db = await openStoreForCli(loadSettings({ cwd, variables, needsSlack: false }));
  onTestFinished(() => db.close());
  const overdueOn = async (day) => (await buildReport(db, DAY, async (rows) => rows, new Date(day))).overdueActionItems;
  expect(await overdueOn("2099-01-31")).toEqual([]);
  expect(await overdueOn("2099-02-01")).toMatchObject([{ incidentId: incident.id, due: "2099-01-31" }]);
  await incident.click(approver, item, "Mark done");
  expect(await overdueOn("2099-02-01")).toEqual([]);
});

it("counts a member's private incidents when they are too many to ask Slack about one by one", async () => {
  const { approver, bystander, general, slack } = world;
  const counted = async (member) =>
    Number.parseInt(await world.answer(member, () => member.command(general, "report")), 10);
  const before = [await counted(approver), await counted(bystander)];
  for (let n = 0; n < 11; n++)
    await world.answer(approver, () => approver.command(general, `start Leak ${n} --private`));
  for (const { id } of (await world.get("/api/incidents")).incidents.slice(0, 11)) {
    const { channel } = await world.incident(id);
    await until(() => channel.members.has(approver.id));
  }
  slack.faults.add({ method: "conversations.members", error: "ratelimited", times: Infinity });
  expect([await counted(approver), await counted(bystander)]).toEqual([before[0] + 11, before[1]]);
});
