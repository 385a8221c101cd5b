import { expect, it } from "vitest";
import { readSeverity } from "../../src/alerts/severities.ts";

it.each([
  [
    "sev1",
    [
      "SEV-1",
      "sev 0",
      "P1",
      "S1",
      "1",
      "Critical",
      "FATAL",
      "P1 - Critical",
      "1-Critical",
      "🔴 critical",
      "SEV_01",
      "Very High",
    ],
  ],
  ["sev2", ["Sev2", "p2", "HIGH", "error", "severity_2", "High (P2)", "Level 2", "2.0"]],
  ["sev3", ["warning", "P3", "purple", "", undefined, "non-critical", "p99", "10"]],
  ["sev4", ["P5", "low", "Info"]],
])("reads every spelling of %s", (severity, spellings) => {
  expect(spellings.map((spelling) => readSeverity(spelling))).toEqual(spellings.map(() => severity));
});
