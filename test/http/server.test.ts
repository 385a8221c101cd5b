import { expect, it } from "vitest";
import { textOf, useWorld, WEBHOOK_TOKEN } from "../support/world.ts";

const world = useWorld({ mode: "http", withModel: false });
const idsOf = ({ body }) => body.alerts.map(({ incidentId }) => incidentId);
const group = (status, startsAt, ...hosts) => ({
  groupKey: "{}:{alertname=DiskFull}",
  alerts: hosts.map((host) => ({ status, startsAt, labels: { alertname: "DiskFull", host }, fingerprint: host })),
});

it("opens one incident for an alert delivered many times at once", async () => {
  const answers = await Promise.all([1, 2, 3].map(() => world.post("/alerts", { title: "Queue is long" })));
  expect(answers.map(({ status }) => status)).toEqual([202, 202, 202]);
  const [id, ...others] = new Set(answers.flatMap(idsOf));
  expect(others).toEqual([]);
  expect(await (await world.incident(id)).events("alert_fired")).toHaveLength(1);
});

it("puts a group in one incident, and knows a redelivery after it has closed", async () => {
  const firing = group("firing", "2026-01-01T00:00:00.123456789Z", "a", "b");
  const [id, second] = idsOf(await world.post("/alerts/alertmanager", firing));
  expect(second).toBe(id);
  const incident = await world.incident(id);
  await world.post("/alerts/alertmanager", group("resolved", "2026-01-01T00:00:00.123456789Z", "a"));
  await incident.sees("a hint and not proof");
  await incident.type(world.approver, "close --override cleaned up");
  expect(idsOf(await world.post("/alerts/alertmanager", firing))).toEqual([id, id]);
  expect((await incident.state()).status).toBe("resolved");
});

it("shows what the alert says on the card, until it stops firing", async () => {
  const alert = { title: "Mail is late", service: "mail", description: "4,000 messages\nare waiting" };
  const incident = await world.open(alert);
  await incident.cardShows("4,000 messages are waiting");
  await world.post("/alerts", { ...alert, status: "resolved" });
  await incident.cardShows("1 alert stopped firing");
  expect(textOf(incident.card)).not.toContain("4,000");
});

it("opens nothing for a lone resolved", async () => {
  const { body } = await world.post("/alerts", { title: "Never fired", status: "resolved" });
  expect(body).toEqual({ alerts: [{ title: "Never fired", status: "resolved", incidentId: null }] });
});

it("takes the token as a basic password", async () => {
  const authorization = `Basic ${btoa(`anyone:${WEBHOOK_TOKEN}`)}`;
  expect((await world.post("/alerts", { title: "x", status: "resolved" }, { authorization })).status).toBe(202);
});

it.each([
  ["no token", "/alerts", {}],
  ["a wrong token", "/alerts/alertmanager", { authorization: "Bearer wrong" }],
  ["no signature", "/slack/events", {}],
  [
    "a wrong signature",
    "/slack/events",
    { "x-slack-signature": "v0=00", "x-slack-request-timestamp": `${Math.floor(Date.now() / 1000)}` },
  ],
])("answers %s with 401", async (_what, path, headers) => {
  expect((await world.post(path, { title: "x" }, headers)).status).toBe(401);
});

it("keeps the API from a holder of the webhook token", async () => {
  const response = await fetch(`${world.bot.url}/api/incidents`, {
    headers: { authorization: `Bearer ${WEBHOOK_TOKEN}` },
  });
  expect(response.status).toBe(401);
});

it.each([
  ["/alerts", { service: "x" }, "title"],
  ["/alerts", "{", "not JSON"],
  ["/alerts/alertmanager", { alerts: "none" }, "alerts"],
])("answers a malformed body to %s with 400 and the cause", async (path, sent, cause) => {
  expect(await world.post(path, sent)).toEqual({ status: 400, body: { error: expect.stringContaining(cause) } });
});

it("reads an alert in the charset that it names, and refuses one that it would garble", async () => {
  const post = (type) =>
    world.post("/alerts", Buffer.from('{"title":"Größe"}', "latin1"), {
      authorization: `Bearer ${WEBHOOK_TOKEN}`,
      "content-type": type,
    });
  const [id] = idsOf(await post('application/json; charset="ISO-8859-1"'));
  expect((await (await world.incident(id)).state()).title).toBe("Größe");
  expect(await post("application/json")).toEqual({
    status: 400,
    body: { error: "The body is not UTF-8 text. Send it as UTF-8, or name its charset in Content-Type." },
  });
  expect((await post("application/json; charset=klingon")).body.error).toContain("unknown charset, klingon");
});

it.each([
  ["interactive", { type: "block_actions", actions: [{ action_id: "x" }] }, "user"],
  ["slash_commands", { command: "/incident" }, "user_id"],
  ["events_api", { type: "event_callback" }, "event"],
])("answers a malformed %s payload with 400 and the field", async (kind, payload, field) => {
  await expect(world.slack.link.send(kind, payload)).rejects.toThrow(`400: {"error":"${field}:`);
});

it.each(["/alerts", "/slack/events"])("answers an oversized body to %s with 413", async (path) => {
  expect((await world.post(path, { title: "x".repeat(5_000_000) })).status).toBe(413);
});

it("answers Slack's URL check", async () => {
  expect(await world.slack.link.send("events_api", { type: "url_verification", challenge: "abc" })).toEqual({
    challenge: "abc",
  });
});

it("pages through incidents, newest first", async () => {
  const { id } = await world.open();
  const first = await world.get("/api/incidents?limit=1&cursor=");
  const rest = await world.get(`/api/incidents?cursor=${first.nextCursor}`);
  expect(first.incidents).toMatchObject([{ id }]);
  expect([...first.incidents, ...rest.incidents]).toHaveLength((await world.get("/api/incidents")).incidents.length);
  expect(rest.nextCursor).toBeNull();
});

it.each(["/healthz", "/readyz", "/metrics"])("serves %s to anyone", async (path) => {
  expect((await fetch(world.bot.url + path)).status).toBe(200);
});
