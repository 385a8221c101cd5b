import { describe, expect, test } from "vitest";
import { citableLines } from "../../src/postmortem/excerpt.ts";
import { factCheck } from "../../src/postmortem/fact-check.ts";
import { recordIn } from "../../src/postmortem/rebuild.ts";
import { EVENTFUL, filesOf } from "./incidents.ts";

describe("a sentence of the model's", () => {
  const shown = citableLines(recordIn(filesOf(EVENTFUL)));
  const objection = (text, ...citations) => factCheck({ text, citations }, shown);

  test.each([
    ["Errors passed 5% at 14:00 on 2026-05-04, a sev2", "timeline.jsonl#L1"],
    ["After v2.4.1 the pool ran out 412 times", "diagnoses/d1.json#h1"],
    ["The ratio fell to 0.004 and held for five minutes", "resolution-evidence/1.json"],
  ])("stands: %s", (text, citation) => expect(objection(text, citation)).toBeUndefined());

  test.each([
    "No one saw it, and one of the alerts was late",
    "The old one failed, so a new one took its place, and one that was idle stayed",
    "A third-party service may have failed, and a second attempt gave a non-zero status",
    "The pods failed one by one, in a one-off fault",
  ])("stands, having no figure: %s", (text) => expect(objection(text, "timeline.jsonl#L1")).toBeUndefined());

  test.each([
    ["It lasted one hour", "down for 1 h"],
    ["It lasted an hour", "a one-hour outage"],
    ["Zero orders went through", "0 orders"],
    ["One pod failed", "1 pod is down"],
    ["It was the one-hour timeout", "timeout: 1h"],
    ["It stalled for a second.", "a pause of 1s"],
    ["It lasted two weeks", "2 weeks"],
    ["It lasted for days", "broken for days"],
    ["A third of all customers were affected", "about a third fail"],
    ["A quarter of them failed", "one quarter fail"],
    ["Latency rose tenfold", "a tenfold rise"],
    ["It began at midnight", "since midnight"],
    ["It began on Monday", "since Monday"],
    ["It began in May", "since May"],
  ])("needs a line that says so: %s", (text, line) => {
    const against = (said) => factCheck({ text, citations: ["x"] }, new Map([["x", said]]));
    expect(against("No one knows why 2 of the checks may fail")).toContain("is not in the lines");
    expect(against(line)).toBeUndefined();
  });

  test.each([
    ["Errors passed 50%", "timeline.jsonl#L1"],
    ["It began at 14:05", "timeline.jsonl#L1"],
    ["It lasted 14 minutes", "timeline.jsonl#L1"],
    ["It lasted 5 hours", "timeline.jsonl#L1"],
    ["Twelve pods failed", "timeline.jsonl#L1"],
    ["Thousands of orders were lost", "timeline.jsonl#L1"],
    ["It was release v2.4.2", "diagnoses/d1.json#h1"],
    ["The pool ran out 41 times", "diagnoses/d1.json#h1"],
    ["It broke", "timeline.jsonl#L999"],
    ["It broke", "timeline.jsonl"],
    ["It broke", "diagnoses/d1.json#h9"],
    ["A file that it never saw says 412", "evidence/1.json"],
    ["It broke"],
  ])("is dropped: %s (%s)", (text, ...citations) => expect(objection(text, ...citations)).toBeTypeOf("string"));
});
