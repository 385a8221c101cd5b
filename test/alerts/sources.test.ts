import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import { readBody } from "../../src/alerts/body.ts";
import { instant } from "../../src/alerts/fields.ts";
import { routeAlert } from "../../src/alerts/routed-alert.ts";
import { readSeverity } from "../../src/alerts/severities.ts";
import { readReports } from "../../src/alerts/sources.ts";
import { alertSettings, Source } from "../../src/config/sections/alerts.ts";
import { InputError } from "../../src/lib/errors.ts";
import { ROOT } from "../support/basics.ts";

const read = (source, body) => readReports(source, body)[0];
const bytes = (text) => new TextEncoder().encode(text);

const sns = (state) => ({
  Type: "Notification",
  Message: JSON.stringify({
    AlarmName: "Errors",
    AlarmDescription: "P2: see the wiki",
    AlarmArn: "arn:aws:cloudwatch:eu-west-1:1:alarm:Errors",
    NewStateValue: state,
    StateChangeTime: "2026-01-05T10:00:00.000+0000",
    Trigger: { Namespace: "AWS/Lambda", Dimensions: [{ name: "FunctionName", value: "shop" }] },
  }),
});
const metricMath = (state) => ({
  AlarmName: "Errors",
  AlarmDescription: "Severity: high",
  NewStateValue: state,
  Trigger: {
    Metrics: [
      { Expression: "m1 / m2" },
      { MetricStat: { Metric: { MetricName: "5XX", Dimensions: [{ name: "ApiName", value: "shop" }] } } },
    ],
  },
});
const eventBridge = (value) => ({
  resources: ["arn:aws:cloudwatch:eu-west-1:1:alarm:Errors"],
  detail: {
    alarmName: "Errors",
    state: { value },
    configuration: {
      description: "sev2",
      metrics: [{ metricStat: { metric: { name: "Age", dimensions: { QueueName: "shop" } } } }],
    },
  },
});
const stockDatadog = (title) => ({
  title,
  body: "%%%\nToo many\n\n- - -\n\n[[Monitor Status](http://127.0.0.1/monitors/12?group=service%3Ashop&to_ts=1)]\n%%%",
});
const prometheus = (status) => ({
  groupKey: 2 ** 60,
  alerts: [{ status, labels: { alertname: "Errors", job: "shop", severity: "High" }, annotations: null }],
});
const pagerduty = (type) => ({
  event: {
    event_type: `incident.${type}`,
    data: {
      id: "P1",
      title: "Errors",
      status: "triggered",
      priority: null,
      urgency: "high",
      service: { summary: "shop" },
    },
  },
});
const issue = (action) => ({
  action,
  data: { issue: { id: 7, title: "Errors", level: "error", project: { slug: "shop" } } },
});
const opsgenie = (action) => ({
  action,
  alert: { alertId: "a", message: "Errors", priority: 2, tags: ["service:shop"] },
});

