import { describe, expect, it } from "vitest";
import { loadSettings } from "../../../src/config/load.ts";
import { openStoreForCli } from "../../../src/store/open-for-cli.ts";
import { until } from "../../support/basics.ts";
import { labelsOn, textOf, useWorld } from "../../support/world.ts";

const idsOf = ({ body }) => body.alerts.map(({ incidentId }) => incidentId);
const firing = (alertname, startsAt, labels = {}, status = "firing") => ({
  alerts: [{ status, startsAt, labels: { alertname, ...labels } }],
});
const reach = ({ dir, variables }) => openStoreForCli(loadSettings({ cwd: dir, variables, needsSlack: false }));
const [MONDAY, TUESDAY] = ["2026-01-05T00:00:00Z", "2026-01-06T00:00:00Z"];

describe("one problem, one channel", () => {
  const world = useWorld({
    withModel: false,
    config: {
      alerts: {
        storm: { threshold: 1000 },
        rules: [
          { match: { labels: { alertname: "Watchdog" } }, ignore: true },
          { match: { labels: { team: "security" } }, private: true, invite: ["U0BYSTANDER"] },
          { match: { service: "vault" }, private: true },
        ],
      },
    },
  });
  const send = async (body) => idsOf(await world.post("/alerts/alertmanager", body))[0];

  it("creates one channel for copies that come at once, from two Alertmanagers", async () => {
    const copies = ["http://one", "http://two", "http://one"].map((externalURL) =>
      send({ ...firing("Twins", MONDAY), externalURL }),
    );
    const [id, ...others] = new Set(await Promise.all(copies));
    expect(others).toEqual([]);
    expect(await (await world.incident(id)).events("alert_fired")).toHaveLength(1);
    expect(world.slack.calls.filter(({ method }) => method === "conversations.create")).toHaveLength(1);
  });

  it("opens a channel among 10,000 without listing them", async () => {
    const { workspace, faults, calls } = world.slack;
    const crowd = Array.from({ length: 10_000 }, (_, n) => workspace.addChannel(`team-${n}`, world.bystander.id));
    faults.add({ method: "conversations.list", retryAfter: 30 });
    await (await world.open()).sees("Alert from");
    expect(calls.map(({ method }) => method)).not.toContain("conversations.list");
    faults.clear();
    for (const { id } of crowd) workspace.channels.delete(id);
  });

  it("posts an alert that is too long and full of markup as text, and says that it was cut", async () => {
    const [alert] = firing("Markup", MONDAY).alerts;
    const annotations = { summary: "p99 > 2s & <!channel>", description: "x".repeat(3001) };
    const generatorURL = "http://127.0.0.1/graph?q=a|b";
    const incident = await world.incident(await send({ alerts: [{ ...alert, annotations, generatorURL }] }));
    expect(textOf(await incident.sees("Alert from"))).toContain(
      "p99 &gt; 2s &amp; &lt;!channel&gt; · <http://127.0.0.1/graph?q=a%7Cb|open>",
    );
    await incident.sees("xx… (cut short)");
  });

  it("tells a group's alerts apart, and counts one that stops after the close", async () => {
    const on = (host, status) => ({ ...firing("Hot", MONDAY, { host }, status), groupKey: "hot" });
    const incident = await world.incident(await send(on("a")));
    await send(on("b"));
    await incident.sees(/Hot · host=b$/m);
    await incident.type(world.approver, "close --override cooled");
    await send(on("a", "resolved"));
    await incident.cardShows(/Resolved.*1 alert firing, 1 stopped/s);
  });

  it("joins a service's incident from any source, even one that a person started, and calls out a worse alert", async () => {
    await world.answer(world.approver, () => world.approver.command(world.general, "start Slow --service Search"));
    const incident = await world.incident((await world.get("/api/incidents")).incidents[0].id);
    expect(await send(firing("SearchDown", MONDAY, { service: "search", severity: "critical" }))).toBe(incident.id);
    await incident.sees(/Raised to .*SEV1.*SearchDown.*<@U0APPROVER>/);
  });

  it("reopens visibly when the alert fires again, and opens anew after an abort", async () => {
    const incident = await world.incident(await send(firing("Flapping", MONDAY)));
    await incident.type(world.approver, "close --override it stopped");
    expect(await send(firing("Flapping", TUESDAY))).toBe(incident.id);
    await incident.sees("Reopened: an alert fired again");
    await incident.cardShows("1 alert firing");

    await incident.type(world.approver, "abort noise");
    expect(await send(firing("Flapping", "2026-01-07T00:00:00Z"))).not.toBe(incident.id);
    expect(await send(firing("Flapping", MONDAY))).toBe(incident.id);
  });

  it("drops what a rule ignores, and keeps a private alert apart from its service's public incident", async () => {
    expect(await send(firing("Watchdog", MONDAY))).toBeNull();
    const open = await world.incident(await send(firing("Errors", MONDAY, { service: "login" })));
    const secret = await world.incident(await send(firing("Breach", MONDAY, { service: "login", team: "security" })));
    await until(() => secret.channel.members.has(world.bystander.id));
    expect(secret.channel.is_private).toBe(true);
    expect(secret.channel.members).not.toContain(world.approver.id);
    expect(await secret.type(world.bystander, `merge ${open.id}`)).toContain("never merged");
    expect(await open.type(world.approver, `merge ${secret.id}`)).toContain("no such incident");

    const other = await world.open({ service: "vault" });
    await until(() => other.channel.members.has(world.approver.id));
    other.channel.members.add(world.bystander.id);
    expect(await secret.type(world.bystander, `merge ${other.id}`)).toContain("same members");
    secret.channel.members.add(world.approver.id);
    expect(await secret.type(world.bystander, `merge ${other.id}`)).toContain("Merged into");
  });

  it("invites the approvers to a private alert whose rule names nobody", async () => {
    const { channel } = await world.open({ service: "vault" });
    await until(() => channel.members.has(world.approver.id));
    expect(channel.is_private).toBe(true);
  });

  it("opens forms and answers 503 while the store hangs, and makes one incident of the retries", async () => {
    const incident = await world.open();
    await incident.type(world.bystander, "run touch x --undo rm x");
    const request = await incident.sees("Approval needed");
    const db = await reach(world);
    // The embedded store runs one transaction at a time, so nothing else reaches it meanwhile.
    await db.transaction(async (sql) => {
      await sql.query("SELECT 1");
      expect(await incident.click(world.approver, request, "Reject")).toMatch(/why|reason/i);
      expect(await incident.click(world.bystander, incident.card, "Post update")).toContain("Post an update");
      expect((await world.post("/alerts/alertmanager", firing("Retried", MONDAY))).status).toBe(503);
    });
    await db.close();
    const retries = ["http://one", "http://two"].map((externalURL) =>
      send({ ...firing("Retried", MONDAY), externalURL }),
    );
    const [id, other] = await Promise.all(retries);
    expect(other).toBe(id);
    expect(id).toMatch(/-retried$/);
  });

  it("asks for proof when the last alert stops, and stays open", async () => {
    const incident = await world.incident(await send(firing("Blip", MONDAY)));
    await send(firing("Blip", MONDAY, {}, "resolved"));
    await incident.sees("Cannot verify recovery");
    expect((await incident.state()).status).toBe("investigating");
  });

  it("lists my follow-ups on the Home", async () => {
    const { bystander, slack } = world;
    const incident = await world.open();
    await incident.type(bystander, "close --override over");
    const item = await until(() => incident.channel.messages.find((message) => labelsOn(message).includes("Take it")));
    await incident.click(bystander, item, "Take it");
    bystander.openHome();
    const home = textOf(await until(() => slack.workspace.homes.get(bystander.id)));
    expect(home.split("Your follow-ups")[1]).toContain(`<#${incident.channel.id}>`);
  });

  it("gives any title a valid name of its own", async () => {
    const titles = [
      "x".repeat(79),
      "支払い 🔥",
      "🔥",
      "High error rate on A",
      "High error rate on B",
      "Größe überschritten",
    ];
    const names = [];
    for (const title of titles) {
      const service = title.includes("支") ? "payments" : null;
      const [id] = idsOf(await world.post("/alerts", { title, service }));
      expect((await world.incident(id)).channel.name).toBe(id);
      names.push(id.replace(/^inc-\d{8}-/, ""));
    }
    const rest = ["payments", "untitled", "high-error-rate", "high-error-rate-2", "grosse-uberschritten"];
    expect(names).toEqual(["x".repeat(30), ...rest]);
  });

  it("merges, taking the alerts along, and splits them out again", async () => {
    const kept = await world.open({ title: "Database is slow", service: "db" });
    const folded = await world.open({ title: "Cart times out", service: "cart", severity: "sev1" });
    await folded.type(world.bystander, `merge <#${kept.channel.id}|${kept.channel.name}>`);
    await folded.cardShows(`goes on in* <#${kept.channel.id}>`);
    await kept.cardShows(/SEV1.*2 alerts firing/s);
    expect(idsOf(await world.post("/alerts", { title: "Cart errors", service: "cart" }))).toEqual([kept.id]);

    expect(await kept.type(world.bystander, "split")).toContain("Cart times out");
    expect(await kept.type(world.bystander, "split nothing like it")).toContain("No firing alert");
    await kept.type(world.bystander, "split cart");
    const [id] = idsOf(await world.post("/alerts", { title: "Cart errors", service: "cart", status: "resolved" }));
    await (await world.incident(id)).cardShows(/Cart times out.*1 alert firing, 1 stopped/s);
    await kept.cardShows("1 alert firing");
  });

  it("stores text that PostgreSQL would refuse, and counts a body that it cannot read", async () => {
    expect((await world.post("/alerts", { title: "a\0b\ud800", service: "\0", labels: { "\0": "\0" } })).status).toBe(
      202,
    );
    expect((await world.post("/alerts/sentry", "<html>")).status).toBe(400);
    const metrics = await (await fetch(`${world.bot.url}/metrics`)).text();
    expect(metrics).toContain('sitrep_alert_requests_refused_total{source="sentry",reason="unreadable"} 1');
  });
});

