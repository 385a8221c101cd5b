import { describe, expect, test } from "vitest";
import { readSnapshot } from "../../src/telemetry/snapshot/read.ts";
import { analyse } from "../../src/triage/analyse.ts";
import { confident, diagnose, doubts } from "./diagnose.ts";
import { estate, FAULT, MIB, RELAYED } from "./estate.ts";
import { at, deploy, filesOf, folderWith, iso, shop } from "./shop.ts";

const BUG = "TypeError: Cannot read properties of undefined";
const failing = (error) => ({ web: RELAYED, orders: { errors: 0.4, error } });
const leadOf = (options) => diagnose(estate(options)).leading;
const sha = (second, service = "orders", ref = "c92f60a") => deploy(second, service, ref, ref);
const versions = (...some) =>
  some.map((version, pod) => ({ service: "orders", name: `orders-${"abc"[pod]}`, version }));
const rollout = (second) => ({ ...sha(second), rollout: { workload: { name: "orders" }, version: "new" } });

describe("a deploy known only by its hash", () => {
  test("is blamed when errors start in its service just after it", () => {
    expect(leadOf({ after: failing(BUG), changes: [sha(FAULT - 40)] })).toMatchObject({
      service: "orders",
      change: "c92f60a",
      kind: "change",
      confidence: "medium",
      onset: iso(FAULT),
    });
  });

  test("is blamed at high when only the instances that it brought fail", () => {
    const after = { web: RELAYED, "orders-a": { errors: 0.9, error: BUG } };
    const leading = leadOf({ after, changes: [rollout(FAULT - 20)], instances: versions("new", "old", "old") });
    expect(leading).toMatchObject({ change: "c92f60a", confidence: "high", instance: undefined });
  });

  test("is blamed when all its instances log the error, though the metrics of one do not show it yet", () => {
    const changes = [rollout(FAULT - 20)];
    const snapshot = estate({ after: failing(BUG), changes, instances: versions("new", "new", "new") });
    const late = snapshot.metrics.find(({ instance, meaning }) => instance === "orders-c" && meaning === "errors");
    late.values.fill(0);
    expect(diagnose(snapshot).leading).toMatchObject({ change: "c92f60a", confidence: confident });
  });

  test.each([
    ["old instances fail too", { changes: [rollout(FAULT - 20)], instances: versions("new", "old", "old") }],
    ["another change came with it", { changes: [sha(FAULT - 40), sha(FAULT - 60, "orders", "0be84f5")] }],
    ["it ran well for long", { changes: [sha(FAULT - 800)] }],
    ["it went to the caller", { changes: [sha(FAULT - 40, "web")] }],
  ])("is not blamed if %s", (_, options) => {
    expect(leadOf({ after: failing(BUG), ...options })).toMatchObject({ service: "orders", change: undefined });
  });

  describe("whose old instances fail their last scrape as they drain", () => {
    function rolledOut(after) {
      const snapshot = estate({ after, changes: [rollout(FAULT - 20)], instances: versions("old", "new", "new") });
      const { times } = snapshot.metrics[0];
      const gone = times.indexOf(at(FAULT + 45));
      const up = { service: "orders", metric: "up", meaning: "liveness", times };
      const isDraining = (sample) => sample >= gone - 2 && sample < gone;
      snapshot.metrics.push(
        { ...up, values: times.map((_, sample) => (isDraining(sample) ? 0.6 : 1)) },
        { ...up, instance: "orders-a", values: times.map((_, sample) => Number(!isDraining(sample))) },
        ...["orders-b", "orders-c"].map((instance) => ({ ...up, instance, values: times.map(() => 1) })),
      );
      for (const series of snapshot.metrics.filter(({ instance }) => instance === "orders-a")) {
        const end = series.metric === "up" ? gone : gone - 3;
        Object.assign(series, { times: times.slice(0, end), values: series.values.slice(0, end) });
      }
      const logs = snapshot.logs.filter(({ instance, time }) => instance !== "orders-a" || time < at(FAULT));
      return diagnose({ ...snapshot, logs, alert: { ...snapshot.alert, firedAt: iso(FAULT + 120) } });
    }

    test("is still blamed", () => {
      const failure = { errors: 0.05, error: BUG };
      const { leading } = rolledOut({ web: { ...RELAYED, errors: 0.05 }, "orders-b": failure, "orders-c": failure });
      expect(leading).toMatchObject({ change: "c92f60a", confidence: confident });
      expect(JSON.stringify(leading)).not.toContain("up fell");
    });

    test("is no outage", () => {
      expect(rolledOut({}).hypotheses).toEqual([]);
    });
  });

  test("is marked on the leading signal, beside the onset", () => {
    const { signal } = analyse(estate({ after: failing(BUG), changes: [sha(FAULT - 40)] }), "t");
    expect(signal.series).toMatchObject({ service: "orders", metric: "errors" });
    expect(signal.marks).toEqual([
      { at: iso(FAULT), label: "onset" },
      { at: iso(FAULT - 40), label: "deploy c92f60a" },
    ]);
  });
});

