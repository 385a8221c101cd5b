import { expect, test } from "vitest";
import { BUG, failing, leadOf, sha } from "./builders.ts";
import { confident, diagnose, evidenceAgainst } from "./diagnose.ts";
import { estate, FAULT, MIB, RELAYED } from "./estate.ts";
import { at } from "./shop.ts";

test("a store that only gets fewer requests does not bear out a caller with a wrong address", () => {
  const reason = "has a wrong address in REDIS_URL (redis:6380)";
  const conditions = [
    { service: "orders", kind: "bad_config", reason, detail: reason, instances: [], ready: 3, wanted: 3 },
  ];
  const snapshot = estate({ after: failing("connect ECONNREFUSED redis:6380"), conditions });
  const { times } = snapshot.metrics[0];
  const values = times.map((time) => (time < at(FAULT) ? 50 : 2));
  snapshot.metrics.push({
    service: "redis",
    metric: "commands",
    meaning: "traffic",
    unit: "per_second",
    times,
    values,
  });
  expect(diagnose(snapshot).leading).toMatchObject({
    service: "orders",
    statement: expect.stringContaining("REDIS_URL"),
  });
});

test("a handful of errors in a dependency is no rival to a deploy that crashes", () => {
  const crash = { kind: "crash_loop", reason: "is in a crash loop", detail: "exit code 1", since: at(FAULT) };
  const snapshot = estate({
    after: { orders: { errors: (second) => (second > 270 ? 0.02 : 0.002) } },
    title: "Pod is crash looping",
    topology: [{ caller: "web", callee: "orders" }],
    conditions: [{ service: "web", ...crash, instances: ["web-a"], ready: 2, wanted: 2 }],
    changes: [sha(FAULT - 10, "web")],
  });
  for (const second of [1010, 1090, 1150])
    snapshot.logs.push({ time: at(second), service: "orders", level: "ERROR", message: "coupon is malformed" });
  expect(diagnose(snapshot).leading).toMatchObject({ service: "web", change: "c92f60a", confidence: confident });
});

test("a service that is only slow may be waiting for something unseen", () => {
  const after = { web: { latency: 2 }, orders: { latency: 1.9, error: "request took too long" } };
  const leading = leadOf({ after, title: "High latency" });
  expect(leading).toMatchObject({ service: "orders", confidence: "low" });
  expect(evidenceAgainst(leading)).toContain("works or waits");
});

test("one bad instance is named", () => {
  const leading = leadOf({ after: { web: RELAYED, "orders-b": { errors: 0.9, error: "ENOSPC: no space left" } } });
  expect(leading).toMatchObject({ service: "orders", kind: "instance", instance: "orders-b", confidence: confident });
  expect(leading.statement).toContain("orders-b");
});

test.each([
  ["only slows it", {}],
  ["makes it shed load", { errors: 0.2, error: "render queue is full" }],
])("a surge of traffic that %s is named, and a harmless deploy is not", (_, more) => {
  const after = { web: { traffic: 45, latency: 1.5, ...more }, orders: { traffic: 40 } };
  const leading = leadOf({ after, title: "High latency", changes: [sha(FAULT - 100, "web")] });
  expect(leading).toMatchObject({ service: "web", kind: "traffic", change: undefined, confidence: confident });
  expect(leading.statement).toContain("traffic");
});

test("retries against a failing service are no surge", () => {
  const after = { web: RELAYED, orders: { traffic: 30, errors: 0.4, error: BUG } };
  expect(leadOf({ after })).toMatchObject({ service: "orders", kind: "errors" });
});

test("a leak is named, and a heap that warms up is not", () => {
  const leaking = { memory: (second) => (200 + 3 * second) * MIB, error: "JavaScript heap out of memory" };
  const leading = leadOf({ after: { web: RELAYED, orders: leaking } });
  expect(leading).toMatchObject({ service: "orders", kind: "leak", confidence: confident });

  const snapshot = estate({});
  for (const series of snapshot.metrics.filter(({ metric }) => metric === "memory")) {
    series.values = series.values.map((_, sample) => (9 + sample / 10) * MIB);
  }
  expect(diagnose(snapshot).hypotheses).toEqual([]);
});