describe("a storm", () => {
  const world = useWorld({ withModel: false, config: { alerts: {}, announcements: { channel: "C00000001" } } });

  it("takes 400 alerts from 30 services, each sent twice, in 6 channels and 200 Slack calls", async () => {
    world.general.members.add("U0SITREP");
    const alerts = Array.from({ length: 400 }, (_, n) => ({
      alerts: [
        {
          status: "firing",
          startsAt: MONDAY,
          labels: {
            alertname: `Problem${n}`,
            service: `service-${n % 30}`,
            severity: n === 389 ? "critical" : ["info", "warning", "error"][Math.floor(n / 30) % 3],
          },
          annotations: { description: "Something is wrong", runbook_url: "https://example.com/runbook" },
          generatorURL: "https://example.com/graph",
        },
      ],
    }));
    const ids = [];
    for (let n = 0; n < alerts.length; n += 5) {
      const copies = alerts.slice(n, n + 5).flatMap((alert) => [alert, alert]);
      ids.push(...(await Promise.all(copies.map((alert) => world.post("/alerts/alertmanager", alert)))).flatMap(idsOf));
    }
    expect(ids.filter((id, n) => id !== ids[n - (n % 2)])).toEqual([]);

    const incidents = await Promise.all([...new Set(ids)].map(world.incident));
    const fired = await Promise.all(incidents.map((incident) => incident.events("alert_fired")));
    expect(incidents).toHaveLength(6);
    expect(fired.flat()).toHaveLength(400);

    const storm = incidents.at(-1);
    await storm.sees(/Raised to .*SEV1.*Problem389/);
    await until(async () => (await storm.events("investigation_ended")).length > 0);
    expect(await storm.events("diagnosis_started")).toHaveLength(1);
    await until(() => world.general.messages.length === 6);
    const db = await reach(world);
    const owed = "SELECT FROM pending_work WHERE kind IN ('deliver', 'announce', 'furnish-channel')";
    await until(async () => (await db.query(owed)).rows.length === 0, 120_000);
    await db.close();
    expect(world.slack.calls.length).toBeLessThanOrEqual(200);
    for (const [n, { card }] of incidents.entries()) expect(textOf(card)).toContain(`${fired[n].length} alerts firing`);
    expect(textOf(storm.card)).toContain("service-29 ×13");
  });

  it("never swallows an incident that a person starts", async () => {
    await world.answer(world.approver, () => world.approver.command(world.general, "start Mine --service service-29"));
    expect((await world.get("/api/incidents")).incidents[0]).toMatchObject({ title: "Mine" });
  });
});