/** A source, then the same problem firing and resolved, then an event to ignore. */
const STORIES = [
  ["webhook", ...["Firing", "OK"].map((status) => ({ status, title: "Errors", service: "shop", severity: 2 }))],
  ["alertmanager", prometheus("firing"), prometheus("resolved")],
  ["grafana", prometheus("firing"), prometheus("resolved")],
  [
    "grafana",
    ...["alerting", "ok", "paused"].map((state) => ({
      state,
      ruleId: 1,
      ruleName: "Errors",
      tags: { service: "shop", severity: "major" },
    })),
  ],
  [
    "datadog",
    { title: "[P2] [Triggered on {service:shop}] Errors", id: "1" },
    { title: "[P2] [Recovered on {service:shop}] Errors", id: "2" },
    { title: "A deploy", alert_type: "info" },
  ],
  [
    "datadog",
    { title: "[Warn] Errors", alert_transition: "Warn", severity: "P2", monitor_id: 9, tags: "a,service:shop" },
    { title: "[Recovered] Other words", alert_transition: "Recovered", monitor_id: "9" },
  ],
  ["pagerduty", pagerduty("triggered"), pagerduty("resolved"), pagerduty("priority_updated")],
  ["pagerduty", pagerduty("reopened"), pagerduty("resolved"), { event: { event_type: "pagey.ping", data: null } }],
  [
    "pagerduty",
    { messages: [{ event: "incident.trigger", incident: pagerduty().event.data }] },
    { messages: [{ type: "incident.resolve", data: { incident: { id: "P1" } } }] },
    { messages: [{ event: "incident.acknowledge" }] },
  ],
  ["sentry", issue("unresolved"), issue("resolved"), issue("assigned")],
  [
    "sentry",
    {
      action: "triggered",
      data: { event: { issue_id: "7", title: "Errors", level: "error", url: "/projects/o/shop/e" } },
    },
    issue("resolved"),
    { action: "created", data: { installation: {} } },
  ],
  ["sentry", { id: "7", project: "shop", level: "error", message: "Errors" }, issue("resolved")],
  ["cloudwatch", sns("ALARM"), sns("OK"), sns("INSUFFICIENT_DATA")],
  ["cloudwatch", { Records: [{ Sns: sns("ALARM") }] }, JSON.parse(sns("OK").Message), { ...sns(), Message: "hello" }],
  ["cloudwatch", metricMath("ALARM"), metricMath("OK")],
  [
    "cloudwatch",
    { ...sns(), Message: JSON.stringify(eventBridge("ALARM")) },
    sns("OK"),
    eventBridge("INSUFFICIENT_DATA"),
  ],
  ["cloudwatch", eventBridge("ALARM"), eventBridge("OK")],
  ["datadog", stockDatadog("[P2] [Triggered] Errors"), stockDatadog("[P2] [Recovered] All is well")],
  [
    "datadog",
    { ALERT_TITLE: "Errors", ALERT_TRANSITION: "Triggered", ALERT_ID: 3, ALERT_PRIORITY: "P2", TAGS: "service:shop" },
    { alertTitle: "Errors", alertTransition: "Recovered", alertId: 3 },
  ],
  [
    "alertmanager",
    ...["firing", "resolved"].map((status) => ({
      status,
      alerts: [{ labels: { Service: "shop", Severity: "P2" }, annotations: { description: "Errors" } }],
    })),
  ],
  [
    "sentry",
    { action: "created", data: { error: { issue_id: 7, title: "Errors", level: "error", url: "/projects/o/shop/e" } } },
    issue("resolved"),
  ],
  [
    "newrelic",
    ...["open", "closed", "test"].map((current_state) => ({
      current_state,
      incident_id: 5,
      condition_name: "Errors",
      severity: "HIGH",
      targets: [{ name: "shop", labels: { team: "a" } }],
    })),
  ],
  ["opsgenie", opsgenie("Create"), opsgenie(" CLOSE "), opsgenie("AddNote")],
  [
    "newrelic",
    ...["ACTIVATED", "CLOSED"].map((state) => ({
      state,
      id: "n",
      title: "Errors",
      priority: "HIGH",
      impactedEntities: ["shop"],
    })),
    { incident_id: 1, current_state: "acknowledged" },
  ],
];

it.each(STORIES)("reads %s firing, resolving and passing by (%#)", (source, fires, resolves, passes) => {
  const fired = read(source, fires);
  expect(fired).toMatchObject({ status: "firing", title: "Errors", service: "shop", severity: "sev2" });
  expect(read(source, resolves)).toMatchObject({ status: "resolved", key: fired.key });
  if (passes) expect(read(source, passes).status).toBe("ignored");
});

it("follows a Sentry metric alert from warning to critical as one episode", () => {
  const at = (action) => read("sentry", { action, data: { metric_alert: { id: "4", alert_rule: { name: "Slow" } } } });
  expect(at("critical")).toEqual({ ...at("warning"), severity: "sev1" });
});

it("leaves Datadog's markup, graph and links out of the description", () => {
  const { body, title } = stockDatadog("Errors");
  const withGraph = body.replace(
    "many",
    "**[many](http://127.0.0.1)**\n @webhook-a \nhttp://127.0.0.1\n[![Metric Graph](http://127.0.0.1/a.png)](http://127.0.0.1/b)",
  );
  expect(read("datadog", { title, body: withGraph }).description).toBe("Too many");
});

it("says when the sender has cut a group short", () => {
  expect(read("alertmanager", { ...prometheus("firing"), truncatedAlerts: 12 }).description).toContain("left out 12");
});

it("tells a plain alert's redelivery from its next firing by its start", () => {
  const episodes = [1.7e9, 1.7e12, 1.8e9].map((startedAt) => read("webhook", { title: 500, startedAt }).episode);
  expect(episodes.map((episode) => episodes.indexOf(episode))).toEqual([0, 0, 2]);
});

it("reads the Datadog template that the docs publish", () => {
  const [, template] = /```json\n([^`]*\$EVENT_TITLE[^`]*)```/.exec(
    readFileSync(join(ROOT, "docs/alert-sources.md"), "utf8"),
  );
  const values = {
    EVENT_TITLE: "[Triggered] Errors",
    ALERT_CYCLE_KEY: "c",
    ALERT_PRIORITY: "P1",
    TAGS: "service:shop",
  };
  const body = JSON.parse(template.replace(/\$(\w+)/g, (_all, name) => values[name] ?? ""));
  expect(read("datadog", body)).toMatchObject({ title: "Errors", episode: "c", severity: "sev1", service: "shop" });
});

