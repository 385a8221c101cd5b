import { expect, test } from "vitest";
import { documentOf } from "../documents.ts";
import { acted, EVENTFUL, opened, overridden, recovered, resolved, section } from "../incidents.ts";

const eventful = documentOf(EVENTFUL);

test("counts a remedy whose undo was rejected as still in place", () => {
  const [proposal] = acted("a2", "Undo a1", { undoesId: "a1" });
  const rejected = { type: "action_rejected", actionId: "a2" };
  const markdown = documentOf([opened, acted("a1", "Scale up"), proposal, rejected, recovered, resolved]);
  expect(markdown).toMatch(/What ended it:.. “Scale up”.*mitigate \| 5 min.*\| Succeeded \|/s);
  expect(section(markdown, "What went wrong")).not.toContain("undo");
});

test.each([
  { type: "action_checked", actionId: "a1", stage: "postcondition", status: "fail", detail: "2 of 6 ready" },
  { ...recovered[1], verdict: "failing", observedValue: 12345 },
])("takes no change for the remedy after $type finds it wanting", (check) => {
  const markdown = documentOf([opened, acted("a1", "Scale up"), check, overridden]);
  expect(markdown).toMatch(/none was shown to help; still in place: “Scale up”.*mitigate \| Not on record/s);
  expect(section(markdown, "What went well")).not.toContain("Scale up");
  expect(section(markdown, "What went wrong")).toContain("“Scale up”");
});

test("begins with the fault and its change, and asks for that change to be mended", () => {
  expect(section(eventful, "What went wrong")).toMatch(/^What went wrong\n\n- ..The fault:.. Release v2\.4\.1/);
  expect(section(eventful, "Action items")).toContain("| Fix deploy v2.4.1 of checkout before it ships again");
  expect(
    section(eventful, "Timeline")
      .split("###")[0]
      .match(/^\| 2026/gm).length,
  ).toBeLessThanOrEqual(10);
});
