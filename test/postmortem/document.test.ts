import { describe, expect, test } from "vitest";
import { WORDING } from "../../src/postmortem/document.ts";
import { rebuildPostmortem } from "../../src/postmortem/rebuild.ts";
import { documentOf, uncited } from "./documents.ts";
import {
  acted,
  diagnosed,
  EVENTFUL,
  FOREIGN,
  filesOf,
  observed,
  opened,
  overridden,
  reopened,
  responder,
  SLOW_DATABASE,
  section,
  written,
} from "./incidents.ts";

describe("the document", () => {
  const eventful = documentOf(EVENTFUL);

  test.each([
    ["an eventful incident", filesOf(EVENTFUL)],
    ["one just opened", filesOf([opened])],
    ["agent-bober's folder", FOREIGN],
    ["a lone incident.json", new Map([["incident.json", FOREIGN.get("incident.json")]])],
  ])("cites every line of %s", (_, files) => {
    const { markdown, problems } = rebuildPostmortem(files);
    expect(uncited(markdown, files)).toEqual([]);
    expect(problems).toEqual([]);
  });

  test("times the response, and counts as impact only what was confirmed before the first approval", () => {
    expect(eventful).toMatch(/detect \| 3 min.*acknowledge \| 3 min.*mitigate \| 30 min.*resolve \| 33 min/s);
    expect(section(eventful, "Impact")).toMatch(/One in five.*0\.004.*below 0\.05/s);
    expect(section(eventful, "Impact")).not.toMatch(/DNS|after the restart/);
    expect(section(eventful, "Contributing")).toContain("precondition failed");
    expect(eventful).toContain("| `kubectl rollout undo deploy/a2 \\| tee log` | approver | `deploy a2` | Undone |");
  });

  test("stays the same whatever follows it, until the next version", () => {
    const first = [...EVENTFUL, written(1)];
    const later = [
      ...first,
      {
        type: "follow_up_changed",
        id: "cause",
        text: "",
        change: "dated",
        owner: responder,
        due: "2026-06-01",
        by: responder,
      },
      { type: "postmortem_corrected", text: "It was the US, not the EU", messageTs: "1", by: responder },
      reopened,
      { type: "severity_changed", from: "sev2", to: "sev1" },
      observed("o4", "[REDACTED] again", true),
      diagnosed("d2", SLOW_DATABASE),
      acted("a5", "Fail over"),
      overridden,
    ];
    const artifacts = { "evidence/9.json": '{"output":"[REDACTED]"}' };
    expect(documentOf(later, artifacts)).toBe(documentOf(first));

    const second = documentOf([...later, written(2)]);
    expect(section(second, "Corrections")).toMatch(
      /the US, not the EU”\. \(timeline\.jsonl#L37\).*reopened the incident: “it is back”/s,
    );
    expect(second).toMatch(/SEV1.*\| responder \| 2026-06-01 \| Open/s);
    expect(section(second, "Impact")).toContain("No proof of recovery");
  });

  test("knows a version that an earlier release worded", () => {
    const isReworded = (version) => rebuildPostmortem(filesOf([opened, version])).isReworded;
    expect([written(1), written(1, { wording: WORDING })].map(isReworded)).toEqual([true, false]);
  });

  test("warns when it rests on fewer than five citations", () => {
    expect(documentOf([opened])).toMatch(/Warning.*only 2 citations/);
    expect(eventful).not.toContain("Warning");
  });
});