it.each([
  [
    "sev1",
    [
      "SEV-1",
      "sev 0",
      "P1",
      "S1",
      "1",
      "Critical",
      "FATAL",
      "P1 - Critical",
      "1-Critical",
      "🔴 critical",
      "SEV_01",
      "Very High",
    ],
  ],
  ["sev2", ["Sev2", "p2", "HIGH", "error", "severity_2", "High (P2)", "Level 2", "2.0"]],
  ["sev3", ["warning", "P3", "purple", "", undefined, "non-critical", "p99", "10"]],
  ["sev4", ["P5", "low", "Info"]],
])("reads every spelling of %s", (severity, spellings) => {
  expect(spellings.map((spelling) => readSeverity(spelling))).toEqual(spellings.map(() => severity));
});

it("reads every spelling of a date, wherever Sitrep runs, and no placeholder or guess", ({ onTestFinished }) => {
  vi.stubEnv("TZ", "Asia/Tokyo");
  onTestFinished(() => vi.unstubAllEnvs());
  const seconds = Date.UTC(2026, 0, 5, 10) / 1000;
  const spellings = [
    ...[seconds, seconds * 1e3, `${seconds}000`, seconds * 1e6, seconds * 1e9],
    ...["2026-01-05T10:00:00.000000001Z", "2026-01-05T11:00:00+0100", "2026-01-05T12:00+02", "2026-01-05 10:00:00"],
    ...["2026-01-05 10:00:00 +0000 UTC", "Mon, 05 Jan 2026 10:00:00 GMT"],
    ...["2026-01-05 11:00:00.0 +0100 CET m=+0.01", "20260105T100000Z", "2026/01/05 10:00:00", "2026-01-05t10:00:00z"],
    ...["5 Jan 2026 10:00", "January 5, 2026 5:00 AM EST", "Mon Jan 05 2026 11:00:00 GMT+0100 (CET)"],
    ...["Mon Jan 5 11:00:00 CET 2026", "Mon Jan 05 11:00:00 +0100 2026", "Mon, 05 Jan 2026 11:00:00 +0100 CET"],
    ...["2026-01-05 05:00:00 EST", "2026-01-05 15:30 +05:30", "2026-1-5 9:00:00 -0100", "2026-01-05 7:00 PM JST"],
    ...["05/Jan/2026:11:00:00 +0100", "05-Jan-2026 10:00", "January 5th, 2026 at 12:00 am HST", "5.1.2026 10:00:00"],
    ...["20260105100000", 202601051000, "2026-01-05 11:00 GMT+1", "2026-01-05T11:00+01:00[Europe/Paris]"],
  ];
  expect(new Set(spellings.map((spelling) => instant.parse(spelling)))).toEqual(new Set(["2026-01-05T10:00:00.000Z"]));
  for (const day of ["25/12/2026", "12/25/2026", "25-Dec-2026", "20261225"])
    expect(instant.parse(day)).toBe("2026-12-25T00:00:00.000Z");
  const twoWays = ["01/02/2026", "2026-01-05 10:00 IST", "Mon Jan 5 10:00:00 IST 2026"];
  for (const junk of [
    "0001-01-01T00:00:00Z",
    "soon",
    "node 1",
    "2026-02-30",
    "2026-02-30T10:00:00Z",
    "30 Feb 2026",
    "20261325100000",
    7,
    null,
    0,
    {},
    ...twoWays,
  ])
    expect(instant.parse(junk)).toBeUndefined();
});

it.each(["<no value>", "[no value]", "<nil>", "null", "N/A", "$SERVICE", "{{ service }}"])(
  "takes %s for a field that a template left empty",
  (blank) => {
    const alerts = [{ labels: { alertname: "Errors", service: blank, job: "shop" }, annotations: { summary: blank } }];
    expect(read("grafana", { alerts })).toMatchObject({ title: "Errors", service: "shop" });
    expect(read("datadog", { title: "Errors", tags: `service:${blank}` }).service).toBeUndefined();
    expect(read("newrelic", { id: 1, impactedEntities: [blank] }).service).toBeUndefined();
    expect(read("webhook", { title: blank, service: blank })).toMatchObject({ title: blank, service: undefined });
  },
);

