import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { connectSlack } from "../../../../src/slack/transport/client.ts";
import { serveJson, until } from "../../../support/basics.ts";
import { log } from "../../../support/logger.ts";
import { startSlack, textOf, useWorld } from "../../../support/world.ts";

describe("when Slack leaves out fields that its types call optional", () => {
  let upstream, terse;
  beforeAll(async () => {
    terse = await serveJson(async ({ url, body, headers: { authorization, "content-type": type } }) => {
      const request = { method: "POST", body, headers: { authorization, "content-type": type } };
      const response = await fetch(new URL(url.pathname, upstream), request);
      if (!response.ok) return { status: response.status, json: {} };
      const { channel, channels, messages, ...rest } = await response.json();
      return { json: { ...rest, channel: channel?.id ? { id: channel.id } : undefined } };
    });
  });
  const world = useWorld({
    withModel: false,
    env({ slack }) {
      upstream = slack.env("socket").SLACK_API_URL;
      return { SLACK_API_URL: `${terse.url}/api/` };
    },
  });
  afterAll(() => terse.close());

  it("opens a channel in one call", async () => {
    const incident = await world.open();
    expect((await incident.state()).channel.name).toBe(incident.channel.name);
    expect(world.slack.calls.filter(({ method }) => method === "conversations.create")).toHaveLength(1);
  });

  it.each(["conversations.create", "chat.postMessage"])("gets past a failed %s", async (method) => {
    world.slack.faults.add({ method, status: 500 });
    // After a failed call, a taken name sends Sitrep to the listing, as a failed post does to the history.
    const title = method.replace(".", "").toLowerCase();
    const day = new Date().toISOString().slice(0, 10).replaceAll("-", "");
    world.slack.workspace.addChannel(`inc-${day}-${title}`, world.bystander.id);
    expect((await world.open({ title })).channel.name).toBe(`inc-${day}-${title}_2`);
  });
});

describe("when Slack asks a listener to wait", () => {
  const world = useWorld({ withModel: false });
  const limit = (method) => world.slack.faults.add({ method, retryAfter: 1 });
  const recorded = (incident, type) => until(async () => (await incident.events(type))[0]);

  it("loses neither a pin nor a check mark", async () => {
    const incident = await world.open();
    const message = world.bystander.write(incident.channel, "the cache is cold");
    limit("conversations.replies");
    world.approver.react(incident.channel, message, "pushpin");
    await recorded(incident, "observation_recorded");
    limit("users.info");
    world.approver.react(incident.channel, message, "white_check_mark");
    expect(await recorded(incident, "observation_confirmed")).toMatchObject({ text: "the cache is cold" });
  });

  it("still answers a request that has no response URL", async () => {
    const { slack, approver } = world;
    const { channel } = await world.open();
    await until(() => channel.members.has(approver.id));
    limit("chat.postEphemeral");
    const command = { command: "/incident", text: "help", user_id: approver.id, channel_id: channel.id };
    expect(await world.answer(approver, () => slack.link.send("slash_commands", command))).toContain("/incident start");
  });

  it("still shows the Home", async () => {
    limit("views.publish");
    world.bystander.openHome();
    const home = await until(() => world.slack.workspace.homes.get(world.bystander.id));
    expect(textOf(home)).toContain("Nothing waits for you");
  });
});

it("waits out a short rate limit at the start, and not a long one", async () => {
  const slack = await startSlack();
  onTestFinished(slack.close);
  const { SLACK_BOT_TOKEN, SLACK_API_URL } = slack.env("socket");
  const connect = () => connectSlack(SLACK_BOT_TOKEN, SLACK_API_URL, log);
  slack.faults.add({ method: "auth.test", retryAfter: 1 });
  expect((await connect()).botUserId).toMatch(/^U/);
  slack.faults.add({ method: "auth.test", retryAfter: 30 });
  await expect(connect()).rejects.toThrow(/rate-limit/);
});
