import { describe, expect, test } from "vitest";
import { confident, diagnose, evidenceAgainst } from "./diagnose.ts";
import { FAULT, failing, fleet } from "./fleet.ts";
import { at, samplesOf, seriesOf, shop } from "./shop.ts";

const GONE = { error_ratio: null, latency_ms: null, cpu: null, logs: [] };
const REFUSED = "connect ECONNREFUSED 10.1.2.3:80";
const BUG = "TypeError: price is undefined";
const about = (service, { hypotheses }) => hypotheses.find((hypothesis) => hypothesis.service === service);

describe.each(["stock lookup failed", REFUSED, "context deadline exceeded", BUG])(
  "a caller that logs “%s”",
  (error) => {
    test.each([
      ["stops reporting", {}, GONE, /^stock went down/],
      ["is no longer up", { up: 1 }, { ...GONE, up: 0 }, /^stock is down: up fell/],
    ])("is the victim of a dependency that %s", (_, before, stock, statement) => {
      const diagnosis = diagnose(fleet({ before: { stock: before }, after: { ...failing(error), stock } }));
      expect(diagnosis.leading.statement).toMatch(statement);
      expect(about("checkout", diagnosis).confidence).toBe("low");
      expect(evidenceAgainst(about("checkout", diagnosis))).toContain("may be a victim of stock");
    });
  },
);

test("a dependency known only by its log is blamed when its last line is an error", () => {
  const snapshot = fleet({ before: { stock: { ...GONE, logs: undefined } }, after: { ...failing(BUG), stock: GONE } });
  snapshot.logs.push({ time: at(FAULT), service: "stock", level: "FATAL", message: "out of memory" });
  const { leading } = diagnose(snapshot);
  expect(leading.service).toBe("stock");
  expect(JSON.stringify(leading)).toContain("out of memory");
});

test("a dead dependency is found without a topology", () => {
  const after = { ...failing(REFUSED), web: {}, stock: GONE };
  expect(diagnose(fleet({ after, topology: [], alert: { service: "checkout" } })).leading.service).toBe("stock");
});

describe("a dependency that may only have lost its traffic", () => {
  const run = (error) => diagnose(shop({ faults: [{ service: "checkout", from: 40, error }] }));

  test("is a lead when its caller cannot connect", () => {
    const { leading } = run(REFUSED);
    expect(leading).toMatchObject({ service: "payments", confidence: "low" });
    expect(evidenceAgainst(leading)).toContain("no longer called");
  });

  test("is otherwise a doubt about its caller", () => {
    const { leading } = run(BUG);
    expect(leading).toMatchObject({ service: "checkout", confidence: "low" });
    expect(evidenceAgainst(leading)).toContain("payments");
  });

  test("is no doubt while its own metrics go on", () => {
    const stock = { ...GONE, cpu: 25 };
    const { leading } = diagnose(fleet({ after: { ...failing(BUG), stock } }));
    expect(leading).toMatchObject({ service: "checkout", confidence: confident });
  });
});

test.each([
  ["is named", "stock: connection refused", {}, {}],
  ["has no telemetry", REFUSED, GONE, {}],
  ["is named, and has no telemetry", "call to stock timed out", GONE, {}],
  ["stopped logging", REFUSED, {}, { logs: [] }],
  ["lost half its replicas", REFUSED, { up: 1 }, { up: 0.5 }],
])("a caller whose calls fail is not blamed with confidence if a dependency %s", (_, error, before, stock) => {
  const checkout = about(
    "checkout",
    diagnose(fleet({ before: { stock: before }, after: { ...failing(error), stock }, noise: 0 })),
  );
  expect(checkout.confidence).toBe("low");
  expect(evidenceAgainst(checkout)).toMatch(/(that|victim of) (stock|10\.1\.2\.3)/);
});

test("a dependency that came back just before the alert is still blamed", () => {
  const { metrics, logs, ...rest } = fleet({ after: failing(REFUSED) });
  const isKept = ({ service, time }) => service !== "stock" || time < at(FAULT) || time >= at(FAULT + 240);
  const { leading } = diagnose({
    ...rest,
    metrics: seriesOf(samplesOf(metrics).filter(isKept)),
    logs: logs.filter(isKept),
  });
  expect(leading.statement).toMatch(/^stock went down/);
});

test("a gap in everyone's telemetry is nobody's death", () => {
  const { metrics, logs, ...rest } = fleet({ after: failing(BUG) });
  const isKept = ({ time }) => time < at(FAULT - 240) || time >= at(FAULT);
  const diagnosis = diagnose({
    ...rest,
    metrics: seriesOf(samplesOf(metrics).filter(isKept)),
    logs: logs.filter(isKept),
  });
  expect(diagnosis.hypotheses.map(({ service }) => service)).toEqual(["checkout", "web"]);
});

test("a service that stops reporting is a lead if the alert's title names it", () => {
  const alert = { title: "StockMissing", service: undefined };
  expect(diagnose(fleet({ after: { stock: GONE }, logs: [], alert })).leading.service).toBe("stock");
});

test("a service that is retired while all is well is no lead", () => {
  const { hypotheses } = diagnose(fleet({ after: { search: GONE }, logs: [] }));
  expect(hypotheses).toEqual([]);
});

describe("a slow dependency", () => {
  const run = (error, db) => diagnose(fleet({ after: { ...failing(error), db } }));

  test.each([{ latency_ms: 4000 }, { cpu: 99 }])("with %o is blamed for its caller's timeouts", (db) => {
    expect(run("query timed out after 3 s", db).leading.service).toBe("db");
  });

  test("is a doubt about other errors", () => {
    const { leading } = run("could not save the order", { latency_ms: 4000 });
    expect(leading).toMatchObject({ service: "checkout", confidence: "low" });
    expect(evidenceAgainst(leading)).toContain("db");
  });

  test("is not blamed for a slight delay", () => {
    expect(run("query timed out after 3 s", { latency_ms: 100 }).leading.service).toBe("checkout");
  });
});

describe("an alert with no service, beside unrelated noise", () => {
  function run(title) {
    const after = { search: { cpu: 95, logs: Array(5).fill("ERROR node is short of disk") } };
    const snapshot = fleet({ after, alert: { title, service: undefined } });
    snapshot.logs.push({ time: at(FAULT), service: "checkout", level: "ERROR", message: BUG });
    return diagnose(snapshot);
  }

  test.each(["checkout failing", "CheckoutErrorsHigh"])("is about the service in its title, “%s”", (title) => {
    expect(run(title).hypotheses).toMatchObject([{ service: "checkout" }, { service: "search", confidence: "low" }]);
  });

  test("leaves the noise low if its title names none", () => {
    const { leading } = run("Orders are failing");
    expect(leading.confidence).toBe("low");
    expect(evidenceAgainst(leading)).toContain("checkout");
  });
});

test("an alert with no service can still get a confident answer", () => {
  const { leading } = diagnose(fleet({ after: failing(BUG), alert: { service: undefined } }));
  expect(leading).toMatchObject({ service: "checkout", confidence: confident });
});
