import { beforeAll, expect, it } from "vitest";
import { until } from "../../support/basics.ts";
import { textOf, useWorld } from "../../support/world.ts";

const SECOND = 1 / 60;
const world = useWorld({
  withModel: false,
  config: ({ general }) => ({
    announcements: { channel: general.id },
    responders: ["U0GONE", "S0ONCALL"],
    services: {
      ledger: { owners: ["U0BOSS"] },
      billing: { owners: ["U0OWNER"], dashboard: "https://example.com/dashboard" },
    },
    escalation: { afterMinutes: SECOND, steps: ["U0OWNER", ["U0BOSS", "S0ONCALL"]] },
    updates: { everyMinutes: { sev1: 2 * SECOND } },
    channels: { archiveAfterHours: SECOND / 60 },
  }),
});

beforeAll(() => {
  world.general.members.add("U0SITREP");
  for (const id of ["U0OWNER", "U0BOSS", "U0ONCALL"]) world.slack.addMember(id, id.slice(2).toLowerCase());
  world.slack.workspace.userGroups.set("S0ONCALL", ["U0ONCALL"]);
});

const typeInGeneral = (member, text) => world.answer(member, () => member.command(world.general, text));
const latest = async () => world.incident((await world.get("/api/incidents")).incidents[0].id);
const announced = (words) => world.general.messages.filter((message) => textOf(message).includes(words));
const nth = (incident, type, n) => until(async () => (await incident.events(type))[n - 1]);

async function homeOf(member) {
  const { homes } = world.slack.workspace;
  homes.delete(member.id);
  member.openHome();
  return textOf(await until(() => homes.get(member.id)));
}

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

it("changes the lead and the severity, and catches a newcomer up", async () => {
  const incident = await world.open({ title: "Uploads stall" });
  await incident.type(world.bystander, "lead <@U0OWNER|owner>");
  expect(await incident.type(world.bystander, "sev 9")).toContain("1 (a full outage) to 4");
  await incident.type(world.bystander, "sev sev4 only thumbnails");
  await incident.click(world.bystander, incident.card, "Severity");
  await world.submit(world.bystander, { severity: "sev2" });
  await incident.type(world.bystander, "note “disk is full”");
  await incident.type(world.bystander, "update We are on it");
  await incident.type(world.bystander, "run touch x --undo rm x");
  expect(await incident.click(world.approver, incident.card, "Status")).toMatch(
    /Uploads stall.*SEV2.*<@U0OWNER>.*Waiting for.*We are on it.*Actions.*bystander: disk is full/s,
  );
  await incident.sees("Approval needed");
  expect(await homeOf(world.approver)).toMatch(new RegExp(`approval\n[^\n]*<#${incident.channel.id}>`));
  expect(await homeOf(world.bystander)).toContain("Nothing waits for you");
});

it("records pins, check marks, edits and deletions, each once however often Slack sends it", async () => {
  const { approver, bystander, slack } = world;
  const incident = await world.open();
  const { channel } = incident;
  const first = slack.envelopes.length;
  const message = bystander.write(channel, "the cache is cold");
  approver.react(channel, incident.card, "pushpin");
  approver.react(channel, message, "pushpin");
  expect(await nth(incident, "observation_recorded", 1)).toMatchObject({ writtenBy: { id: bystander.id } });
  bystander.edit(channel, message, "the cache is warm");
  await nth(incident, "observation_edited", 1);
  bystander.edit(channel, message, "the cache is hot");
  await nth(incident, "observation_edited", 2);
  approver.react(channel, message, "white_check_mark");
  expect(await nth(incident, "observation_confirmed", 1)).toMatchObject({ text: "the cache is hot" });

  const reply = bystander.write(channel, "wrong window", { thread: incident.card });
  await nth(incident, "observation_recorded", 2);
  bystander.remove(channel, reply);
  await nth(incident, "observation_deleted", 1);

  for (const envelope of slack.envelopes.slice(first)) await slack.link.send("events_api", envelope, 1);
  await incident.type(bystander, "note restarts began at three");
  approver.react(channel, await incident.sees("restarts began at three"), "heavy_check_mark");
  expect(await nth(incident, "observation_confirmed", 2)).toMatchObject({ observationId: "o3" });
  const { events } = await incident.state();
  expect(events.flatMap(({ type }) => /^observation_(.*)/.exec(type)?.[1] ?? []).join(" ")).toBe(
    "recorded edited edited confirmed recorded deleted recorded confirmed",
  );
});

