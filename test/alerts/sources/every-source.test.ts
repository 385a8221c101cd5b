import { expect, it } from "vitest";
import { read, STORIES } from "./bodies.ts";

it.each(STORIES)("reads %s firing, resolving and passing by (%#)", (source, fires, resolves, passes) => {
  const fired = read(source, fires);
  expect(fired).toMatchObject({ status: "firing", title: "Errors", service: "shop", severity: "sev2" });
  expect(read(source, resolves)).toMatchObject({ status: "resolved", key: fired.key });
  if (passes) expect(read(source, passes).status).toBe("ignored");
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
  ["datadog", { title: null, body: "Disk full\nOn db1", monitor_id: 9 }, "Disk full"],
  ["datadog", { title: null, monitor_id: 9 }, "Monitor 9"],
  ["grafana", { ruleName: null, ruleId: 3, state: "alerting", message: "Disk full" }, "Disk full"],
  ["sentry", { id: 7, project: "shop", message: null }, "Unnamed alert"],
  ["cloudwatch", { AlarmName: null, AlarmArn: "arn:aws:cloudwatch:r:1:alarm:Disk", NewStateValue: "ALARM" }, "Disk"],
])("loses no alert from %s for want of a title (%#)", (source, body, title) => {
  expect(read(source, body)).toMatchObject({ status: "firing", title });
});
