import { oneLine, truncate } from "../../lib/text.ts";
import type { FileChange } from "./clones.ts";
import { type FixReport, verdictOf } from "./events.ts";
import { isTestFile } from "./files.ts";
import type { Fix } from "./state.ts";

const CEILING = 90;
const PER_GAP = 10;
const FLOOR = 40;
const UNPROVEN = 20;

const NOT_EXERCISED = "Integration with other services, and concurrency, were not exercised.";

const about = (label: string, files: readonly string[]): string[] =>
  files.length > 0 ? [`${label}: ${[...new Set(files)].join(", ")}.`] : [];

/** The reasons to doubt this fix in particular. Each lowers the confidence. */
function gapsIn(fix: Fix, changes: readonly FileChange[]): string[] {
  const isTest = (file: string): boolean => isTestFile(file, fix.testPaths);
  const affected = [...changes, ...(fix.rootCause?.callers ?? [])].map(({ file }) => file).filter((f) => !isTest(f));
  return [
    ...(fix.suite ? [] : ["The repository's whole test suite was not run."]),
    ...about(
      "No pinned test loads",
      affected.filter((file) => !fix.pins?.covers.includes(file)),
    ),
    ...about(
      "Existing tests were changed",
      changes.filter(({ file, kind }) => kind !== "added" && isTest(file)).map(({ file }) => file),
    ),
    ...(fix.account?.untested.length ? [`Untested paths: ${fix.account.untested.join("; ")}`] : []),
  ];
}

function lateEdits({ edits, testPaths }: Fix): string[] {
  const files = edits.filter(({ file, afterPins }) => afterPins && isTestFile(file, testPaths)).map(({ file }) => file);
  return about("Test edits made after the pins are left out of the proof and the patch", files);
}

/** The confidence is a count of gaps and not a probability. It never reaches 100: tests show only what they try. */
export function reportOn(fix: Fix, changes: readonly FileChange[], caveats: readonly string[] = []): FixReport {
  const proven = fix.ledger.at(-1)?.proven === true;
  const gaps = gapsIn(fix, changes);
  return {
    bug: fix.brief?.symptom.quote ?? "",
    rootCause: fix.rootCause?.cause ?? "",
    files: changes.map(({ file }) => file),
    fix: fix.account?.summary ?? "",
    proven,
    confidence: proven ? Math.max(FLOOR, CEILING - PER_GAP * gaps.length) : UNPROVEN,
    risks: [NOT_EXERCISED, ...caveats, ...gaps, ...lateEdits(fix), ...(fix.plan?.risks ?? [])],
    patchPath: `fix/${fix.id}/fix.patch`,
  };
}

export const subjectOf = ({ plan, report }: Fix): string =>
  truncate(oneLine(`${report?.proven ? "" : "[not proven] "}${plan?.goal ?? ""}`), 72);

export const commitMessage = (fix: Fix): string =>
  `${[subjectOf(fix), fix.report?.rootCause, fix.report?.fix, fix.ledger.at(-1)?.reason].join("\n\n")}\n`;

/** How every lesson about this service's code begins, by which later fixes find them. */
export const lessonTopic = (service: string): string => `Code fix in ${service} (`;

/** A lesson is short, so it names the source files only. */
export function lessonOf({ service, testPaths }: Fix, { bug, rootCause, files, fix, proven }: FixReport): string {
  const source = files.filter((file) => !isTestFile(file, testPaths));
  return oneLine(
    `${lessonTopic(service)}${source.join(", ")}), ${verdictOf({ proven })}. ` +
      `Bug: ${truncate(bug, 120)} · Cause: ${truncate(rootCause, 170)} · Fix: ${truncate(fix, 170)}`,
  );
}
