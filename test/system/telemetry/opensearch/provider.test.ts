import { afterAll, beforeAll, expect, it } from "vitest";
import { startOpenSearch } from "../../../../bench/estate/servers/opensearch.ts";
import { emptyIncident } from "../../../../src/incident/state.ts";
import { openSearch } from "../../../../src/telemetry/opensearch/provider.ts";
import { OpenSearchSettings } from "../../../../src/telemetry/opensearch/schema.ts";
import { telemetryFor } from "../../../support/telemetry.ts";

const { signal } = new AbortController();
const ago = (seconds) => new Date(Date.now() - seconds * 1000).toISOString();
const POD = "cart-6d5f7c9b8-x2v7q";

let server;
beforeAll(async () => {
  server = await startOpenSearch();
}, 240_000);
afterAll(() => server?.stop());

async function ship(index, documents) {
  const body = documents.map((document) => `{"index":{}}\n${JSON.stringify(document)}\n`).join("");
  const headers = { "content-type": "application/x-ndjson" };
  const response = await fetch(`${server.url}/${index}/_bulk?refresh=true&filter_path=errors`, {
    method: "POST",
    headers,
    body,
  });
  expect(await response.json()).toEqual({ errors: false });
}

const settingsOf = (index, rest) => ({ type: "opensearch", url: server.url, index, ...rest });
const providerOf = (...settings) => openSearch(OpenSearchSettings.parse(settingsOf(...settings)), {});
const collect = (...settings) =>
  telemetryFor({ providers: [settingsOf(...settings)], telemetry: { timeoutSeconds: 60 } }).collect(
    { ...emptyIncident("inc"), title: "Errors", openedAt: ago(0) },
    signal,
  );

it("reads what each shipper writes, and lets Claude search it", async () => {
  const time = ago(60);
  const kubernetes = { pod_name: POD, namespace_name: "shop", labels: { "app_kubernetes_io/name": "cart" } };
  const printed = [
    `${time} ERROR Order lost`,
    "a.SaveException: not saved",
    "\tat a.B.c(B.java:1)",
    "Caused by: java.io.IOException: disk is full",
  ];
  await ship(
    "mixed-fluent",
    printed.map((log) => ({ "@timestamp": time, log, stream: "stdout", kubernetes })),
  );
  await ship("mixed-ecs", [
    {
      "@timestamp": ago(50),
      log: { level: "error" },
      message: "Charge failed",
      error: { message: "card declined" },
      service: { name: "pay" },
    },
  ]);
  await ship("mixed-otel", [
    {
      "@timestamp": ago(40),
      body: "Query failed",
      severity: { text: "ERROR", number: 17 },
      attributes: { "exception.message": "index is closed" },
      resource: { "service.name": "search" },
    },
  ]);
  await ship("mixed-mailer-2026.05.04", [
    { "@timestamp": ago(30), message: "Sent" },
    { "@timestamp": ago(9000), message: "Long ago" },
  ]);

  const { logs, degraded } = await collect("mixed-*");
  expect(degraded).toEqual([]);
  expect(logs).toMatchObject([
    {
      service: expect.stringMatching(/cart$/),
      instance: POD,
      level: "ERROR",
      message: expect.stringMatching(/^Order lost: .*disk is full/),
    },
    { service: "pay", level: "ERROR", message: "Charge failed: card declined" },
    { service: "search", level: "ERROR", message: "Query failed: index is closed" },
    { service: "mixed-mailer", level: "INFO", message: "Sent" },
  ]);

  const [tool] = providerOf("mixed-*").tools;
  const find = async (input) => (await tool.read({ minutes: 30, contains: "", ...input }, signal)).output;
  expect(await find({ contains: "card declined" })).toMatch(/^\S+ pay ERROR Charge failed: card declined$/);
  expect(await find({ service: "search", contains: "error" })).toMatch(/^\S+ search ERROR Query failed/);
  expect(await find({ contains: 'a:" OR *' })).toBe("");
});

it("draws from the whole period of a busy index, and misses no rare error", async () => {
  const LINES = 21_000;
  const document = (n) => ({
    time: ago(1500 - n / 15),
    app: "cart",
    level: n === 3000 ? 50 : 30,
    msg: n === 3000 ? "ledger is locked" : "served",
  });
  await ship(
    "busy",
    Array.from({ length: LINES }, (_, n) => document(n)),
  );
  const { logs, degraded } = await collect("busy", { timeField: "time" });
  expect([degraded, logs.length < LINES / 2, logs[0].time < Date.parse(ago(1400))]).toEqual([[], true, true]);
  expect(logs.reduce((sum, { count = 1 }) => sum + count, 0) / LINES).toBeCloseTo(1, 1);
  expect(logs.filter(({ level }) => level === "ERROR").map(({ message, count }) => [message, count])).toEqual([
    ["ledger is locked", undefined],
  ]);
});

it("names an index that is missing, or that yields nothing", async () => {
  await ship("dated-otherwise", [{ time: ago(5), message: "hello" }]);
  await expect(providerOf("absent").check(signal)).rejects.toThrow("no such index [absent]");
  await expect(providerOf("absent-*").check(signal)).rejects.toThrow("no index matches absent-*");
  expect((await providerOf("dated-otherwise").check(signal)).problems).toEqual([expect.stringContaining("@timestamp")]);
  expect((await collect("dated-otherwise")).degraded).toEqual([expect.stringMatching(/dated-otherwise.*@timestamp/)]);
});
