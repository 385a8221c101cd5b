import type { Replayed } from "../app/replay.ts";
import type { DiagnosisResult, Evidence, Hypothesis } from "../incident/diagnosis/result.ts";
import { parseSource } from "../incident/diagnosis/sources.ts";

const quote =
  (mark: string) =>
  ({ source, snippet, discounted }: Evidence): string =>
    `   ${mark} ${parseSource(source).signal}: ${snippet}${discounted ? ` (not counted: it ${discounted})` : ""}`;

const hypothesisLines = (hypothesis: Hypothesis, index: number): string[] => [
  "",
  `${index + 1}. [${hypothesis.confidence}] ${hypothesis.statement}`,
  ...hypothesis.supportingEvidence.map(quote("+")),
  ...hypothesis.contradictingEvidence.map(quote("-")),
];

const section = (title: string, items: string[]): string[] =>
  items.length > 0 ? ["", title, ...items.map((item) => `   ${item}`)] : [];

const asText = ({ summary, hypotheses, nextActions, advice = [], corrections }: DiagnosisResult): string =>
  [
    summary,
    ...hypotheses.flatMap(hypothesisLines),
    ...section(
      "Next:",
      nextActions.map(
        ({ action, blastRadius, command }) => `[${blastRadius}] ${action}${command ? ` (${command})` : ""}`,
      ),
    ),
    ...section("Claude's advice, unchecked:", advice),
    ...section("Corrected by the rules:", corrections),
  ]
    // A log line must not be able to drive the terminal.
    .map((line) => line.replace(/\p{Cc}/gu, " "))
    .join("\n");

export function printDiagnosis({ diagnosis, report, withoutClaude }: Replayed, asJson = false): void {
  console.log(asJson ? JSON.stringify({ ...diagnosis, report }, null, 2) : asText(diagnosis));
  if (withoutClaude) console.error(`\nThis is triage alone: ${withoutClaude}`);
}
