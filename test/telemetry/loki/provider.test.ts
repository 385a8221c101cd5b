// No Loki server is packaged for CI, so a stand-in answers query_range as Loki's API docs describe it.
import { expect, it } from "vitest";
import { scratchDir } from "../../support/basics.ts";
import { telemetryFor } from "../../support/telemetry.ts";
import { incident, serving, signal } from "../collecting.ts";

const at = (offset = 0) => String(BigInt(Date.now() - 5000) * 1_000_000n + BigInt(offset));

async function collect(result) {
  const url = await serving(() => ({ json: { status: "success", data: { resultType: "streams", result } } }));
  return telemetryFor({ providers: [{ type: "loki", url }] }).collect({ ...incident(), service: "cart" }, signal);
}

const metadata = {
  detected_level: "error",
  exception_type: "PoolError",
  exception_message: "pool is closed",
  trace_id: "4bf92f35",
};

it.each([
  ["among the labels", { stream: { service_name: "cart", ...metadata }, values: [[at(), "Order lost"]] }],
  ["beside the line", { stream: { service_name: "cart" }, values: [[at(), "Order lost", metadata]] }],
  [
    "by category",
    { stream: { service_name: "cart" }, values: [[at(), "Order lost", { structuredMetadata: metadata }]] },
  ],
])("reads the level and the exception from structured metadata %s", async (_, stream) => {
  expect((await collect([stream])).logs).toMatchObject([
    { service: "cart", level: "ERROR", message: "Order lost: PoolError: pool is closed", traceId: "4bf92f35" },
  ]);
});

it("joins a stack trace whose lines were given different levels", async () => {
  const pod = { service_name: "unknown_service", pod: "cart-6d5f7c9b8-x2v7q" };
  const first = BigInt(at());
  const [a, b, c, d] = [0n, 1n, 2n, 3n].map((step) => String(first + step));
  const { logs } = await collect([
    {
      stream: { ...pod, detected_level: "unknown" },
      values: [
        [d, "Caused by: java.io.IOException: disk is full"],
        [c, "\tat a.B.c(B.java:1)"],
        [b, "a.SaveException: not saved"],
      ],
    },
    { stream: { ...pod, detected_level: "error" }, values: [[a, "ERROR Order lost"]] },
  ]);
  expect(logs).toMatchObject([
    { service: "cart", instance: pod.pod, message: expect.stringMatching(/^Order lost: .*disk is full/) },
  ]);
});

it("names a selector that yields nothing", async () => {
  expect((await collect([])).degraded).toEqual([expect.stringMatching(/^loki .*no line.*service_name/)]);
});

it("pages backwards through Loki, with the configured headers", async () => {
  const newest = BigInt(Date.now() - 1000) * 1_000_000n;
  const entries = Array.from({ length: 5003 }, (_, n) => [String(newest - BigInt(n)), `line ${n}`]);
  const url = await serving(({ url: { pathname, searchParams }, headers }) => {
    if (pathname !== "/loki/api/v1/query_range" || headers["x-scope-orgid"] !== "team-a")
      return { status: 401, json: "no org id" };
    const { start, end, limit } = Object.fromEntries(searchParams);
    const values = entries
      .filter(([at]) => BigInt(at) >= BigInt(start) && BigInt(at) < BigInt(end))
      .slice(0, Number(limit));
    return {
      json: { status: "success", data: { resultType: "streams", result: [{ stream: { app: "web" }, values }] } },
    };
  });
  const telemetry = telemetryFor(
    { providers: [{ type: "loki", url, headers: { "X-Scope-OrgID": "$TENANT" } }] },
    scratchDir(),
    { TENANT: "team-a" },
  );
  const { logs, providers } = await telemetry.collect(incident(), signal);
  expect(new Set(logs.map(({ message }) => message)).size).toBe(5003);
  expect([logs.length, logs[0].service, providers.logs]).toEqual([5003, "web", "loki"]);
  await expect(
    (await telemetry.allTools())[0].read({ query: '{app="web"} | line_format "OOM"', minutes: 1 }, signal),
  ).rejects.toThrow("as they were logged");
});

it("gives the reason, and no dump of a schema, when Loki answers with metrics", async () => {
  const url = await serving(() => ({ json: { status: "success", data: { resultType: "matrix", result: [] } } }));
  const { degraded } = await telemetryFor({ providers: [{ type: "loki", url }] }).collect(incident(), signal);
  expect(degraded).toEqual(["loki could not be read: resultType: only log queries are supported, not metric queries"]);
});
