import { readReports } from "../../../src/alerts/sources.ts";

export const read = (source, body) => readReports(source, body)[0];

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

export const stockDatadog = (title) => ({
  title,
  body: "%%%\nToo many\n\n- - -\n\n[[Monitor Status](http://127.0.0.1/monitors/12?group=service%3Ashop&to_ts=1)]\n%%%",
});

export const prometheus = (status) => ({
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
export const STORIES = [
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
