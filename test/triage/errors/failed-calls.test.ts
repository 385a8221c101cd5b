import { describe, expect, test } from "vitest";
import { failing, leadOf, rollout, sha, versions } from "../builders.ts";
import { confident, diagnose, evidenceAgainst } from "../diagnose.ts";
import { estate, FAULT, RELAYED } from "../estate.ts";
import { at } from "../shop.ts";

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
    expect(evidenceAgainst(leading)).toContain("deploy c92f60a");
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
