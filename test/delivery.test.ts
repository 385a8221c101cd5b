import { expect, it } from "vitest";
import { textOf, useWorld } from "./support/world.ts";

const world = useWorld({ withModel: false });
const channelsLike = (words) => [...world.slack.workspace.channels.values()].filter(({ name }) => name.includes(words));

it("makes one channel and one card when Slack's replies are lost", async () => {
  world.slack.faults.add({ method: "conversations.create", dropReply: true });
  world.slack.faults.add({ method: "chat.postMessage", dropReply: true });
  const incident = await world.open({ title: "Lost replies" });
  await incident.sees("Alert from");
  expect(channelsLike("lost-replies")).toHaveLength(1);
  expect(incident.channel.messages.filter((message) => textOf(message).includes("Take the lead"))).toHaveLength(1);
});

it("never adopts a stranger's channel", async () => {
  const name = `inc-${new Date().toISOString().slice(0, 10).replaceAll("-", "")}-taken`;
  const strangers = world.slack.workspace.addChannel(name, world.bystander.id);
  world.slack.faults.add({ method: "conversations.create", dropReply: true });
  expect((await world.open({ title: "Taken" })).channel).not.toBe(strangers);
  expect(strangers.messages).toEqual([]);
});

it("waits as long as Slack asks, and keeps the order", async () => {
  const incident = await world.open();
  await incident.sees("ANTHROPIC_API_KEY");
  const { calls, faults } = world.slack;
  faults.add({ method: "chat.postMessage", retryAfter: 1 });
  await incident.type(world.approver, "close --override first");
  await incident.type(world.approver, "reopen second");
  await incident.sees("Reopened: second");

  const limited = calls.findIndex(({ error }) => error === "ratelimited");
  const next = calls.slice(limited + 1).find(({ method }) => method === "chat.postMessage");
  expect(next.at - calls[limited].at).toBeGreaterThanOrEqual(1000);
  expect(incident.channel.messages.map(textOf).join()).toMatch(/VERIFY: first.*Reopened: second/s);
});
