import { expect, it } from "vitest";
import { until } from "../../../support/basics.ts";
import { textOf } from "../../../support/world.ts";
import { useTeam } from "../team.ts";

const { world, typeInGeneral, latest, homeOf } = useTeam();
const announced = (words) => world.general.messages.filter((message) => textOf(message).includes(words));

it("invites owners and responders past a bad id, and sets the topic and bookmarks", async () => {
  const { channel } = await world.open({
    title: "Invoices <!here> fail",
    service: "Billing",
    url: "https://example.com/alert",
    runbookUrl: "https://example.com/runbook",
  });
  await until(() => ["U0OWNER", "U0ONCALL", "U0APPROVER"].every((id) => channel.members.has(id)));
  await until(() => channel.bookmarks.length === 3 && channel.topic);
  expect(channel.bookmarks.map(({ title }) => title)).toEqual(["Runbook", "Dashboard", "Alert"]);
  expect(channel.topic).toBe("SEV3 · Invoices &lt;!here&gt; fail");
});

it("invites the owners of a service whose first alert comes late in a burst", async () => {
  const group = (service, names) => ({
    groupKey: "late in a burst",
    alerts: names.map((alertname) => ({ labels: { alertname, service } })),
  });
  const { body } = await world.post("/alerts/alertmanager", group("search", ["Slow", "Down", "Full", "Hot"]));
  const incident = await world.incident(body.alerts[0].incidentId);
  await until(() => incident.channel.topic);
  await world.post("/alerts/alertmanager", group("ledger", ["Late"]));
  expect((await incident.events("alert_fired")).at(-1)).toMatchObject({ quiet: true, alert: { service: "ledger" } });
  await until(() => incident.channel.members.has("U0BOSS"));
});

it("still invites once a refused token works again", async () => {
  world.slack.faults.add({ method: "conversations.invite", error: "token_expired", times: 4 });
  const { channel } = await world.open();
  await until(() => channel.members.has(world.approver.id));
});

it("keeps one live line in the announcements channel, posts updates there, and archives after the postmortem", async () => {
  const incident = await world.open({ title: "Mail bounces" });
  const line = await until(() => announced("Mail bounces")[0]);
  await incident.click(world.bystander, incident.card, "Post update");
  await world.submit(world.bystander, { text: "A relay is full" });
  await until(() => announced("A relay is full").length === 1);
  world.slack.faults.add({ method: "files.getUploadURLExternal", retryAfter: 2 });
  await incident.type(world.bystander, "close —override drained");
  await until(() => /Resolved.*Lead: bystander/s.test(textOf(line)));
  expect(announced("Mail bounces")).toHaveLength(1);
  await until(() => incident.channel.is_archived);
  expect(await incident.file(/postmortem/)).toBeDefined();
});

it("escalates a silent sev1 step by step, then reminds its lead until snoozed", async () => {
  const incident = await world.open({ severity: "sev1" });
  await incident.sees("Nobody has taken this SEV1. <@U0OWNER>");
  const call = await incident.sees("<@U0BOSS> <!subteam^S0ONCALL>");
  await until(() => incident.channel.members.has("U0BOSS"));
  await incident.click(world.bystander, call, "Take the lead");
  await incident.sees("<@U0BYSTANDER>, an update is due");
  expect(await incident.type(world.bystander, "snooze soon")).toContain("such as");
  expect(await incident.type(world.bystander, "snooze 2h")).toContain("Snoozed");
  expect(await incident.type(world.bystander, "status")).toMatch(/snoozed for (2 h|119 min)/);
});

it("shows a private incident to its members alone, and to nobody while Slack cannot say who they are", async () => {
  const { approver, bystander } = world;
  await typeInGeneral(bystander, "start");
  await world.submit(bystander, { title: "Leaked payroll", private: "private", service: "billing" });
  const incident = await latest();
  await incident.type(bystander, "update payroll is contained");
  await incident.type(bystander, "run touch payroll --undo rm payroll");
  await until(() => incident.channel.members.has(bystander.id));
  expect(await typeInGeneral(bystander, "list")).toContain("Leaked payroll");
  expect(await homeOf(bystander)).toContain("Leaked payroll");

  await world.open({ title: "A later public one" });
  await until(() => announced("A later public one")[0]);
  const seen = [await typeInGeneral(approver, "list"), await homeOf(approver), ...world.general.messages.map(textOf)];
  seen.push(await typeInGeneral(approver, `status ${incident.id}`), await typeInGeneral(approver, "followups"));
  expect(seen.join()).not.toMatch(new RegExp(`payroll|${incident.channel.id}`, "i"));
  expect([...incident.channel.members]).toEqual(["U0SITREP", bystander.id]);

  world.slack.faults.add({ method: "conversations.members", error: "internal_error" });
  expect(await typeInGeneral(bystander, "list")).not.toContain("payroll");
});

it("invites people once it is let back into the channel", async () => {
  const { calls, faults } = world.slack;
  const incident = await world.open();
  await until(() => incident.channel.members.has("U0ONCALL"));
  faults.add({ method: "conversations.invite", error: "not_in_channel" });
  await incident.type(world.approver, "lead <@U0BOSS|boss>");
  await until(() => calls.some(({ args, error }) => error === "not_in_channel" && args.users === "U0BOSS"));
  await incident.sees(/<@U0BOSS>.* lead/);
  await incident.type(world.approver, "sev 4");
  await until(() => incident.channel.members.has("U0BOSS"));
});

it("opens a new incident for an alert that returns within the reopening window, once the channel is archived", async () => {
  const alert = { title: "Faxes jam", service: "fax" };
  const first = await world.open(alert);
  await world.post("/alerts", { ...alert, status: "resolved" });
  await first.type(world.approver, "close --override cleared");
  await until(() => first.channel.is_archived);
  expect((await world.open(alert)).id).not.toBe(first.id);
  expect((await first.state()).status).toBe("resolved");
});
