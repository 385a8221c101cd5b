import { afterEach, describe, expect, it } from "vitest";
import { BOT } from "../../../../demo/slack/workspace.ts";
import { connectToRunningBot } from "../../../../src/store/embedded/socket.ts";
import { createPendingWork } from "../../../../src/store/pending-work.ts";
import { until } from "../../../support/basics.ts";
import { labelsOn, textOf, useWorld } from "../../../support/world.ts";

const ANNOUNCEMENTS = "C0ANNOUNCE";
const holding = (channel, words) => channel.messages.filter((message) => textOf(message).includes(words));
const filesIn = (channel) => channel.messages.flatMap(({ files = [] }) => files);

describe("when Slack misbehaves", () => {
  const world = useWorld({
    withModel: false,
    config({ slack }) {
      slack.workspace.addChannel("incidents", BOT.userId, false, ANNOUNCEMENTS);
      return { announcements: { channel: ANNOUNCEMENTS } };
    },
  });
  const channelsLike = (words) =>
    [...world.slack.workspace.channels.values()].filter(({ name }) => name.includes(words));
  const announcements = () => world.slack.workspace.channels.get(ANNOUNCEMENTS);
  const inStore = async (work) => {
    const db = await connectToRunningBot(world.variables.SITREP_DATA_DIR);
    return work(db).finally(db.close);
  };
  const holds = (condition) =>
    until(() => inStore(async (db) => (await db.query(`SELECT 1 WHERE ${condition}`)).rows[0]));
  const rested = () =>
    holds(`NOT EXISTS (SELECT FROM pending_work
      WHERE lane = 'delivery' AND coalesce(run_at, now()) < now() + interval '2 seconds')`);
  afterEach(() => world.slack.faults.clear());
  const opened = async (alert) => {
    const incident = await world.open(alert);
    await incident.sees("Claude is not set up");
    await rested();
    return incident;
  };

  it("makes one channel and one card when replies are lost", async () => {
    world.slack.faults.add({ method: "conversations.create", dropReply: true });
    world.slack.faults.add({ method: "chat.postMessage", dropReply: true, times: 3 });
    const incident = await opened({ title: "Lost replies" });
    expect(channelsLike("lost-replies")).toHaveLength(1);
    expect(holding(incident.channel, "Take the lead")).toHaveLength(1);
    expect(holding(incident.channel, "Alert from")).toHaveLength(1);
  });

  it("shares a file once when the reply is lost", async () => {
    const incident = await opened();
    world.slack.faults.add({ method: "files.completeUploadExternal", dropReply: true });
    await incident.type(world.approver, "close --override a drill");
    await incident.file(/postmortem\.md/);
    await incident.type(world.approver, "reopen once more");
    await incident.sees("once more");
    expect(filesIn(incident.channel).filter(({ name }) => name.endsWith("postmortem.md"))).toHaveLength(1);
  });

  it("never adopts a stranger's channel", async () => {
    const name = `inc-${new Date().toISOString().slice(0, 10).replaceAll("-", "")}-taken`;
    const strangers = world.slack.workspace.addChannel(name, world.bystander.id);
    world.slack.faults.add({ method: "conversations.create", dropReply: true });
    expect((await opened({ title: "Taken" })).channel).not.toBe(strangers);
    expect(strangers.messages).toEqual([]);
  });

  it("makes one channel when a second worker takes over from one that is creating it", async () => {
    const { calls, faults } = world.slack;
    faults.add({ method: "conversations.create", delayMs: 3000 });
    const opening = opened({ title: "Taken over" });
    const creations = () => calls.filter(({ args }) => args.name?.includes("taken-over"));
    await until(() => creations().length > 0);
    await inStore((db) => createPendingWork(db).endLeases());
    await opening;
    await until(() => calls.findLast(({ method }) => method === "conversations.list")?.at > creations()[0].at);
    await rested();
    expect(channelsLike("taken-over")).toHaveLength(1);
  });

  it("goes on from the page where Slack's limit stopped its search for a channel", async () => {
    const { calls, faults, workspace } = world.slack;
    const others = Array.from({ length: 2500 }, (_, n) => workspace.addChannel(`team-${n}`, world.bystander.id));
    const before = calls.length;
    faults.add({ method: "conversations.create", dropReply: true });
    for (const fault of [{}, { retryAfter: 1 }]) faults.add({ method: "conversations.list", ...fault });
    await opened({ title: "Needle" });
    const pages = calls.slice(before).filter(({ method, error }) => method === "conversations.list" && !error);
    expect([pages.length, channelsLike("needle").length]).toEqual([3, 1]);
    for (const { id } of others) workspace.channels.delete(id);
  });

  it("holds every channel back as long as Slack asks, and keeps the order", async () => {
    const [incident, other] = [await opened(), await opened()];
    const { calls, faults } = world.slack;
    faults.add({ method: "chat.postMessage", retryAfter: 2 });
    await incident.type(world.approver, "close --override first");
    const limited = await until(() => calls.findLast(({ error }) => error === "ratelimited"));
    await holds("EXISTS (SELECT FROM slack_pace WHERE held_until > '-infinity' AND bucket = 'chat.postMessage')");
    const noticed = calls.length;
    await incident.type(world.approver, "reopen second");
    await other.type(world.approver, "close --override third");
    await Promise.all([incident.sees("Reopened: second"), other.sees("third")]);

    expect(
      calls.slice(noticed).find(({ method }) => method === "chat.postMessage").at - limited.at,
    ).toBeGreaterThanOrEqual(2000);
    expect(incident.channel.messages.map(textOf).join()).toMatch(/without proof of recovery: first.*Reopened: second/s);
  });

  it("sends the summary of a message whose layout is refused", async () => {
    const incident = await opened({ title: "Layout", service: "layout" });
    world.slack.faults.add({ method: "chat.postMessage", error: "invalid_blocks" });
    await world.post("/alerts", { title: "A second alert", service: "layout" });
    expect(textOf(await incident.sees("A second alert"))).toContain("Slack refused the rest");
  });

  it("takes the postmortem of an archived channel to the announcements channel, and stops trying", async () => {
    const incident = await opened({ title: "Archived early" });
    incident.channel.is_archived = true;
    await incident.type(world.approver, "close --override a drill");
    await until(() => filesIn(announcements()).some(({ name }) => name.startsWith(incident.id)));
    await rested();
    const [notice, ...repeats] = holding(announcements(), "is_archived");
    expect([textOf(notice), repeats]).toEqual([expect.stringContaining(incident.id), []]);
    expect(holding(announcements(), "Postmortem: Archived early").map(({ thread_ts }) => thread_ts)).toContain(
      notice.ts,
    );
    expect(world.slack.calls.filter(({ error }) => error === "is_archived").length).toBeLessThan(12);
  });

  it("returns to a channel once it is let back in, and brings its cards up to date", async () => {
    const incident = await opened({ title: "Removed", service: "removed" });
    incident.channel.members.delete(BOT.userId);
    await world.post("/alerts", { title: "While outside", service: "removed" });
    // The pinned card has a copy in the detour, which names the newest alert wherever its line went.
    const linesAbout = (title) => holding(announcements(), `Alert from webhook: ${title}`);
    await until(() => linesAbout("While outside").length > 0);
    await rested();
    incident.channel.members.add(BOT.userId);
    await incident.type(world.approver, "did Back inside");
    await incident.sees("Back inside");
    await incident.cardShows("2 alerts firing");
    await rested();
    expect(holding(announcements(), "Back inside")).toEqual([]);
  });

  it("loses no post to a refusal that it does not know", async () => {
    const incident = await opened({ service: "unknown-refusal" });
    world.slack.faults.add({ method: "chat.postMessage", error: "accesslimited", times: Number.POSITIVE_INFINITY });
    await incident.type(world.approver, "did Refused at first");
    await rested();
    world.slack.faults.clear();
    await incident.type(world.approver, "did Taken at once");
    await incident.sees("Taken at once");
    expect(incident.channel.messages.map(textOf).join()).toMatch(/Refused at first.*Taken at once/s);
  });

  it("posts on while pins, edits and reactions fail, and makes up for the first two", async () => {
    for (const method of ["pins.add", "chat.update", "reactions.add"]) {
      world.slack.faults.add({ method, status: 500, times: Number.POSITIVE_INFINITY });
    }
    await world.post("/alerts", { title: "No trimmings", service: "plain" });
    const channel = await until(() => channelsLike("no-trimmings").find(({ messages }) => messages.length > 0));
    world.bystander.write(channel, "Seen on the graph", { thread: channel.messages[0] });
    await until(() => world.slack.calls.some(({ method, error }) => method === "reactions.add" && error));
    await world.approver.command(channel, "run touch plain --undo rm plain");
    await until(() => channel.messages.some((message) => labelsOn(message).includes("Approve")));
    await world.approver.command(channel, "did Looked again");
    await until(() => holding(channel, "Looked again").length > 0);

    world.slack.faults.clear();
    await until(() => channel.pins.length > 0 && /approv/i.test(textOf(channel.messages[0])));
  });

  it("says where to find a file that Slack refuses", async () => {
    const incident = await opened();
    const times = Number.POSITIVE_INFINITY;
    world.slack.faults.add({ method: "files.getUploadURLExternal", error: "file_uploads_disabled", times });
    await incident.type(world.approver, "close --override a drill");
    expect(textOf(await incident.sees(/could not share .*postmortem\.md/))).toContain(`sitrep export ${incident.id}`);
  });

  it("tells only its lead about a private incident whose channel is refused", async () => {
    world.slack.faults.add({ method: "conversations.create", error: "restricted_action" });
    await world.approver.command(world.general, "start --private Leaked payroll");
    const direct = await until(() => world.slack.workspace.channels.get(`D${world.approver.id}`));
    await until(() => holding(direct, "Take the lead").length > 0);
    expect(textOf(holding(direct, "restricted_action")[0])).toContain("Leaked payroll");
    expect(JSON.stringify(announcements().messages)).not.toMatch(/payroll/i);
  });

  it("runs an incident in a thread when no channel may be created", async () => {
    world.slack.faults.add({ method: "conversations.create", error: "restricted_action" });
    await world.post("/alerts", { title: "No channel", service: "homeless" });
    const notice = await until(() => holding(announcements(), "refused to create its channel")[0]);
    const line = await until(() =>
      holding(announcements(), "Alert from").find((one) => textOf(one).includes("No channel")),
    );
    expect(line.thread_ts).toBe(notice.ts);
  });

  it("reconnects when Slack hangs up before its hello, is unready meanwhile, and reads what it missed", async () => {
    const incident = await opened();
    const { link } = world.slack;
    link.refuseConnections = Number.POSITIVE_INFINITY;
    link.hangUp();
    await until(async () => (await fetch(`${world.bot.url}/readyz`)).status === 503);
    expect((await world.get("/readyz")).checks).toMatchObject({ store: "ok", slack: "the socket is not connected" });
    world.bystander.write(incident.channel, "Written in the dark", { thread: incident.card });

    link.refuseConnections = 1;
    await until(async () => (await world.get("/readyz")).ok);
    await until(async () => (await incident.events("observation_recorded")).length > 0);
    expect(await incident.events("observation_recorded")).toMatchObject([{ text: "Written in the dark" }]);
  });

  it("reads open incidents for missed replies before ended ones", async () => {
    const [ended, current] = [await opened(), await opened()];
    await ended.type(world.approver, "close --override a drill");
    await ended.file(/postmortem\.md/);
    const { calls, link } = world.slack;
    const before = calls.length;
    link.hangUp();
    const readOf = ({ channel }) =>
      calls
        .slice(before)
        .findIndex(({ method, args }) => method === "conversations.history" && args.channel === channel.id);
    await until(() => readOf(ended) >= 0);
    const lastOfCurrent = calls
      .slice(before)
      .findLastIndex(({ method, args }) => method === "conversations.replies" && args.channel === current.channel.id);
    expect(readOf(current)).toBeGreaterThanOrEqual(0);
    expect(readOf(ended)).toBeGreaterThan(Math.max(readOf(current), lastOfCurrent));
  });

  it("starts and takes alerts while Slack is down, and picks up the replies written while it was stopped", async () => {
    const incident = await opened();
    world.bystander.write(incident.channel, "Heard", { thread: incident.card });
    await until(async () => (await incident.events("observation_recorded")).length > 0);
    await world.bot.stop();
    world.bystander.write(incident.channel, "Missed", { thread: incident.card });
    world.slack.faults.add({ status: 503, times: Number.POSITIVE_INFINITY });
    await world.start();
    const { status, body } = await world.post("/alerts", { title: "During the outage", service: "outage" });
    expect(status).toBe(202);

    world.slack.faults.clear();
    await world.incident(body.alerts[0].incidentId);
    await until(async () => (await incident.events("observation_recorded")).length > 1);
    expect((await incident.events("observation_recorded")).map(({ text }) => text)).toEqual(["Heard", "Missed"]);
  });
});

