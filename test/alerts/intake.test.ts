import { afterAll, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { createIntake } from "../../src/alerts/intake.ts";
import { split } from "../../src/alerts/regroup.ts";
import { readReports } from "../../src/alerts/sources.ts";
import { subjectOf } from "../../src/alerts/subject.ts";
import { alertSettings } from "../../src/config/sections/alerts.ts";
import { moveTo } from "../../src/incident/lifecycle/transition.ts";
import { createIncidentStore } from "../../src/store/incidents.ts";
import { openDatabase } from "../../src/store/open.ts";
import { dataDir } from "../support/basics.ts";
import { log } from "../support/logger.ts";

const PERSON = { kind: "person", id: "U1", name: "lead" };
const RULES = [
  { match: { labels: { env: "staging" } }, ignore: true },
  { match: { labels: { team: "status" } }, private: false },
  { match: { labels: { team: "security" } }, private: true, invite: ["USEC"] },
  { match: { labels: { team: "people" } }, private: true, invite: ["UHR"] },
  { match: { labels: { policy: "audit" } }, private: true, invite: ["USEC"] },
  { match: { service: "vault" }, private: true, invite: ["USEC"] },
];

let db;
let store;
let intake;
beforeAll(async () => {
  db = await openDatabase({ dataDir: dataDir() }, log);
  store = createIncidentStore(db, String, () => {});
  intake = createIntake(store, alertSettings.alerts.parse({ rules: RULES, storm: { threshold: 1000 } }), String);
});
afterAll(() => db.close());

const reportsIn = (source, body) =>
  readReports(source, body).map((report) => ({ ...report, ...subjectOf(report, []) }));
const send = async (source, body) => (await intake(source, reportsIn(source, body)))[0].incidentId;
const end = async (id, to) =>
  expect(await store.decide(id, PERSON, moveTo({ to, override: to === "resolved", reason: "over" }))).toMatchObject({
    ok: true,
  });

// Each test has a problem and services of its own.
let id = 0;
beforeEach(() => {
  id++;
});
const datadog = (rest) => ["datadog", { title: "Errors", monitor_id: id, alert_cycle_key: "c", ...rest }];
const opsgenie = (rest) => ["opsgenie", { action: "Create", alert: { alertId: id, ...rest } }];
const prometheus = (labels) => ["alertmanager", { alerts: [{ labels: { alertname: id, ...labels } }] }];
const newrelic = (rest) => ["newrelic", { id, state: "ACTIVATED", ...rest }];
const pagerduty = (rest) => ["pagerduty", { event: { event_type: "incident.triggered", data: { id, ...rest } } }];
const metric = (action, projects, alert_rule) => [
  "sentry",
  { action, data: { metric_alert: { id, projects, alert_rule } } },
];
const tagged = (event_id, ...tags) => ["sentry", { data: { event: { event_id, issue_id: id, tags } } }];
const issue = (action, rest) => ["sentry", { action, data: { issue: { id, lastSeen: "2026-01-05", ...rest } } }];
const watching = (name, value) => ({ MetricStat: { Metric: { MetricName: "m", Dimensions: [{ name, value }] } } });
const alarm = (...Metrics) => ["cloudwatch", { AlarmName: id, NewStateValue: "ALARM", Trigger: { Metrics } }];

describe("an alert from Kubernetes", () => {
  const exporter = { job: "kube-state-metrics", service: "kps-kube-state-metrics", instance: "10.0.0.9:8080" };
  const alertOn = (name, namespace, more) => ({
    labels: { alertname: "KubePodCrashLooping", ...exporter, pod: `${name}${id}-6d5f7c9b8-x2v7q`, namespace, ...more },
  });
  const crash = (...about) => send("alertmanager", { alerts: [alertOn(...about)] });

  it("is about its workload", async () => {
    const { service, alerts } = await store.load(await crash("cart", "shop", { cluster: "eu" }));
    expect([service, alerts[0].workload]).toEqual([
      `cart${id}`,
      { name: `cart${id}`, namespace: "shop", cluster: "eu" },
    ]);
  });

  it("is not grouped with another's by the exporter that reported both", async () => {
    const groupKey = '{}:{alertname="KubePodCrashLooping", service="kps-kube-state-metrics"}';
    const body = { groupKey, alerts: [alertOn("cart", "shop"), alertOn("search", "shop")] };
    const [cart, search] = await intake("alertmanager", reportsIn("alertmanager", body));
    expect(cart.incidentId).not.toBe(search.incidentId);
  });

  it("stays apart from a namesake in another namespace or cluster, whichever ends first", async () => {
    const [shop, tools] = [await crash("api", "shop", { cluster: "eu" }), await crash("api", "tools")];
    const overseas = await crash("api", "shop", { cluster: "us" });
    expect(await crash("api", "tools", { alertname: "KubePodNotReady", cluster: "eu" })).toBe(tools);
    await end(shop, "aborted");
    expect(new Set([shop, tools, overseas, await crash("api", "staging")]).size).toBe(4);
  });

  it("stays apart from a namesake in the same request and group", async () => {
    const body = { groupKey: `all ${id}`, alerts: [alertOn("api", "shop"), alertOn("api", "tools")] };
    const [shop, tools] = await intake("alertmanager", reportsIn("alertmanager", body));
    expect(shop.incidentId).not.toBe(tools.incidentId);
  });

  it("shares an incident with alerts that name no namespace", async () => {
    const plain = (title) => send("webhook", { title, service: `api${id}` });
    expect(new Set([await plain("Slow"), await crash("api", "shop"), await plain("Errors")]).size).toBe(1);
  });

  it.each(["Watchdog", "InfoInhibitor"])("opens nothing if it is %s", async (alertname) => {
    expect(await crash("api", "shop", { alertname, severity: "none" })).toBeNull();
  });

  it("takes its service from the labels that the config names", () => {
    const [report] = readReports("alertmanager", { alerts: [alertOn("cart", "shop", { part_of: "store" })] });
    expect(subjectOf(report, ["owner", "part_of"])).toMatchObject({
      service: "store",
      workload: { name: `cart${id}` },
    });
  });
});

describe("a private rule", () => {
  it.each([
    ["a repeated tag", () => datadog({ tags: "team:security,team:sre" })],
    ["a tag that the scope repeats", () => datadog({ tags: "team:security", scopes: "team:sre" })],
    ["a tag beside an exempt one", () => datadog({ tags: "team:security,team:status" })],
    ["a tag beside an ignored one", () => datadog({ tags: "team:security,env:prod,env:staging" })],
    ["one of several service tags", () => datadog({ tags: "service:a,Service:vault,service:b" })],
    ["a list of tags", () => opsgenie({ tags: ["team:security", "team:sre"] })],
    ["a detail that a tag repeats", () => opsgenie({ details: { team: "security" }, tags: ["team:sre"] })],
    ["a later service tag", () => opsgenie({ tags: ["service:a", "service:vault", "service:b"] })],
    ["a name in another case", () => prometheus({ Team: "security", team: "sre" })],
    ["a list of values", () => ["webhook", { title: id, labels: { team: ["sre", "security"] } }]],
    ["repeated pairs", () => tagged("e", ["team", "security"], ["team", "sre"])],
    ["a later project", () => metric("warning", ["a", "vault"])],
    ["a later entity", () => newrelic({ impactedEntities: ["a", "vault"] })],
    ["a later policy", () => newrelic({ alertPolicyNames: ["a", "audit"] })],
    ["a later target", () => newrelic({ targets: [{ name: "a" }, { labels: { team: "security" } }] })],
    ["a PagerDuty team", () => pagerduty({ teams: [{ summary: "SRE" }, { id: "P1", summary: "Security" }] })],
    ["the team of a PagerDuty service", () => pagerduty({ service: { name: "a", teams: [{ name: "security" }] } })],
    ["a Sentry issue's team", () => issue("created", { assignedTo: { type: "team", id: "7", name: "security" } })],
    ["a tag in a Sentry rule's query", () => metric("warning", ["a"], { query: "level:error team:security" })],
    ["an Opsgenie team", () => opsgenie({ teams: ["security"] })],
    ["an Opsgenie responder", () => opsgenie({ responders: [{ type: "team", id: "1", name: "Security" }] })],
    ["New Relic's tags", () => newrelic({ accumulations: { tag: { team: ["security"] } } })],
    ["the job of a workload with another name", () => prometheus({ job: "vault", pod: "sealer-0" })],
    ["a later metric's label", () => alarm(watching("a", "b"), watching("Team", "security"))],
    ["a later metric's service", () => alarm(watching("Service", "a"), watching("Service", "vault"))],
  ])("fits %s", async (_name, request) => {
    expect(await store.load(await send(...request()))).toMatchObject({ private: true, invited: ["USEC"] });
  });

  it("holds for an alert's later reports that do not fit it, in the same batch too", async () => {
    const requests = [tagged("e", ["team", "security"]), issue("created"), tagged("f", ["team", "sre"])];
    const ids = await Promise.all(requests.map((request) => send(...request)));
    expect(new Set([...ids, await send(...issue("unresolved"))]).size).toBe(1);
  });

  it("holds, for the same guests, when the alert returns without the label", async () => {
    const first = await send(...tagged("e", ["team", "security"]));
    await send(...issue("resolved"));
    await end(first, "aborted");
    const second = await send(...issue("unresolved"));
    expect(second).not.toBe(first);
    expect(await store.load(second)).toMatchObject({ private: true, invited: ["USEC"] });
    expect(await send(...tagged("f", ["team", "security"]))).toBe(second);
  });

  it("lets go of an alert that returns exempt", async () => {
    await end(await send(...tagged("e", ["team", "security"])), "aborted");
    const exempt = await send(...tagged("f", ["team", "status"]));
    expect((await store.load(exempt)).private).toBe(false);
    expect(await send(...issue("unresolved"))).toBe(exempt);
  });

  it("lets go of an alert that returns with another value of the label", async () => {
    await end(await send(...tagged("e", ["team", "security"])), "aborted");
    expect((await store.load(await send(...tagged("f", ["team", "sre"])))).private).toBe(false);
  });
});

describe.each(["resolved", "aborted"])("after its incident was %s", (ending) => {
  const transitions = (rest) => [
    datadog({ alert_transition: "Warn", alert_type: "warning", ...rest }),
    datadog({ alert_transition: "Triggered", alert_type: "error", ...rest }),
  ];
  it.each([
    ["Datadog", transitions],
    ["Datadog, at a fixed priority", () => transitions({ alert_priority: "P2" })],
    ["Datadog, in private", () => transitions({ tags: "team:people" })],
    ["Sentry", () => [metric("warning"), metric("critical")]],
    ["New Relic", () => [newrelic({ priority: "HIGH" }), newrelic({ priority: "CRITICAL" })]],
  ])("a worse alert is news, and a redelivery is only said once: %s", async (_name, requests) => {
    const [mild, worse] = requests();
    async function endAndRedeliver(incidentId, ...copies) {
      await end(incidentId, ending);
      const { version } = await store.load(incidentId);
      for (const copy of copies) expect(await send(...copy)).toBe(incidentId);
      expect(await store.events(incidentId, version)).toMatchObject([{ type: "alert_repeated" }]);
    }
    const first = await send(...mild);
    await endAndRedeliver(first, mild);
    const second = await send(...worse);
    expect(second === first).toBe(ending === "resolved");
    expect(await store.load(second)).toMatchObject({
      status: "investigating",
      severity: readReports(...worse)[0].severity,
      tally: { services: [{ firing: 1 }] },
    });
    await endAndRedeliver(second, mild, worse);

    id += 1000;
    const [before, after] = requests();
    await send(...before);
    await endAndRedeliver(await send(...after), before, after);
  });
});

describe.each(["sre", "security"])("after a split of team %s's incident", (team) => {
  const fire = (group, alertname, service, status) =>
    send("alertmanager", {
      groupKey: `${group}${id}`,
      alerts: [{ status, labels: { alertname, team, service: `${service}${id}` } }],
    });

  it.each(["pay", "search"])("new alerts follow their service, when %s came first", async (first) => {
    const original = await fire("g", "Errors", first);
    for (const service of ["pay", "search"]) await fire("g", "Slow", service);
    await fire("g", "Flapping", "pay");
    await fire("g", "Flapping", "pay", "resolved");
    const { id: moved } = await split(store, original, `pay${id}`, PERSON);
    for (const group of ["g", "h"]) expect(await fire(group, `Down ${group}`, "pay")).toBe(moved);
    for (const group of ["g", "i"]) expect(await fire(group, `Down ${group}`, "search")).toBe(original);
    expect(await fire("g", "Flapping", "pay")).toBe(moved);
    expect(await fire("g", "Down", "cart")).toBe(original);
  });

  it("new alerts follow their group, when their service is in both halves", async () => {
    const original = await fire("g", "Errors", "pay");
    await fire("h", "Slow", "pay");
    const { id: moved } = await split(store, original, "errors", PERSON);
    expect([await fire("g", "A", "pay"), await fire("h", "B", "pay"), await fire("i", "C", "pay")]).toEqual([
      moved,
      original,
      original,
    ]);
  });
});
