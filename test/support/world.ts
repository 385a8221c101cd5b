import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { buttonsIn, textsIn } from "../../demo/slack/block-kit.ts";
import { startStandIn } from "../../demo/slack/stand-in.ts";
import { STILL_WORKING } from "../../src/slack/input/answering.ts";
import { dataDir, ROOT, scratchDir, until } from "./basics.ts";
import { runInProcess, writeConfig } from "./bot.ts";
import { startScriptedModel } from "./model.ts";
import { startFakePrometheus } from "./prometheus.ts";

export const WEBHOOK_TOKEN = "webhook-token-for-tests";
export const API_TOKEN = "api-token-for-tests";

export const startSlack = () => startStandIn(readFileSync(join(ROOT, "manifest.yml"), "utf8"));

/** All that a reader sees of a message. */
export const textOf = ({ title, blocks, text }) => (blocks ? textsIn([title, blocks]).join("\n") : text);
export const labelsOn = ({ blocks }) => buttonsIn(blocks).map(({ text }) => text.text);

const matches = (message, pattern) =>
  pattern.test ? pattern.test(textOf(message)) : textOf(message).includes(pattern);

/**
 * A bot with its Slack, model and Prometheus, and two people: `approver` and `bystander`.
 * `config` and `env` may be functions of the world. A bot takes a second to start, so a test file shares one.
 */
export async function startWorld({
  mode = "socket",
  config = {},
  env = {},
  withModel = true,
  run = runInProcess,
} = {}) {
  const [slack, model, prometheus] = await Promise.all([startSlack(), startScriptedModel(), startFakePrometheus()]);
  const { workspace } = slack;
  const approver = slack.addMember("U0APPROVER", "approver");
  const bystander = slack.addMember("U0BYSTANDER", "bystander");
  const general = workspace.addChannel("general", approver.id);
  const given = (value) => (typeof value === "function" ? value(world) : value);
  const answerSince = (seen, member) =>
    workspace.ephemerals.slice(seen).find(({ user, text }) => user === member.id && text !== STILL_WORKING);
  let serial = 0;

  const world = {
    dir: scratchDir(),
    slack,
    model,
    prometheus,
    approver,
    bystander,
    general,
    logs: [],

    async start() {
      world.bot = await run(world);
      if (mode === "http") slack.link.requestUrls = [`${world.bot.url}/slack/events`];
    },

    async stop() {
      await world.bot?.stop();
      await Promise.all([slack.close(), model.close(), prometheus.close()]);
    },

    async post(path, body, headers = { authorization: `Bearer ${WEBHOOK_TOKEN}` }) {
      const isRaw = typeof body === "string" || Buffer.isBuffer(body);
      const request = { method: "POST", headers, body: isRaw ? body : JSON.stringify(body) };
      const response = await fetch(world.bot.url + path, request);
      return { status: response.status, body: await response.json() };
    },

    async get(path) {
      const response = await fetch(world.bot.url + path, { headers: { authorization: `Bearer ${API_TOKEN}` } });
      return response.json();
    },

    /** The next thing that the bot says to this person alone, or the form that it opens for them. */
    async answer(member, act) {
      const seen = workspace.ephemerals.length;
      workspace.modals.delete(member.id);
      await act();
      return textOf(await until(() => answerSince(seen, member) ?? workspace.modals.get(member.id)));
    },

    async submit(member, values) {
      const seen = workspace.ephemerals.length;
      const errors = await member.submit(values);
      return errors ?? textOf(await until(() => answerSince(seen, member)));
    },

    /** A handle on an incident, once its card is pinned. */
    async incident(id) {
      const state = () => world.get(`/api/incidents/${id}`);
      const channel = await until(async () => workspace.channels.get((await state()).channel?.id));
      await until(() => channel.pins.length > 0);
      const card = channel.messages.find(({ ts }) => ts === channel.pins[0]);
      return {
        id,
        channel,
        card,
        state,
        events: async (type) => (await state()).events.filter((event) => event.type === type),
        /** The first message, other than the pinned card, that holds the text. Messages are edited in place. */
        sees: (pattern) =>
          until(() => channel.messages.find((message) => message !== card && matches(message, pattern))),
        cardShows: (pattern) => until(() => matches(card, pattern)),
        reaches: (status) => until(async () => (await state()).status === status),
        type: (member, text) => world.answer(member, () => member.command(channel, text)),
        click: (member, message, label) => world.answer(member, () => member.click(channel, message, label)),
        async file(pattern) {
          const { id: fileId } = await until(() =>
            channel.messages.flatMap(({ files = [] }) => files).findLast(({ name }) => pattern.test(name)),
          );
          return workspace.uploads.get(fileId).content;
        },
      };
    },

    /** Opens an incident with an alert unlike any other. */
    async open(alert = {}) {
      serial++;
      const { body } = await world.post("/alerts", {
        title: `Problem ${serial}`,
        service: `service-${serial}`,
        ...alert,
      });
      return world.incident(body.alerts[0].incidentId);
    },
  };

  writeConfig(world.dir, {
    approvers: [approver.id],
    providers: [{ type: "prometheus", url: prometheus.url }],
    diagnosis: { replyBatchSeconds: 0 },
    recovery: { settleMinutes: 0, pollSeconds: 0.1 },
    // Tests open incidents far faster than any outage does.
    alerts: { storm: { threshold: 10_000 } },
    delivery: { paced: false },
    ...given(config),
  });
  world.variables = {
    PATH: `${join(ROOT, "test/support/bin")}:${process.env.PATH}`,
    PORT: "0",
    SITREP_DATA_DIR: dataDir(world.dir),
    SITREP_WEBHOOK_TOKEN: WEBHOOK_TOKEN,
    SITREP_API_TOKEN: API_TOKEN,
    ...slack.env(mode),
    ...(withModel && model.env),
    ...given(env),
  };
  await world.start();
  return world;
}

/** One world for the enclosing file or suite. */
export function useWorld(options) {
  let world;
  beforeAll(async () => {
    world = await startWorld(options);
  });
  afterAll(() => world?.stop());
  return new Proxy({}, { get: (_target, name) => world[name] });
}

/** A world that ends with the test. */
export async function worldFor(options) {
  const world = await startWorld({ withModel: false, ...options });
  onTestFinished(world.stop);
  return world;
}

export const approvalCard = (incident) =>
  until(() => incident.channel.messages.find((one) => labelsOn(one).includes("Approve")));
