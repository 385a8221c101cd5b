import { expect, test } from "vitest";
import { documentOf } from "../documents.ts";
import { BAD_DEPLOY, deployed, diagnosed, EVENTFUL, opened, ruled, SLOW_DATABASE, section } from "../incidents.ts";

const eventful = documentOf(EVENTFUL);

test("ties in only the change that the evidence names", () => {
  const whys = section(eventful, "Root cause");
  expect(whys).toMatch(/3\. ..Evidence:.. The logs from loki.*4\. .*evidence ties in.*v2\.4\.1/s);
  expect(whys).not.toMatch(/v2\.3\.9|new-banner|Warning/);
});

test("leads with a confirmed hypothesis, never one ruled out, and fills no gap", () => {
  const whys = (...rest) =>
    section(documentOf([opened, EVENTFUL[2], diagnosed("d1", BAD_DEPLOY, SLOW_DATABASE), ...rest]), "Root cause");
  expect(whys(ruled("confirmed", "d1", SLOW_DATABASE), diagnosed("d2", BAD_DEPLOY))).toMatch(
    /confirmed by responder:.. The database was slow\. \(diagnoses\/d1\.json#h2/,
  );
  const ruledOut = whys(ruled("ruled_out", "d1", BAD_DEPLOY), diagnosed("d2", BAD_DEPLOY, SLOW_DATABASE));
  expect(ruledOut).toMatch(/not established.*Candidate.*new-banner.*Warning.*only 1 level/s);
  expect(ruledOut).not.toMatch(/shrank|database|v2\.3\.9/);
});

test("keeps Claude's cause when a later run of triage has nothing new", () => {
  const whys = (...rest) =>
    section(documentOf([opened, { ...diagnosed("d1", BAD_DEPLOY), author: "claude" }, ...rest]), "Root cause");
  const triaged = (more, ...hypotheses) => ({ ...diagnosed("d2", ...hypotheses), author: "triage", ...more });
  expect(whys(triaged({}))).toContain("d1.json#h1");
  expect(whys(triaged({ repeats: true }, SLOW_DATABASE))).toContain("d1.json#h1");
  expect(whys(triaged({}, SLOW_DATABASE))).toContain("d1.json#h1");
});

test("lists no change as a candidate once Sitrep has undone it, and lists the undoing", () => {
  const undoing = { ...deployed(-10, "inc-20260504-earlier/a1"), kind: "config", description: "Roll checkout back" };
  const markdown = documentOf([opened, { type: "changes_noted", changes: [deployed(-20, "v2.4.1"), undoing] }]);
  expect(section(markdown, "Root cause")).toContain("Roll checkout back");
  expect(section(markdown, "Root cause")).not.toContain("v2.4.1");
});

test("reports a fix", () => {
  const report = {
    bug: "Pool of 2",
    rootCause: "A typo",
    files: ["db.ts"],
    fix: "Pool of 20",
    proven: true,
    confidence: 85,
    risks: [],
    patchPath: "fix/f1/fix.patch",
  };
  const markdown = documentOf([opened, { type: "fix_reported", fixId: "f1", report }]);
  expect(section(markdown, "Root cause")).toMatch(/Code fix.*f1 is proven.*85%.*A typo.*db\.ts.*Pool of 20/s);
  expect(section(markdown, "Summary")).toContain("a proven fix found one in the code: A typo");
});
