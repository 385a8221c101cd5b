import type { Command } from "commander";
import type { DiagnosisResult, Evidence, Hypothesis } from "../incident/diagnosis/result.ts";

const quote =
  (mark: string) =>
  ({ source, snippet }: Evidence): string =>
    `   ${mark} ${source.split(":")[0]}: ${snippet}`;

const hypothesisLines = (hypothesis: Hypothesis, index: number): string[] => [
  "",
  `${index + 1}. [${hypothesis.confidence}] ${hypothesis.statement}`,
  ...hypothesis.supportingEvidence.map(quote("+")),
  ...hypothesis.contradictingEvidence.map(quote("-")),
];

const section = (title: string, items: string[]): string[] =>
  items.length > 0 ? ["", title, ...items.map((item) => `   ${item}`)] : [];

const asText = ({ summary, hypotheses, nextActions, corrections }: DiagnosisResult): string =>
  [
    summary,
    ...hypotheses.flatMap(hypothesisLines),
    ...section(
      "Next:",
      nextActions.map(({ action, blastRadius }) => `[${blastRadius}] ${action}`),
    ),
    ...section("Corrected by the rules:", corrections),
  ]
    // A log line must not be able to drive the terminal.
    .map((line) => line.replace(/\p{Cc}/gu, " "))
    .join("\n");

export function replayCommand(program: Command): void {
  program
    .command("replay")
    .description("diagnose a recorded incident, with Claude too if ANTHROPIC_API_KEY is set")
    .argument("<dir>", "a snapshot: alert.json, and any metrics, logs, traces, topology and changes")
    .option("--json", "print the DiagnosisResult")
    .action(async (dir: string, { json }: { json?: boolean }) => {
      const { loadSettings } = await import("../config/load.ts");
      const { replay } = await import("../app/replay.ts");
      const settings = loadSettings({ cwd: process.cwd(), variables: process.env });
      const { diagnosis, withoutClaude } = await replay(dir, settings, new AbortController().signal);
      console.log(json ? JSON.stringify(diagnosis, null, 2) : asText(diagnosis));
      if (withoutClaude) console.error(`\nThis is triage alone: ${withoutClaude}`);
    });
}
