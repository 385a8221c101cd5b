import { expect, test } from "vitest";
import { citableLines } from "../../../src/postmortem/excerpt.ts";
import { rebuildPostmortem, recordIn } from "../../../src/postmortem/rebuild.ts";
import { documentOf } from "../documents.ts";
import {
  acted,
  BAD_DEPLOY,
  diagnosed,
  filesOf,
  opened,
  overridden,
  recovered,
  reopened,
  resolved,
  responder,
  SLOW_DATABASE,
  section,
  written,
} from "../incidents.ts";

test("gives a correction only as it now stands, to the reader and to the model", () => {
  const corrected = (messageTs, text) => ({ type: "postmortem_corrected", messageTs, text, by: responder });
  const edited = (text, editTs) => ({ type: "correction_edited", messageTs: "2", text, editTs, by: responder });
  const before = [opened, corrected("1", "A typo did it"), corrected("2", "It took 50 minutes"), written(1)];
  const after = [
    ...before,
    { type: "correction_deleted", messageTs: "1" },
    edited("It took 15 minutes", "3"),
    edited("It took 5 minutes", "4"),
  ];
  expect(documentOf(after)).toBe(documentOf(before));

  const files = filesOf([...after, written(2)]);
  const { markdown } = rebuildPostmortem(files);
  expect(section(markdown, "Corrections").match(/“.*”/g)).toEqual(["“It took 5 minutes”"]);
  expect(markdown + [...citableLines(recordIn(files)).values()]).not.toMatch(/typo|50 minutes|15 minutes/);
});

test("says that the cause and the recovery are unproven, whatever Claude wrote, on a card that stays short", () => {
  const narrative = Array(10).fill({ text: "All went well. ".repeat(20), citations: ["timeline.jsonl#L1"] });
  const facts = [opened, diagnosed("d1", BAD_DEPLOY), overridden, written(1, { narrative })];
  const { markdown, card } = rebuildPostmortem(filesOf(facts));
  expect(section(markdown, "Summary")).toMatch(/All went well.*not confirmed by a person.*without proof/s);
  expect(card.map(({ topic }) => topic)).toEqual([undefined, "What broke", "Why", "Closed without proof", "Next"]);
});

test("never calls a guess the cause, or builds an item on it", () => {
  const markdown = documentOf([opened, diagnosed("d1", SLOW_DATABASE), overridden]).split("## Appendix")[0];
  expect(markdown).toContain("**Why:** The cause is not established");
  expect(markdown).not.toMatch(/database|SKIP_METRIC_VERIFY/);
});

test("keeps each episode's own cause and remedy, and asks nothing that a later proof has settled", () => {
  const full = { ...BAD_DEPLOY, statement: "The disk was full", supportingEvidence: [] };
  const facts = [
    [opened, diagnosed("d1", BAD_DEPLOY), acted("a1", "Roll back"), overridden, reopened, recovered],
    [
      { type: "relapsed", reason: "an alert fired" },
      diagnosed("d2", full),
      acted("a2", "Grow the disk"),
      recovered,
      resolved,
    ],
  ].flat();
  const markdown = documentOf(facts);
  expect(section(markdown, "Summary")).toMatch(
    /Episode 1, why:.. Release v2.*Episode 1, what ended it:.. “Roll back”.*Episode 2, why:.. The disk.*Episode 2, what ended it:.. “Grow the disk”/s,
  );
  expect(section(markdown, "Action items")).not.toContain("Confirm on a metric");
  expect(section(markdown, "Action items").match(/looked over/g)).toHaveLength(1);
});

test("leaves a stated cause with the episode that it was stated for, also when it is edited later", () => {
  const stated = { type: "postmortem_corrected", messageTs: "1", text: "Cause: a typo", by: responder };
  const edited = { ...stated, type: "correction_edited", text: "Cause: a bad flag", editTs: "2" };
  const later = [reopened, diagnosed("d2", BAD_DEPLOY), edited, recovered, resolved];
  expect(
    section(documentOf([opened, recovered, resolved, written(1), stated, ...later, written(2)]), "Summary"),
  ).toMatch(/Episode 1, why:.. a bad flag.*Episode 2, why:.. Release v2/s);
});

test.each([
  ["Deploy v2 broke cart, which is failing: errors rose.", "Deploy v2 broke cart: errors rose"],
  ["db cannot be reached: cart logs “db is gone”.", "db could not be reached: cart logged “db is gone”"],
  ["Config 7 broke cart, which is in a crash loop.", "Config 7 broke cart, and it was in a crash loop"],
])("tells triage's %j as past", (statement, told) => {
  const diagnosis = { ...diagnosed("d1", { ...BAD_DEPLOY, statement }), author: "triage" };
  expect(documentOf([opened, diagnosis])).toContain(`**Why:** ${told} (high`);
});

test("says on the first screen that a remedy was proposed and never ran", () => {
  const markdown = documentOf([opened, acted("a1", "Roll back")[0], overridden]);
  expect(section(markdown, "Summary")).toContain("No change is on record. “Roll back” was proposed, and did not run");
});