describe("within Slack's limits", () => {
  const world = useWorld({ withModel: false, config: { delivery: { paced: true } } });

  it("merges a backlog in order, puts the approval card first, and keeps the pinned card fresh", async () => {
    const { faults, calls } = world.slack;
    faults.rateLimits = true;
    const incident = await world.open();
    const changes = Array.from({ length: 150 }, (_, n) => `change-${n}.`);
    // Slack is asked to hold everything back until the whole backlog is in the log.
    faults.add({ method: "chat.postMessage", retryAfter: 1, times: Number.POSITIVE_INFINITY });
    for (const change of changes) await incident.type(world.approver, `did ${change}`);
    await incident.type(world.approver, "run touch urgent --undo rm urgent");
    await incident.cardShows(/approv/i);
    faults.clear();
    const released = calls.length;

    await incident.sees(changes.at(-1));
    const { messages } = incident.channel;
    expect(
      messages
        .map(textOf)
        .join()
        .match(/change-\d+\./g),
    ).toEqual(changes);
    const card = messages.findIndex((message) => labelsOn(message).includes("Approve"));
    expect(card).toBeGreaterThan(0);
    expect(card).toBeLessThan(messages.indexOf(await incident.sees(changes[20])));
    expect(holding(incident.channel, "change-").length).toBeLessThan(10);
    expect(calls.slice(released).filter(({ error }) => error === "ratelimited")).toEqual([]);
  });

  it("spends few calls on a storm", async () => {
    const { calls } = world.slack;
    const before = calls.length;
    const incident = await world.open({ service: "storm" });
    for (let n = 1; n <= 1000; n += 10) {
      await Promise.all(
        [0, 1, 2, 3, 4, 5, 6, 7, 8, 9].map((m) => world.post("/alerts", { title: `Host ${n + m}`, service: "storm" })),
      );
    }
    // The count of a long burst may wait a minute.
    await until(() => /1,?001/.test(textOf(incident.card)), 90_000);
    expect(calls.length - before).toBeLessThan(200);
    expect(calls.slice(before).filter(({ error }) => error === "ratelimited")).toEqual([]);
  });
});