it.each([
  ["Warning only, not critical", "sev3"],
  ["This isn't a P1", "sev3"],
  ["Not business-critical. Severity: low", "sev4"],
  ["Warning: it will be critical in a week", "sev3"],
  ["On the critical path, sev2", "sev2"],
  ["The p2.xlarge fleet", "sev3"],
  ["Host not responding, critical", "sev1"],
  ["no_healthy_hosts_critical", "sev1"],
])("reads a CloudWatch alarm that says %s as %s", (AlarmDescription, severity) => {
  expect(read("cloudwatch", { AlarmName: "disk", AlarmDescription }).severity).toBe(severity);
});

it.each([
  ["datadog", { title: null, body: "Disk full\nOn db1", monitor_id: 9 }, "Disk full"],
  ["datadog", { title: null, monitor_id: 9 }, "Monitor 9"],
  ["grafana", { ruleName: null, ruleId: 3, state: "alerting", message: "Disk full" }, "Disk full"],
  ["sentry", { id: 7, project: "shop", message: null }, "Unnamed alert"],
  ["cloudwatch", { AlarmName: null, AlarmArn: "arn:aws:cloudwatch:r:1:alarm:Disk", NewStateValue: "ALARM" }, "Disk"],
])("loses no alert from %s for want of a title (%#)", (source, body, title) => {
  expect(read(source, body)).toMatchObject({ status: "firing", title });
});

describe("a body", () => {
  it.each(['\ufeff{"title":"a b"}', "title=a+b", "payload=%7B%22title%22%3A%22a+b%22%7D"])(
    "is read from %s",
    (text) => {
      expect(readBody(bytes(text))).toEqual({ title: "a b" });
    },
  );

  it("is read as Windows writes it", () => {
    const utf16 = Buffer.from('\ufeff{"title":"Größe"}', "utf16le");
    for (const encoded of [utf16, Buffer.from(utf16).swap16()]) {
      expect(readBody(encoded)).toEqual({ title: "Größe" });
    }
  });

  it("is stored in bounded parts, however large", () => {
    const long = "x ".repeat(50_000);
    const labels = Object.fromEntries(Array.from({ length: 500 }, (_, n) => [`${n}${long}`, long]));
    const report = read("webhook", { title: long, description: long, url: `http://127.0.0.1/${long}`, labels });
    const { alert } = routeAlert("webhook", report, alertSettings.alerts.parse({}), (text) => text);
    expect(JSON.stringify(alert).length).toBeLessThan(130_000);
    expect(alert.url).toBeUndefined();
  });

  it("is refused past the limits, by name", () => {
    expect(() => readBody(bytes("[".repeat(100_000) + "]".repeat(100_000)))).toThrow("nested more than 64");
    expect(() => readReports("grafana", { alerts: Array(2001).fill({}) })).toThrow("limit of 2000");
  });

  it.each(Source.options)("that is not from %s is refused with the field that it lacks", (source) => {
    expect(() => readReports(source, { hello: "world" })).toThrow(/^\w+: .*expected/);
  });

  it("of any shape is read into an alert that can be stored, or refused as input", () => {
    const settings = alertSettings.alerts.parse({});
    const junk = fc.oneof(
      fc.jsonValue({ maxDepth: 2 }),
      fc.string({ unit: "binary" }),
      fc.constantFrom("__proto__", "constructor", " ", "\0", "9".repeat(400), "[P1] ".repeat(500), 1e308, -1),
    );
    const mutated = (value) => {
      if (typeof value !== "object" || value === null)
        return fc.oneof({ weight: 3, arbitrary: fc.constant(value) }, junk);
      const inner = Array.isArray(value)
        ? fc.tuple(...value.map(mutated))
        : fc.record(Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mutated(item)])));
      return fc.oneof({ weight: 9, arbitrary: inner }, junk);
    };
    const bodies = STORIES.map(([source, body]) => fc.tuple(fc.constant(source), mutated(body)));
    let stored = 0;
    const property = fc.property(fc.oneof(...bodies), ([source, body]) => {
      try {
        for (const report of readReports(source, body)) {
          if (routeAlert(source, report, settings, (text) => text).status === "firing") stored++;
        }
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
      }
    });
    fc.assert(property, { seed: 7, numRuns: 1500 });
    expect(stored).toBeGreaterThan(500);
  });
});

it.each([
  [{ alertname: "DatasourceNoData", rulename: "Sign-ups" }, "Sign-ups: no data"],
  [{ alertname: "DatasourceError", rulename: "Sign-ups" }, "Sign-ups: its query failed"],
  [{ alertname: "Sign-ups" }, "Sign-ups"],
])("names the rule when Grafana could not fill its summary (%#)", (labels, title) => {
  const alerts = [{ labels, annotations: { summary: "Only [no value] in [no value]" } }];
  expect(read("grafana", { alerts }).title).toBe(title);
});
