import { expect, it, onTestFinished } from "vitest";
import { until } from "../../../support/basics.ts";
import { startWorld } from "../../../support/world.ts";

it("says that a slow request is under way, and finishes it before it stops", async () => {
  const world = await startWorld({ withModel: false, config: { approvers: ["S0ONCALL"] } });
  onTestFinished(() => world.stop());
  const { approver, slack } = world;
  slack.workspace.userGroups.set("S0ONCALL", [approver.id]);
  const incident = await world.open();
  await until(() => incident.channel.members.has(approver.id));

  slack.faults.add({ method: "usergroups.users.list", delayMs: 7000 });
  await approver.command(incident.channel, "close --override a false alarm");
  await until(() => slack.workspace.ephemerals.length > 0);
  await world.bot.stop();
  expect(slack.workspace.ephemerals.map(({ text }) => text)).toEqual([
    expect.stringContaining("Still working"),
    expect.stringContaining("Resolved"),
  ]);
});
