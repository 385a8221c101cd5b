import { expect, test } from "vitest";
import { diagnose } from "./diagnose.ts";
import { failing, fleet } from "./fleet.ts";

const SEEDS = Array.from({ length: 20 }, (_, index) => index + 1);

test.each([0.05, 0.4])("a step is dated to its first sample, under noise of %d", (noise) => {
  const onsets = SEEDS.flatMap((seed) => {
    const [metrics] = diagnose(fleet({ after: failing("no price"), seed, noise, logs: [] })).results;
    return [...metrics.output.matchAll(/^(?:web|checkout): error_ratio .* at (\S+Z)/gm)].map(([, onset]) => onset);
  });
  expect(onsets).toEqual(Array(2 * SEEDS.length).fill("03:50:00Z"));
});
