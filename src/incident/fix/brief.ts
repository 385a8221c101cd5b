// BUG.md, and the rule that keeps it to what a source says.

import { oneLine, truncate } from "../../lib/text.ts";
import { nameOf } from "../basics.ts";
import { isNamedLikeATest, isTestFile } from "./files.ts";
import type { Brief, Question, Quote, Reference } from "./findings.ts";
import { type Fix, TRY_AGAIN } from "./state.ts";

export const bugReportPath = ({ id }: { id: string }): string => `fix/${id}/BUG.md`;

export const WORK_ITEM = "work item";

export interface Grounds {
  /** The text of each source, by name. */
  sources: ReadonlyMap<string, string>;
  /** Stands in for a symptom that no source has. */
  reported: Quote;
  files: readonly string[];
  testPaths: readonly string[];
}

/** Shorter than this, a quote is found in almost any text. */
const SHORTEST_QUOTE = 8;

/** Drops whatever its source does not say. An expected behaviour that is dropped becomes a guess to confirm. */
export function groundBrief(claimed: Brief, grounds: Grounds): { brief: Brief; ask?: Question } {
  const { sources, reported, files, testPaths } = grounds;
  const isQuoted = ({ source, quote }: Quote): boolean =>
    oneLine(quote).length >= SHORTEST_QUOTE && oneLine(sources.get(source) ?? "").includes(oneLine(quote));
  const workItem = [...sources].flatMap(([name, text]) => (name.startsWith(WORK_ITEM) ? [text] : [])).join("\n");
  // A path counts when it stands alone or ends a link, and not when it is the tail of another path.
  const words = workItem.split(/\\n|[\s"'`,;()<>[\]#]+|::/).map((word) => word.replace(/^\.\/|[.:]\d*$/g, ""));
  const isNamed = (file: string): boolean =>
    words.some((word) => word === file || (word.includes("://") && word.endsWith(`/${file}`)));
  const isRunnable = (file: string): boolean => files.includes(file) && isTestFile(file, testPaths);
  const linked = claimed.linkedTests.filter(isNamed);
  const expected = claimed.expected && isQuoted(claimed.expected) ? claimed.expected : undefined;

  const brief: Brief = {
    ...claimed,
    symptom: isQuoted(claimed.symptom) ? claimed.symptom : reported,
    expected,
    acceptanceCriteria: claimed.acceptanceCriteria.filter(isQuoted),
    // A test that the work item names is linked whether or not the model noticed.
    linkedTests: files
      .filter((file) => (isNamedLikeATest(file) ? isNamed(file) : linked.includes(file) && isRunnable(file)))
      .slice(0, 20),
    missing: [
      ...linked.filter((file) => !isRunnable(file)).map((file) => `The linked test ${file} is not in the repository.`),
      ...claimed.missing,
    ].slice(0, 10),
  };
  const question = "No source says what should happen instead. What is the expected behaviour?";
  return { brief, ask: expected ? undefined : { question, guess: claimed.expected?.behaviour ?? claimed.guess } };
}

export const describeReference = ({ file, line, note }: Reference): string => `${file}:${line} – ${note}`;

const list = (items: readonly string[]): string => items.map((item) => `- ${oneLine(item)}`).join("\n");

const quoted = ({ source, quote }: Quote): string => `${quote.replace(/^/gm, "> ")}\n\nSource: ${oneLine(source)}`;

const indented = (text: string): string => text.replace(/^/gm, "    ");

export function bugReport(fix: Fix, brief: Brief): string {
  const { symptom, expected, boundary } = brief;
  const { rootCause, reproduction, pins } = fix;
  const answers = fix.answers.filter(({ text }) => text !== TRY_AGAIN);
  const unsourced = answers.length > 0 ? "No document states it. See the answers below." : "No source states it.";
  const sections: Record<string, string | undefined> = {
    Symptom: quoted(symptom),
    "Expected behaviour": expected ? `${quoted(expected)}\n\nRead as: ${expected.behaviour}` : unsourced,
    "Acceptance criteria": list(brief.acceptanceCriteria.map(({ quote, source }) => `${quote} (${source})`)),
    "Linked tests": list(brief.linkedTests),
    "Missing information": list(brief.missing) || "None noted.",
    "Answers from people": list(answers.map(({ question, text, by }) => `${question} → ${text} (${nameOf(by)})`)),
    "Regression boundary": boundary ? [boundary.commitId, boundary.note].filter(Boolean).join(": ") : "Not known.",
    Hypotheses: list(brief.hypotheses) || "None.",
    "Root cause": rootCause && `${rootCause.cause}\n\n${list(rootCause.chain.map(describeReference))}`,
    "Callers affected": rootCause && (list(rootCause.callers.map(describeReference)) || "None found."),
    Reproduction: reproduction && `${list(reproduction.files)}\n\nRun with:\n\n${indented(reproduction.command)}`,
    "Test commands": pins && indented([pins.command, fix.suite].filter(Boolean).join("\n")),
  };
  const body = Object.entries(sections).flatMap(([heading, text]) => (text ? [`## ${heading}\n\n${text}`] : []));
  const title = `# Bug: ${truncate(oneLine(symptom.quote), 100)}`;
  return `${[title, `In ${fix.service}, at ${fix.ref} (${fix.baseId}).`, ...body].join("\n\n")}\n`;
}
