import { Registry } from "prom-client";
import { expect, it } from "vitest";
import { counterIn, createMetrics } from "../../src/observability/metrics.ts";

it("serves the other metrics, and no stale value, while a gauge cannot be read", async () => {
  const registry = new Registry();
  const metrics = createMetrics(registry);
  let read = async () => ({ agents: 3 });
  metrics.gauge("waiting", "Jobs that wait.", "lane", () => read());
  metrics.slackCall("chat.postMessage", "ok");
  expect(await registry.metrics()).toContain('waiting{lane="agents"} 3');

  read = () => Promise.reject(new Error("The store is down"));
  const scraped = await registry.metrics();
  expect(scraped).toContain('sitrep_slack_calls_total{method="chat.postMessage",outcome="ok"} 1');
  expect(scraped).not.toContain("waiting{");
});

it("goes on counting when a reload asks for a counter again", async () => {
  const registry = new Registry();
  const wire = () => counterIn(registry, "runs_total", "Runs.", []);
  wire().inc();
  wire().inc();
  expect(await registry.metrics()).toContain("runs_total 2");
});
