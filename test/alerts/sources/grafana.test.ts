import { expect, it } from "vitest";
import { read } from "./bodies.ts";

it.each([
  [{ alertname: "DatasourceNoData", rulename: "Sign-ups" }, "Sign-ups: no data"],
  [{ alertname: "DatasourceError", rulename: "Sign-ups" }, "Sign-ups: its query failed"],
  [{ alertname: "Sign-ups" }, "Sign-ups"],
])("names the rule when Grafana could not fill its summary (%#)", (labels, title) => {
  const alerts = [{ labels, annotations: { summary: "Only [no value] in [no value]" } }];
  expect(read("grafana", { alerts }).title).toBe(title);
});
