import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { z } from "zod";
import { emptyIncident } from "../../../../src/incident/state.ts";
import { freePort, ROOT, until } from "../../../support/basics.ts";
import { startPrometheus } from "../../../support/monitoring.ts";
import { daemon } from "../../../support/programs.ts";
import { telemetryFor } from "../../../support/telemetry.ts";

const signal = new AbortController().signal;

describe("a real Prometheus", () => {
  let checkout, prometheus;
  beforeAll(async () => {
    const port = await freePort();
    checkout = await daemon(process.execPath, [join(ROOT, "test/system/fixtures/checkout.mjs"), port, "missing.json"], {
      port,
    });
    prometheus = await startPrometheus({ scrapePort: port });
  });
  afterAll(() => Promise.all([checkout?.stop(), prometheus?.stop()]));

  it("gives triage a service's metrics with no queries configured, and says when they were last scraped", async () => {
    const telemetry = telemetryFor({
      providers: [{ type: "prometheus", url: prometheus.url }],
      telemetry: { lookbackMinutes: 1 },
    });
    const incident = { ...emptyIncident("inc"), service: "checkout", openedAt: new Date().toISOString() };
    const failing = await until(async () =>
      (await telemetry.collect(incident, signal)).metrics.find(
        ({ metric, values }) => metric === "error ratio" && values.some((value) => value > 0),
      ),
    );
    expect(failing).toMatchObject({ service: "checkout", meaning: "errors", unit: "ratio" });

    const end = new Date(Date.now() + 120_000).toISOString();
    const [scraped] = await telemetry.metrics
      .get("prometheus")
      .lastScrapeTimes("sum(checkout_requests_total)", { start: end, end }, signal);
    expect(Date.parse(scraped)).toBeLessThanOrEqual(Date.now());
  });

  it("is read through a third party's MCP server", async () => {
    const command = join(ROOT, "node_modules/.bin/prometheus-mcp");
    const provider = {
      type: "mcp",
      name: "prom",
      signal: "metrics",
      command,
      args: ["stdio"],
      env: { PROMETHEUS_URL: prometheus.url },
    };
    const tools = await telemetryFor({ providers: [provider], telemetry: { timeoutSeconds: 60 } }).allTools();
    const query = tools.find(({ name }) => name === "obs__prom__prometheus_query");
    expect(z.toJSONSchema(query.input, { io: "input" })).toMatchObject({ properties: { query: { type: "string" } } });
    await until(async () => (await query.read({ query: "up" }, signal)).output.includes("checkout"));
  });

  const scrapeTimes = (query) => {
    const end = new Date().toISOString();
    const source = telemetryFor({ providers: [{ type: "prometheus", url: prometheus.url }] }).metrics.get("prometheus");
    return source.lastScrapeTimes(query, { start: end, end }, signal);
  };

  it("does not vouch for a query that reads no metric", () =>
    expect(scrapeTimes("vector(0)")).rejects.toThrow("reads no metric"));

  it("calls a dead service's rate stale, though it goes on being computed from old samples", async () => {
    const errors = 'sum(rate(checkout_requests_total{code="500"}[5m]))';
    await until(async () => (await scrapeTimes(errors)).length > 0);
    await checkout.stop();
    await until(async () => (await scrapeTimes(errors).catch(() => [])).length === 0);

    await expect(scrapeTimes(errors)).rejects.toThrow("the data is stale");
    await expect(scrapeTimes("absent(checkout_requests_total)")).resolves.toEqual([]);
  });
});
