import { describe, expect, test } from "vitest";
import { BUG, failing, leadOf, rollout, sha, versions } from "../builders.ts";
import { confident, diagnose } from "../diagnose.ts";
import { estate, FAULT, RELAYED } from "../estate.ts";
import { at, iso } from "../shop.ts";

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
});
