import { expect, it } from "vitest";
import { until } from "../../support/basics.ts";
import { labelsOn, textOf, useWorld } from "../../support/world.ts";

const world = useWorld({ withModel: false, config: { channels: { archiveAfterHours: 0.0001 } } });

async function list(member, words = "") {
  await world.answer(member, () => member.command(world.general, `followups ${words}`));
  return world.slack.workspace.ephemerals.at(-1);
}
const press = (member, on, label) => world.answer(member, () => member.click(world.general, on, label));
const home = (member, shows = () => true) =>
  until(() => {
    const view = world.slack.workspace.homes.get(member.id);
    return view && shows(textOf(view)) && view;
  });

async function archived(member, start) {
  await world.answer(member, () => member.command(world.general, `start ${start}`));
  const incident = await world.incident((await world.get("/api/incidents")).incidents[0].id);
  await incident.type(member, "close --override a drill");
  await until(() => incident.channel.is_archived);
  return incident;
}

it("lets a member, and nobody else, see and change a private incident's action items", async () => {
  const { approver, bystander } = world;
  const incident = await archived(bystander, "Payroll leaked --private");
  const listed = await list(bystander);
  expect(textOf(listed)).toContain("Payroll");
  approver.openHome();
  expect(JSON.stringify([await list(approver), await home(approver)])).not.toMatch(/payroll|button/i);

  await press(bystander, listed, "Set date");
  incident.channel.members.delete(bystander.id);
  expect(await world.submit(bystander, { due: "2030-01-31" })).toContain("no such action item");
  expect(await press(bystander, listed, "Take it")).toContain("no such action item");
  expect(await incident.events("follow_up_changed")).toEqual([]);
});

it("takes, dates and ticks off the items of an archived channel from the list and from the Home", async () => {
  const { approver } = world;
  await archived(approver, "Search is slow");
  const listed = await list(approver);
  await press(approver, listed, "Take it");
  await press(approver, listed, "Set date");
  await world.submit(approver, { due: "2030-01-31" });
  expect(textOf(await list(approver, "mine"))).toMatch(/^1 open.*Due: 2030-01-31/s);

  // A slip of the finger can be taken back.
  await press(approver, listed, "Mark done");
  await press(approver, world.slack.workspace.ephemerals.at(-1), "Not done");

  approver.openHome();
  const before = await home(approver, (text) => text.includes("2030-01-31"));
  const mine = ["Set date", "Mark done", "Reword", "Drop"];
  expect(labelsOn(before)).toEqual([...mine, "Take it", ...mine, "Take it", ...mine]);
  await approver.click(undefined, before, "Mark done");
  await approver.click(undefined, await home(approver, (text) => !text.includes("2030-01-31")), "Take it");
  const after = await home(approver, (text) => !text.includes("You have none"));
  expect(labelsOn(after)).toEqual([...mine, "Take it", ...mine]);
});

it("reaches every item of a long list", async () => {
  const { approver } = world;
  const incidents = await Promise.all(Array.from({ length: 8 }, () => world.open()));
  for (const incident of incidents) await incident.type(approver, "close --override a drill");
  await until(() => incidents.every(({ channel }) => channel.is_archived), 60_000);
  const pages = [await list(approver), await list(approver, "2")];
  expect(textOf(pages[0])).toContain("/incident followups 2");
  const total = Number.parseInt(textOf(pages[0]), 10);
  expect(pages.flatMap(labelsOn).filter((label) => label === "Mark done")).toHaveLength(total);
  expect(textOf(await list(approver, "9"))).toContain("no page 9");
});