test("a leak is named when the process has since died of it again and again", () => {
  const snapshot = estate({ after: { web: RELAYED, orders: { errors: 0.3, error: "JavaScript heap out of memory" } } });
  const heap = snapshot.metrics.find(({ service, metric }) => service === "orders" && metric === "memory");
  const lives = [10, 4, 4, 4, 4, 3].flatMap((length) =>
    Array.from({ length }, (_, age) => (80 + (200 * age) / length) * MIB),
  );
  heap.values = [...heap.values.slice(lives.length).fill(80 * MIB), ...lives];
  const up = heap.values.map((value, at) => Number(value >= (heap.values[at - 1] ?? 0)));
  snapshot.metrics.push({ service: "orders", metric: "up", meaning: "liveness", times: heap.times, values: up });
  expect(diagnose(snapshot).hypotheses[0]).toMatchObject({ service: "orders", kind: "leak" });
});

test("a heap that has always filled and emptied is no leak, and does not hide the real fault", () => {
  const after = { web: RELAYED, orders: { errors: 0.6, error: "NullPointerException: address is null" } };
  const snapshot = estate({ after });
  const heap = snapshot.metrics.find(({ service, metric }) => service === "orders" && metric === "memory");
  heap.values = heap.values.map((_, sample) => (60 + (sample % 12) * 12) * MIB);
  expect(diagnose(snapshot).hypotheses[0]).toMatchObject({ service: "orders", kind: "errors" });
});

test.each(["session cookie is malformed", RELAYED.error])(
  "a handful of “%s” in a calm system are no lead",
  (message) => {
    const snapshot = estate({});
    snapshot.metrics = snapshot.metrics.filter(({ service }) => service === "web");
    snapshot.logs = snapshot.logs.filter(({ level }) => level !== "ERROR");
    for (const second of [1010, 1090, 1150])
      snapshot.logs.push({ time: at(second), service: "web", level: "ERROR", message });
    expect(diagnose(snapshot).hypotheses).toEqual([]);
  },
);

test("a handful of errors are not enough for confidence, or to single out an instance", () => {
  const after = { "orders-a": { errors: (second) => (second > 270 ? 0.06 : 0.002) } };
  const snapshot = estate({ after, topology: [{ caller: "web", callee: "orders" }] });
  snapshot.logs = snapshot.logs.filter(({ level }) => level !== "ERROR");
  snapshot.metrics = snapshot.metrics.filter(({ service }) => service !== "web");
  snapshot.logs.push({ time: at(1180), service: "orders", instance: "orders-a", level: "ERROR", message: BUG });
  const { hypotheses } = diagnose(snapshot);
  expect(hypotheses[0]).toMatchObject({ service: "orders", confidence: "low", instance: undefined });
});

test("a limit that fell is named", () => {
  const after = { web: RELAYED, orders: { pool: 2, errors: 0.4, error: "timed out waiting for a connection" } };
  const leading = leadOf({ after });
  expect(leading).toMatchObject({ service: "orders", kind: "limit" });
  expect(leading.statement).toContain("pool fell from 20 to 2");
});

test("a state of the cluster needs no baseline, and gives its reason", () => {
  const detail = "0/4 nodes are available: 3 Insufficient cpu";
  const conditions = [
    { service: "orders", kind: "unschedulable", reason: "cannot be scheduled", detail, instances: [] },
  ];
  const leading = leadOf({ metrics: [], logs: [], conditions });
  expect(leading).toMatchObject({ kind: "cluster", statement: `orders cannot be scheduled: ${detail}.` });
});

test("a slow call is charged to the service that is called", () => {
  const snapshot = estate({ after: { web: { latency: 2 } }, title: "High latency" });
  const own = snapshot.metrics.find(({ service, metric }) => service === "web" && metric === "latency");
  snapshot.metrics.push({ ...own, metric: "call latency", side: "client", peer: "tax.example" });
  expect(diagnose(snapshot).leading).toMatchObject({ service: "tax.example", kind: "slow" });
});

test("background errors under a false alarm are no lead", () => {
  const { hypotheses, summary } = diagnose(estate({ changes: [sha(FAULT)] }));
  expect(hypotheses).toEqual([]);
  expect(summary).toContain("nothing stands out");
});
