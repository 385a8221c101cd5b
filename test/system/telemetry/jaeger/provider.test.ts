// Real Jaeger, given spans by OpenTelemetry's own SDK.
import { ROOT_CONTEXT, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import { ZipkinExporter } from "@opentelemetry/exporter-zipkin";
import { resourceFromAttributes } from "@opentelemetry/resources";
import { BatchSpanProcessor, NodeTracerProvider } from "@opentelemetry/sdk-trace-node";
import { afterAll, beforeAll, expect, it } from "vitest";
import { startJaeger } from "../../../../bench/estate/servers/jaeger.ts";
import { freePort, until } from "../../../support/basics.ts";
import { collectNow, telemetryFor } from "../../../support/telemetry.ts";

let jaeger;
const telemetry = () =>
  telemetryFor({ providers: [{ type: "jaeger", url: jaeger.url }], telemetry: { timeoutSeconds: 60 } });

beforeAll(async () => {
  const zipkinPort = await freePort();
  jaeger = await startJaeger({ thriftPort: await freePort(), zipkinPort });
  const [web, orders] = ["Web", "orders"].map(
    (name) =>
      new NodeTracerProvider({
        resource: resourceFromAttributes({ "service.name": name }),
        spanProcessors: [
          new BatchSpanProcessor(new ZipkinExporter({ url: `http://127.0.0.1:${zipkinPort}/api/v2/spans` })),
        ],
      }),
  );
  function request(startTime, fails) {
    const span = (provider, parent, name, kind, attributes = {}) => {
      const context = parent ? trace.setSpan(ROOT_CONTEXT, parent) : ROOT_CONTEXT;
      const one = provider.getTracer("test").startSpan(name, { kind, attributes, startTime }, context);
      if (fails || attributes["http.response.status_code"]) one.setStatus({ code: SpanStatusCode.ERROR });
      one.end(new Date(startTime.getTime() + 20));
      return one;
    };
    const root = span(web, undefined, "GET /order", SpanKind.SERVER);
    span(web, root, "GET", SpanKind.CLIENT, { "server.address": "cdn.example", "http.response.status_code": 404 });
    const call = span(web, root, "POST", SpanKind.CLIENT, { "server.address": "10.0.0.7", "server.port": 80 });
    const served = span(orders, call, "POST /orders", SpanKind.SERVER);
    span(orders, served, "get", SpanKind.CLIENT, { "db.system.name": "redis", "server.address": "10.0.0.9" });
  }
  for (let n = 1; n <= 3; n++) request(new Date(Date.now() - n * 7 * 60_000), false);
  for (let n = 1; n <= 60; n++) request(new Date(Date.now() - 1000 - n * 100), true);
  await Promise.all([web.shutdown(), orders.shutdown()]);
  const stored = async () =>
    (await (await fetch(`${jaeger.url}/api/traces?service=orders&limit=100`)).json()).data ?? [];
  await until(async () => (await stored()).filter(({ spans }) => spans.length === 5).length === 63);
});
afterAll(() => jaeger?.stop());

it("reads healthy traces from before a burst of failing ones, and whom each span calls", async () => {
  const { traces, topology, degraded } = await collectNow(telemetry(), "web");
  expect(degraded).toEqual([]);
  const roots = traces.filter(({ parentId }) => !parentId);
  expect(roots.filter(({ error }) => !error)).toHaveLength(3);
  expect(roots.filter(({ error }) => error).length).toBeGreaterThanOrEqual(20);
  expect(topology.map(({ caller, callee }) => `${caller} ${callee}`).sort()).toEqual([
    "orders redis",
    "web cdn.example",
    "web orders",
  ]);
  expect(traces.filter(({ peer, error }) => peer === "cdn.example" && error)).toEqual([]);
});

it("shows Claude a trace as a tree, and the known services for one that is not", async () => {
  const [tool] = await telemetry().allTools();
  const ask = (input) => tool.read(tool.input.parse(input), new AbortController().signal);
  expect((await ask({ service: "ORDERS", errorsOnly: true })).output).toContain(
    "\n        orders get to redis 20 ms ERROR",
  );
  await expect(ask({ service: "basket" })).rejects.toThrow(/no service “basket”. It has: .*orders/);
});
