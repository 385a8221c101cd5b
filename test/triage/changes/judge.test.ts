import { describe, expect, test } from "vitest";
import { diagnose, evidenceAgainst } from "../diagnose.ts";
import { COUPONS, deploy, POOL, shop } from "../shop.ts";

describe("a change", () => {
  const failing = (...changes) =>
    diagnose(shop({ faults: [{ service: "checkout", from: 40, error: COUPONS, share: 0.7 }], changes }));

  test("that came just before the errors is blamed at medium, whatever it says", () => {
    const { leading, summary } = failing(deploy(39, "checkout", "v41", "Bump dependencies"));
    expect(leading).toMatchObject({ service: "checkout", change: "v41", kind: "change", confidence: "medium" });
    expect(summary).toContain("after deploy v41");
  });

  test("made after the errors began is not blamed, whatever it says", () => {
    expect(failing(deploy(43, "checkout", "v41", "Fix coupon discounts")).leading.change).toBeUndefined();
  });

  test("that ran well for long is a lead at most", () => {
    const { leading } = failing(deploy(-3600, "checkout", "v41", "Stack coupon discounts"));
    expect(leading).toMatchObject({ change: "v41", confidence: "low" });
    expect(evidenceAgainst(leading)).toContain("went wrong 61 min after deploy v41");
  });

  test("is not singled out from another that matches as well", () => {
    const both = ["v41", "v42"].map((ref) => deploy(39, "checkout", ref, "Stack coupon discounts"));
    expect(failing(...both).leading).toMatchObject({ change: undefined, confidence: "low" });
  });

  test.each(["abc1234", "abc1234ef567"])("is tied in by its commit's diff, deployed as %s", (ref) => {
    const commit = {
      ...deploy(-600, undefined, "abc1234ef", "Tidy up"),
      kind: "commit",
      diff: "-if (coupon?.discount)",
    };
    expect(failing(commit, deploy(39, "checkout", ref, "Deploy")).leading).toMatchObject({
      change: ref,
      confidence: "high",
    });
  });
});

test("a change is not tied to this fault by the errors of an earlier one", () => {
  const faults = [
    { service: "checkout", from: 20, to: 32, error: COUPONS },
    { service: "checkout", from: 70, error: POOL },
  ];
  const changes = [deploy(19, "checkout", "v41", "Stack coupon discounts")];
  const { leading } = diagnose(shop({ seconds: 75, faults, changes }));
  expect(leading).toMatchObject({ statement: expect.stringContaining(POOL), change: undefined });
});
