import { describe, expect, test } from "vitest";
import { diagnose, evidenceAgainst } from "../diagnose.ts";
import { FAULT, failing, fleet } from "../fleet.ts";
import { deploy } from "../shop.ts";

describe("a change that shares words with the error", () => {
  const run = (...services) => {
    const changes = services.map((service) => deploy(FAULT - 60, service, "abc1234", "Restyle expired licence page"));
    return diagnose(fleet({ after: failing("tax engine licence has expired"), changes })).leading;
  };

  test("is only a lead if it went to a caller", () => {
    expect(run("web")).toMatchObject({ service: "checkout", confidence: "low" });
    expect(evidenceAgainst(run("web"))).toContain("went to web");
  });

  test("is blamed if it went to the suspect as well", () => {
    expect(run("web", "checkout")).toMatchObject({ change: "abc1234", confidence: "high" });
  });
});
