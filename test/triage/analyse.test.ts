import { describe, expect, test } from "vitest";
import { confident, diagnose, evidenceAgainst } from "./diagnose.ts";
import { at, COUPONS, DECLINED, deploy, POOL, seriesOf, shop } from "./shop.ts";

const OLD = [deploy(-3600, "checkout", "v40", "Reword the receipt"), deploy(-900, "web", "v7", "New footer links")];

describe.each([
  [15, undefined],
  [60, "error_ratio"],
])("5 s of fault after %i s of health, alerting on %s", (from, metric) => {
  const run = (fault, changes = []) =>
    diagnose(
      shop({ seconds: from + 5, faults: [{ from, ...fault }], changes: [...OLD, ...changes], alert: { metric } }),
    );

  test("a deploy that the errors point to is blamed", () => {
    const bad = deploy(from - 1, "checkout", "v41", "Stack coupon discounts");
    const { leading } = run({ service: "checkout", error: COUPONS, share: 0.6 }, [bad]);
    expect(leading).toMatchObject({ service: "checkout", change: "v41", confidence: "high" });
  });

  test("an exhausted pool is named, and no change blamed", () => {
    const { leading } = run({ service: "checkout", error: POOL, share: 0.7, slowMs: 500, pool: 10 });
    expect(leading.statement).toContain(POOL);
    expect(leading).toMatchObject({ service: "checkout", change: undefined, confidence: confident });
  });

  test("a failing dependency is blamed, and not its caller's fresh deploy", () => {
    const harmless = deploy(from - 1, "checkout", "v41", "Log how payments answered");
    const { leading, hypotheses } = run({ service: "payments", error: DECLINED }, [harmless]);
    expect(leading).toMatchObject({ service: "payments", change: undefined, confidence: confident });
    expect(hypotheses.map(({ confidence }) => confidence).slice(1)).toEqual(["low", "low"]);
    expect(evidenceAgainst(hypotheses[1])).toContain("may be a victim of");
  });
});

test.each([
  ["its own work", { slowMs: 400 }, /^payments is slow/],
  [
    "the way to it",
    { transitMs: 900 },
    /^payments is slow to reach: calls to it spend 90\d ms in transit, up from 2 ms/,
  ],
  ["a line that stops while requests go on", { skips: true }, /^payments stops short: 100% .* “order stored”/],
])("finds a fault in %s", (_, fault, statement) => {
  const { leading } = diagnose(shop({ faults: [{ service: "payments", from: 40, ...fault }] }));
  expect(leading).toMatchObject({ statement: expect.stringMatching(statement), confidence: confident });
});

test("traces that only show the requests going on are no third signal", () => {
  const { leading } = diagnose(shop({ faults: [{ service: "payments", from: 40, skips: true, pool: 20 }] }));
  expect(leading).toMatchObject({ service: "payments", confidence: "medium" });
});

test("a caller whose pool fills behind a slow dependency is a victim", () => {
  const faults = [
    { service: "payments", from: 40, slowMs: 800 },
    { service: "checkout", from: 40, pool: 20 },
  ];
  expect(diagnose(shop({ faults })).leading).toMatchObject({ service: "payments", confidence: confident });
});

test.each(["checkout", "payments"])("an earlier, ended fault in %s is not taken for this one", (service) => {
  const faults = [
    { service, from: 20, to: 32, error: service === "checkout" ? COUPONS : DECLINED },
    { service: "checkout", from: 50, error: COUPONS },
  ];
  const changes = [deploy(49, "checkout", "v43", "Stack coupon discounts")];
  const { leading, summary } = diagnose(shop({ seconds: 55, faults, changes }));
  expect(leading).toMatchObject({ service: "checkout", change: "v43", confidence: confident });
  expect(summary).toMatch(/began at 03:00:5[01]Z/);
});

test("one signal alone is never confident", () => {
  const snapshot = shop({ faults: [{ service: "payments", from: 40, error: DECLINED }] });
  const { leading, summary } = diagnose({
    ...snapshot,
    logs: [],
    traces: [],
    topology: [{ caller: "web", callee: "payments" }],
  });
  expect(leading).toMatchObject({ service: "payments", confidence: "low" });
  expect(summary).toContain("no logs, traces, or changes");
});

test.each([
  ["Web is slow", "payments"],
  ["WebErrorRateHigh", "checkout"],
])("of two faults, “%s” is put down to the one that it is about", (title, service) => {
  const faults = [
    { service: "payments", from: 40, slowMs: 500 },
    { service: "checkout", from: 40, error: COUPONS, share: 0.4 },
  ];
  const topology = [
    { caller: "web", callee: "checkout" },
    { caller: "checkout", callee: "payments" },
  ];
  expect(diagnose({ ...shop({ faults, alert: { title } }), logs: [], traces: [], topology }).leading.service).toBe(
    service,
  );
});

test("two unrelated faults leave neither confident", () => {
  const faults = [
    { service: "payments", from: 40, slowMs: 500 },
    { service: "web", from: 40, error: COUPONS, share: 0.5 },
  ];
  expect(diagnose(shop({ faults })).hypotheses.map(({ confidence }) => confidence)).toEqual(["low", "low", "low"]);
});

test.each(["WARN", "ERROR"])("200 unrelated node events at %s do not outrank one error in the application", (level) => {
  const snapshot = shop({ alert: { service: "checkout" } });
  for (let event = 0; event < 200; event++) {
    const message = `NodeNotReady: node ip-10-0-0-${event} stopped posting status`;
    snapshot.logs.push({ time: at(40) + event * 20, service: "kubelet", level, message });
  }
  snapshot.logs.push({ time: at(42), service: "checkout", level: "ERROR", message: "missing key PAYMENT_URL" });
  const { hypotheses } = diagnose(snapshot);
  expect(hypotheses).toMatchObject([
    { service: "checkout", statement: expect.stringContaining("missing key PAYMENT_URL") },
    { service: "kubelet", confidence: "low" },
  ]);
});

test.each([1, 2, 3])("a healthy system is inconclusive (seed %i)", (seed) => {
  const { hypotheses, summary } = diagnose(shop({ seed, changes: [deploy(44, "web", "v8", "New footer links")] }));
  expect(hypotheses).toEqual([]);
  expect(summary).toMatch(/^Inconclusive: nothing stands out/);
});

test("a counter is judged by its rate", () => {
  const counter = (valueAt) => {
    const metrics = Array.from({ length: 46 }, (_, s) => ({
      time: at(s),
      service: "web",
      metric: "errors_total",
      value: valueAt(s),
    }));
    return diagnose({ ...shop({ seconds: 0 }), alert: shop({}).alert, metrics: seriesOf(metrics) }).leading?.statement;
  };
  expect(counter((second) => 2 * second)).toBeUndefined();
  expect(counter((second) => 2 * second + 50 * Math.max(0, second - 40))).toBe(
    "web is failing: errors_total per second rose from 2 to 52.",
  );
});

test("the order of rows does not matter, and a trace that loops does no harm", () => {
  const snapshot = shop({ faults: [{ service: "payments", from: 40, slowMs: 400 }] });
  const loop = ["ab", "ba"].map(([spanId, parentId]) => ({ ...snapshot.traces[0], traceId: "loop", spanId, parentId }));
  const { metrics, logs, traces } = snapshot;
  const reversed = {
    ...snapshot,
    metrics: metrics.toReversed(),
    logs: logs.toReversed(),
    traces: [...loop, ...traces.toReversed()],
  };
  expect(diagnose(reversed).hypotheses).toEqual(diagnose(snapshot).hypotheses);
});
