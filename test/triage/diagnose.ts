import { expect } from "vitest";
import { enforceEvidence } from "../../src/incident/diagnosis/rules.ts";
import { analyse } from "../../src/triage/analyse.ts";

export function diagnose(snapshot) {
  const { findings, results } = analyse(snapshot, "t");
  const diagnosis = enforceEvidence(findings, results, { snapshot });
  expect(diagnosis.corrections).toEqual([]);
  expect(diagnosis.hypotheses.map(({ service }) => service)).toEqual(findings.hypotheses.map(({ service }) => service));
  return { ...diagnosis, leading: diagnosis.hypotheses[0], results };
}

export const confident = expect.stringMatching(/medium|high/);
export const evidenceAgainst = ({ contradictingEvidence }) =>
  contradictingEvidence.map(({ snippet }) => snippet).join("\n");
