import { expect, test } from "vitest";
import { documentOf } from "../documents.ts";
import { at, BAD_DEPLOY, diagnosed, opened } from "../incidents.ts";

test("says so when the history for an alert rule could not be read", () => {
  const impact = { measuredAt: at(9), backtest: { signal: "cart's errors", historyMs: 0, problem: "it timed out" } };
  const facts = [opened, diagnosed("d1", BAD_DEPLOY), { type: "impact_measured", episode: 1, path: "impact/1.json" }];
  expect(documentOf(facts, { "impact/1.json": JSON.stringify(impact) })).toMatch(
    /No alert rule .* was tried.*timed out/,
  );
});