it("starts an incident from any message", async () => {
  const { approver, bystander, general } = world;
  const message = bystander.write(general, `Is search down? ${'"'.repeat(4000)}`);
  await world.answer(approver, () => approver.shortcut(general, message, "start_from_message"));
  await world.submit(approver, {});
  const incident = await latest();
  expect(incident.id).toContain("is-search-down");
  await incident.sees("Pinned from bystander: Is search down?");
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

it("keeps a message of a private incident out of a public one", async () => {
  const { bystander } = world;
  await typeInGeneral(bystander, "start Stolen keys --private");
  const { channel } = await latest();
  await world.answer(bystander, () =>
    bystander.shortcut(channel, bystander.write(channel, "The vault too"), "start_from_message"),
  );
  await world.submit(bystander, { private: "" });
  expect(await (await latest()).state()).toMatchObject({ title: "The vault too", private: true });
});

it("takes no app for a person, as a lead, a witness or an author", async () => {
  const { approver, bystander, slack } = world;
  const incident = await world.open();
  const { channel } = incident;
  const app = slack.addMember("U0DEPLOYBOT", "deploybot");
  slack.workspace.apps.add(app.id);
  expect(await incident.type(bystander, `lead <@${app.id}|deploybot>`)).toContain("is an app");
  const reply = bystander.write(channel, "the pool is empty", { thread: incident.card });
  await nth(incident, "observation_recorded", 1);
  const looks = () => slack.calls.filter(({ args }) => args.user === app.id).length;
  const before = looks();
  app.react(channel, reply, "white_check_mark");
  await until(() => looks() > before);
  approver.react(channel, reply, "white_check_mark");
  expect((await nth(incident, "observation_confirmed", 1)).actor.id).toBe(approver.id);

  await world.answer(approver, () => approver.shortcut(channel, incident.card, "start_from_message"));
  await world.submit(approver, {});
  expect(await (await latest()).events("observation_recorded")).toEqual([]);
});

it("reads a severity however it is typed, and names one that does not exist", async () => {
  const { bystander } = world;
  expect(await typeInGeneral(bystander, "start sev9 Oops")).toContain("1 (a full outage) to 4");
  await typeInGeneral(bystander, "start P2 S3 is down --service BILLING");
  const incident = await latest();
  expect(await incident.state()).toMatchObject({ title: "S3 is down", severity: "sev2", service: "billing" });
  expect(await incident.type(bystander, "sev 4: only thumbnails")).toContain("now a sev4");
  expect(await incident.type(bystander, "sev high")).toContain("now a sev2");
  expect(await typeInGeneral(bystander, `status <#${incident.channel.id}|x>`)).toContain("Likely cause");
  expect(await typeInGeneral(bystander, "update")).toContain("in an incident's channel");
});

it("asks for the reason of a bare abort, and lists its undo on the Home", async () => {
  const { approver } = world;
  const incident = await world.open();
  await incident.type(approver, "run touch aborted --undo rm aborted");
  await incident.click(approver, await incident.sees("Approval needed"), "Approve");
  await incident.reaches("monitoring");
  expect(await incident.type(approver, "abort")).toContain("false alarm");
  expect(await world.submit(approver, { reason: "a drill" })).toContain("Aborted");
  await incident.sees("Approval needed for a2");
  expect(await homeOf(approver)).toMatch(new RegExp(`Undo a1[^\n]*<#${incident.channel.id}>`));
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
