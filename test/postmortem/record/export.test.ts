import { describe, expect, test } from "vitest";
import { EVENTFUL, filesOf, reopened, written } from "../incidents.ts";

const rowsOf = (files, name) =>
  files
    .get(name)
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

describe("the export", () => {
  test("only ever adds lines as the incident grows", () => {
    const facts = [
      ...EVENTFUL.flat(),
      written(1),
      reopened,
      { type: "observation_edited", observationId: "o1", text: "x", editTs: "1" },
    ];
    const last = filesOf(facts);
    for (let length = 1; length < facts.length; length++) {
      const shrunk = [...filesOf(facts.slice(0, length))].filter(
        ([path, text]) => path !== "incident.json" && !last.get(path).startsWith(text),
      );
      expect(shrunk).toEqual([]);
    }
    expect(rowsOf(last, "timeline.jsonl").map(({ seq }) => seq)).toEqual(facts.map((_, index) => index + 1));
  });

  test("holds agent-bober's fields", () => {
    const files = filesOf(EVENTFUL);
    expect(JSON.parse(files.get("incident.json"))).toMatchObject({
      severity: "S2",
      status: "resolved",
      resolutionEvidence: { verified: true, observedValue: 0.004 },
    });
    expect(rowsOf(files, "observations.jsonl").map(({ id, phase, verified }) => `${id} ${phase} ${verified}`)).toEqual([
      "o1 2 false",
      "o1 2 true",
      "o2 2 false",
      "o3 4 false",
      "o3 4 true",
    ]);
    expect(
      rowsOf(files, "changelog.jsonl")
        .filter(({ id }) => id === "a2")
        .map(({ status }) => status),
    ).toEqual(["pending", "executed", "rolled-back"]);
    expect(rowsOf(files, "rollback-execution.jsonl")).toMatchObject([
      { originalChangeId: "a2", status: "rolled-back" },
    ]);
    expect(files.get("hypotheses.md")).toBe("Disproved: The database was slow\n");
  });
});
