import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { ROOT } from "../../support/basics.ts";
import { read, stockDatadog } from "./bodies.ts";

it("leaves Datadog's markup, graph and links out of the description", () => {
  const { body, title } = stockDatadog("Errors");
  const withGraph = body.replace(
    "many",
    "**[many](http://127.0.0.1)**\n @webhook-a \nhttp://127.0.0.1\n[![Metric Graph](http://127.0.0.1/a.png)](http://127.0.0.1/b)",
  );
  expect(read("datadog", { title, body: withGraph }).description).toBe("Too many");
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
