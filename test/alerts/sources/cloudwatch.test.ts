import { expect, it } from "vitest";
import { read } from "./bodies.ts";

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
