import { expect, test } from "vitest";
import { documentOf } from "../documents.ts";
import { at, BAD_DEPLOY, diagnosed, opened } from "../incidents.ts";

test("times detection from the measured onset, not from the alert's own start", () => {
  const alert = { source: "generic", key: "k", title: "Errors", severity: "sev2", startedAt: at(-1), labels: {} };
  const facts = [opened, { type: "alert_fired", alert }, diagnosed("d1", { ...BAD_DEPLOY, onset: at(-9) })];
  expect(documentOf(facts)).toContain("| Time to detect | 9 min |");
});

test("takes no onset for measured that is only the time of the alert", () => {
  const markdown = documentOf([opened, diagnosed("d1", { ...BAD_DEPLOY, onset: at(0) })]);
  expect(markdown).toContain("| Time to detect | Not on record |");
  expect(markdown).not.toContain("The trouble began");
});

test("counts a merged incident's earlier alert as the detection", () => {
  const episodes = [{ incidentId: "inc-a", onset: at(-20), ruledOut: [], attempts: [] }];
  const merged = { type: "merged_from", incidentId: "inc-a", title: "Cart", changes: [], observations: [], episodes };
  const markdown = documentOf([opened, merged, diagnosed("d1", { ...BAD_DEPLOY, onset: at(-22) })]);
  expect(markdown).toMatch(/Time to detect \| 2 min .*13:40:00 \| The trouble was noticed in inc-a/s);
});
