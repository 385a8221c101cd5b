import { expect, test } from "vitest";
import { documentOf } from "../documents.ts";
import { acted, BAD_DEPLOY, deployed, diagnosed, opened, overridden } from "../incidents.ts";

test("names a change by a short hash, and once", () => {
  const ref = "c92f60a9f8e7d6c5b4a39281706f5e4d3c2b1a09";
  const supportingEvidence = [{ source: "changes:webhook", path: "evidence/2.json", snippet: "deploy c92f60a" }];
  const cause = {
    ...BAD_DEPLOY,
    statement: "Deploy c92f60a broke checkout",
    change: ref,
    supportingEvidence,
  };
  const markdown = documentOf([
    opened,
    { type: "changes_noted", changes: [deployed(-2, ref)] },
    diagnosed("d1", cause),
  ]);
  expect(markdown).toContain(`**The fault:** ${cause.statement}.`);
  expect(markdown).toContain("| Fix deploy c92f60a of checkout before");
});

test("calls an action by what it does, and the bot by its name", () => {
  const refused = { type: "action_checked", actionId: "a2", stage: "precondition", status: "fail", detail: "no" };
  const ran = acted("a1", "Roll back").map((fact) => ({ by: { kind: "deployer" }, ...fact }));
  const markdown = documentOf([opened, acted("a2", "Scale")[0], refused, ran, overridden]);
  expect(markdown).toMatch(/The precondition of “Scale”.*\| Sitrep \| “Roll back” succeeded/s);
  expect(markdown.replace(/`.*`/g, "")).not.toMatch(/\ba[12]\b|deployer/);
});
