import { expect, it } from "vitest";
import { faultRound } from "../../../bench/faults/round.ts";

it.concurrent.each([
  ["cluster", 12],
  ["embedded", 3],
])("keeps every promise as %s through %i kills and each other fault", async (layout, kills) => {
  const report = await faultRound({ layout, kills, incidents: 3, seed: "short round" });
  expect(report.problems).toEqual([]);
  expect(report.incidents).toBeGreaterThanOrEqual(3);
  expect(report.commandsRun).toBeGreaterThan(0);
});
