import { expect, it } from "vitest";
import { read } from "./bodies.ts";

it("follows a Sentry metric alert from warning to critical as one episode", () => {
  const at = (action) => read("sentry", { action, data: { metric_alert: { id: "4", alert_rule: { name: "Slow" } } } });
  expect(at("critical")).toEqual({ ...at("warning"), severity: "sev1" });
});
