import { describe, expect, it } from "vitest";
import { BOT } from "../../demo/slack/workspace.ts";
import { until } from "../support/basics.ts";
import { labelsOn, textOf, useWorld } from "../support/world.ts";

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
  const rested = () => until(() => Date.now() - world.slack.calls.at(-1).at > 700);
  const opened = async (alert) => {
    const incident = await world.open(alert);
    await incident.sees("ANTHROPIC_API_KEY");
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

  it("holds every channel back as long as Slack asks, and keeps the order", async () => {
    const [incident, other] = [await opened(), await opened()];
    const { calls, faults } = world.slack;
    faults.add({ method: "chat.postMessage", retryAfter: 2 });
    await incident.type(world.approver, "close --override first");
    const limited = await until(() => calls.findLast(({ error }) => error === "ratelimited"));
    await until(() => Date.now() - limited.at > 300);
    const noticed = calls.length;
    await incident.type(world.approver, "reopen second");
    await other.type(world.approver, "close --override third");
    await Promise.all([incident.sees("Reopened: second"), other.sees("third")]);

    expect(
      calls.slice(noticed).find(({ method }) => method === "chat.postMessage").at - limited.at,
    ).toBeGreaterThanOrEqual(2000);
    expect(incident.channel.messages.map(textOf).join()).toMatch(/VERIFY: first.*Reopened: second/s);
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

  it("returns to a channel once it is let back in", async () => {
    const incident = await opened({ title: "Removed", service: "removed" });
    incident.channel.members.delete(BOT.userId);
    await world.post("/alerts", { title: "While outside", service: "removed" });
    await until(() => holding(announcements(), "While outside").length > 0);
    await rested();
    incident.channel.members.add(BOT.userId);
    await world.post("/alerts", { title: "Back inside", service: "removed" });
    await incident.sees("Back inside");
    expect(holding(announcements(), "Back inside")).toEqual([]);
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
    await incident.cardShows(/1,?001/);
    expect(calls.length - before).toBeLessThan(200);
    expect(calls.slice(before).filter(({ error }) => error === "ratelimited")).toEqual([]);
  });
});