describe("a dependency with no telemetry", () => {
  test.each([
    ["connect ECONNREFUSED 127.0.0.1:6379", "redis", "down"],
    ["dial tcp 10.0.0.7:5432: connect: connection refused", "postgres", "down"],
    ["getaddrinfo ENOTFOUND api.pay.example", "api.pay.example", "down"],
    ["POST https://api.pay.example/v1/charges: context deadline exceeded", "api.pay.example", "slow"],
    ["call to pricing failed: connect ECONNREFUSED 127.0.0.1:39211", "pricing", "down"],
    ["upstream request failed upstream=pricing status=503", "pricing", "errors"],
    ["HTTPSConnectionPool(host='geo.partner.io', port=443): Read timed out.", "geo.partner.io", "slow"],
    ["canceling statement due to statement timeout", "postgres", "slow"],
  ])("is named from “%s”, and a harmless deploy is not", (error, service, kind) => {
    const leading = leadOf({ after: failing(error), changes: [sha(FAULT - 150)] });
    expect(leading).toMatchObject({ service, kind, change: undefined, confidence: confident });
  });

  test("is in doubt when its caller changed as the calls began to fail", () => {
    const leading = leadOf({ after: failing("getaddrinfo ENOTFOUND db.typo.example"), changes: [sha(FAULT - 10)] });
    expect(leading.confidence).toBe("low");
    expect(doubts(leading)).toContain("deploy c92f60a");
  });

  test.each([
    ["before their first error", FAULT - 20],
    ["by the scrape after it", FAULT + 10],
  ])("is not blamed by new instances that never reached it, with the rollout dated %s", (_, second) => {
    const after = { web: RELAYED, "orders-a": { errors: 0.9, error: "connect ECONNREFUSED 10.0.0.7:6380" } };
    const snapshot = estate({ after, changes: [rollout(second)], instances: versions("new", "old", "old") });
    const logs = snapshot.logs.filter(({ instance, time }) => instance !== "orders-a" || time >= at(FAULT));
    const diagnosis = diagnose({ ...snapshot, logs });
    expect(diagnosis.leading).toMatchObject({ change: "c92f60a", confidence: confident });
    expect(JSON.stringify(diagnosis)).not.toMatch(/\b0 ms (before|after)/);
  });

  test("is not blamed for an address that a change brought", () => {
    const changes = [{ ...sha(FAULT - 10), diff: "+REDIS_URL=redis://cache:6380" }];
    const leading = leadOf({ after: failing("connect ECONNREFUSED cache:6380"), changes });
    expect(leading).toMatchObject({ service: "orders", change: "c92f60a" });
  });
});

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

