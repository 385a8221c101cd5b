import { WebClient } from "@slack/web-api";
import { createEmulator } from "emulate";
import { expect, it, onTestFinished } from "vitest";
import { freePort, until } from "../../support/basics.ts";
import { runBuilt } from "../../support/bot.ts";
import { startWorld } from "../../support/world.ts";

// The stand-in and the bot share authors. This checks the bot's Web API calls against someone else's reading of Slack.
it("opens a channel, pins and edits the card, and uploads the postmortem on a third party's emulator", async () => {
  const port = await freePort();
  const baseUrl = `http://127.0.0.1:${port}`;
  const token = "xoxb-for-the-emulator";
  const emulator = await createEmulator({
    service: "slack",
    port,
    baseUrl,
    seed: { tokens: { [token]: { login: "U000000001" } } },
  });
  onTestFinished(() => emulator.close());
  const slackApiUrl = `${baseUrl}/api/`;
  const slack = new WebClient(token, { slackApiUrl });
  const env = { SLACK_API_URL: slackApiUrl, SLACK_BOT_TOKEN: token };
  const world = await startWorld({ mode: "http", run: runBuilt, withModel: false, env, config: { approvers: [] } });
  onTestFinished(world.stop);

  const [{ incidentId }] = (await world.post("/alerts", { title: "Disk full", description: "On the database" })).body
    .alerts;
  const channel = await until(async () =>
    (await slack.conversations.list()).channels.find(({ name }) => name === incidentId),
  );
  const pinned = async () => (await slack.pins.list({ channel: channel.id })).items[0]?.message.text;
  expect(await until(pinned)).toContain("Disk full");

  // The emulator has no slash commands, so this one comes signed from the stand-in, in the name of the emulator's user.
  await world.slack.addMember("U000000001", "admin").command(channel, "close --override it was a drill");
  await until(async () => (await pinned()).includes("resolved"));
  const file = await until(async () => (await slack.files.list({ channel: channel.id })).files[0]);
  expect(file.name).toBe(`${incidentId}-postmortem.md`);
  expect(world.logs.join("")).not.toMatch(/"level":"(warn|error)"/);
});
