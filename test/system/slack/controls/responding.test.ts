import { expect, it } from "vitest";
import { until } from "../../../support/basics.ts";
import { useTeam } from "../team.ts";

const { world, typeInGeneral, latest, homeOf } = useTeam();
const nth = (incident, type, n) => until(async () => (await incident.events(type))[n - 1]);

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
