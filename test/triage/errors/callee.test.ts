import { expect, test } from "vitest";
import { failing } from "../builders.ts";
import { diagnose } from "../diagnose.ts";
import { estate } from "../estate.ts";

test("“Bad Gateway” does not accuse a service named gateway", () => {
  const services = [{ name: "gateway", aliases: [] }];
  const { hypotheses } = diagnose(estate({ after: failing("charge failed: 502 Bad Gateway"), services }));
  expect(hypotheses.map(({ service }) => service)).not.toContain("gateway");
});