test("“Bad Gateway” does not accuse a service named gateway", () => {
  const services = [{ name: "gateway", aliases: [] }];
  const { hypotheses } = diagnose(estate({ after: failing("charge failed: 502 Bad Gateway"), services }));
  expect(hypotheses.map(({ service }) => service)).not.toContain("gateway");
});

test("a bug is the service's own, though it speaks of a timeout", () => {
  expect(leadOf({ after: failing("KeyError: 'timeout'") })).toMatchObject({ service: "orders", confidence: confident });
});

test("a diagnosis says how many log lines had no time", async () => {
  const files = filesOf(shop({ seconds: 2 }));
  const unset = { timestamp: "0001-01-01T00:00:00Z", service: "web", level: "ERROR", message: "lost" };
  const dir = folderWith({ ...files, "logs.ndjson": `${JSON.stringify(unset)}\n${files["logs.ndjson"]}` });
  expect(diagnose(await readSnapshot(dir)).summary).toContain("Left out 1 log line whose time was never set");
});

test("a service that is only slow may be waiting for something unseen", () => {
  const after = { web: { latency: 2 }, orders: { latency: 1.9, error: "request took too long" } };
  const leading = leadOf({ after, title: "High latency" });
  expect(leading).toMatchObject({ service: "orders", confidence: "low" });
  expect(doubts(leading)).toContain("works or waits");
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

test("pino-http's note of a service's own answer accuses nobody else", () => {
  const leading = leadOf({
    after: { web: { errors: 0.4, error: "request errored: Error: failed with status code 500" } },
  });
  expect(leading).toMatchObject({ service: "web", contradictingEvidence: [] });
});

test.each([
  ["sorry, too many clients already", "postgres"],
  ["terminating connection due to administrator command", "postgres"],
  ["READONLY You can't write against a read only replica.", "redis"],
  ["OOM command not allowed when used memory > 'maxmemory'.", "redis"],
  ["SQLSTATE[HY000] [2002] Connection refused", "mysql"],
  ["ENOSPC: no space left on device, write", "orders"],
])("a harmless deploy is not blamed for “%s”", (error, service) => {
  const changes = [deploy(FAULT - 60, "orders", "a1b2c3d", "")];
  const leading = leadOf({ after: { web: RELAYED, orders: { errors: 0.4, error } }, changes });
  expect([leading.service, leading.change]).toEqual([service, undefined]);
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

describe("findings state their data", () => {
  const outputOf = (snapshot) =>
    diagnose(snapshot)
      .results.map(({ output }) => output)
      .join("\n");

  test("a gradual rise is dated from its start to the level that it quotes", () => {
    const after = { orders: { latency: (second) => Math.min(2, 0.05 + second / 50) } };
    expect(outputOf(estate({ after }))).toMatch(
      /orders: latency rose from \S+ ms to \S+ s between 03:15:\d\dZ and 03:16/,
    );
  });

  test("errors that differ only in their reason stay apart", () => {
    const start = "request failed in the handler of the order service for a customer with";
    const after = { "orders-a": { error: `${start} TypeError` }, "orders-b": { error: `${start} RangeError` } };
    expect(outputOf(estate({ after }))).toMatch(/^(?=.*TypeError)(?=.*RangeError)/s);
  });

  test.each([
    ["error spans", { error: true }, 1, /fails 5 of 5/],
    ["47 calls under one span", {}, 47, /calls SELECT 47 times/],
  ])("traces with %s from the first are not called usual", (_, root, calls, finding) => {
    const traces = [0, 1, 2, 3, 4].flatMap((second) => {
      const span = { traceId: `t${second}`, service: "web", start: at(second), durationMs: 1 };
      const below = Array.from({ length: calls }, (_, id) => ({
        ...span,
        spanId: `${id}`,
        parentId: "root",
        name: "SELECT",
      }));
      return [{ ...span, spanId: "root", name: "GET /", ...root }, ...below];
    });
    expect(outputOf({ ...shop({ seconds: 5 }), metrics: [], logs: [], traces })).toMatch(finding);
  });
});
