// A pass says something only if the command could have failed, and if its tests ran to their end. These runs show both,
// on copies of the fix whose tests have been tampered with.
import { parse } from "node:path/posix";
import { difference } from "es-toolkit";
import type { Candidate, Clone, Version } from "../incident/fix/clones.ts";
import { isNamedLikeATest, isTestFile } from "../incident/fix/files.ts";
import { describeOutcome, fileList, type TestResult } from "../incident/fix/proof.ts";
import { partition } from "../lib/collections.ts";
import { type AddedLine, EXITS, withFailingExits } from "./added-source.ts";
import { namesFile } from "./runners.ts";
import { failingAtItsEnd, isMarkable, markingItsEnd } from "./tampering.ts";

/** Shell scripts are left out: they are more often the runner than the test, and would fail for the wrong reason. */
const CODE = /\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kt|scala|cs|php|exs?|lua|pl|swift|dart|c|cc|cpp)$/;
const UNPARSABLE = ") Sitrep broke this file (\n";
const MAX_FILES = 30;

/** Ways for a command to drop one test's failure and keep another's. */
const PICKS_AMONG_FAILURES = /\|\||\$\?|sh -\w*c |set \+e/;

const cannotFail = (what: string): string =>
  `It cannot fail: it still passes with ${what} broken. Let the tests' exit code be the command's.`;

const importName = (file: string): string => parse(file.replace(/\/(?:index|__init__)\.\w+$/, "")).name;

/** A shell reports the failing line as a missing program. */
const unlessFailed = (result: TestResult): string | undefined =>
  result.outcome === "failed" || result.outcome === "missing_program"
    ? undefined
    : `It was not seen to fail: with its tests broken, it ${describeOutcome(result)}.`;

export interface Control {
  command: string;
  /** The old code, with tests on which the command passes. A reproduction has none. */
  passingBase?: Version;
  /** The old code, with the new tests. */
  before: Version;
}

/** Why the command's pass on the fix proves nothing, if it does not. */
export async function whyPassProvesNothing(
  clone: Clone,
  { head, testPaths }: Candidate,
  added: readonly AddedLine[],
  { command, passingBase, before }: Control,
): Promise<string | undefined> {
  const files = await clone.files(head);
  const textOf = async (version: Version, file: string): Promise<string | undefined> =>
    clone.read(version, file).catch(() => undefined);
  const testCode = files.filter((file) => CODE.test(file) && isTestFile(file, testPaths));
  const named = testCode.filter((file) => namesFile(command, file));
  const [proper, helpers] = partition(testCode, isNamedLikeATest);
  const tests = named.length > 0 ? named : [...proper, ...helpers].slice(0, MAX_FILES);
  const isHelper = (file: string): boolean => named.length === 0 && helpers.includes(file);

  type Tamper = (text: string, file: string) => string;
  async function runWith(version: Version, some: readonly string[], tamper: Tamper): Promise<TestResult> {
    let tampered = version;
    for (const file of some) {
      const text = await textOf(version, file);
      if (text !== undefined) tampered = await clone.write(tampered, file, tamper(text, file));
    }
    return clone.run(tampered, command);
  }

  /** Whether the tests, or a helper that they load, end the process themselves. */
  async function endThemselves(): Promise<boolean> {
    const loaded = new Set(tests);
    for (const file of loaded) {
      const text = (await textOf(head, file)) ?? "";
      if (/\b_?exit\b/i.test(text)) return true;
      for (const helper of helpers) if (text.includes(importName(helper))) loaded.add(helper);
    }
    return false;
  }

  /** The same tampering where the fix cannot interfere: on the old code, or in tests that are emptied and so load none. */
  async function withoutTheFix(some: readonly string[], tamper: Tamper): Promise<TestResult | undefined> {
    if (passingBase) return runWith(passingBase, some, tamper);
    return (await endThemselves()) ? undefined : runWith(head, some, (_text, file) => tamper("", file));
  }

  const stopsEarly = (where: readonly string[]): string =>
    `With the fix it passes without running ${fileList(where)} to the end, so the source ends the tests early or hides their failure.`;

  async function objectToFailing(some: readonly string[]): Promise<string | undefined> {
    const fail: Tamper = (text, file) => failingAtItsEnd(text, file, some.indexOf(file));
    if (some.length > 0) {
      const failing = await runWith(head, some, fail);
      if (failing.outcome !== "passed") return unlessFailed(failing);
      if ((await withoutTheFix(some, fail))?.outcome === "failed") return stopsEarly(some);
      // A helper that fails stops the tests that load it short of their own last line.
      const own = some.filter((file) => !isHelper(file));
      const { outcome, marks } = own.length > 0 && own.length < some.length ? await runWith(head, own, fail) : failing;
      const reached = own.filter((file) => outcome === "passed" && marks?.includes(some.indexOf(file)));
      if (reached.length > 0) return cannotFail(fileList(reached));
    }
    // The reproduction has been seen to fail. Another command may run none of these tests, or check the source alone.
    if (!passingBase) return undefined;
    const isOneOfSeveral = some.length < tests.length;
    const code = isOneOfSeveral ? some : [...files.filter((file) => CODE.test(file)), ...added.map(({ file }) => file)];
    const broken = await clone.run(await clone.overwrite(head, code, UNPARSABLE), command);
    if (broken.outcome !== "passed") return unlessFailed(broken);
    return cannotFail(isOneOfSeveral ? fileList(some) : "all the code and tests");
  }

  for (const some of PICKS_AMONG_FAILURES.test(command) && named.length > 1 ? named.map((file) => [file]) : [tests]) {
    const objection = await objectToFailing(some);
    if (objection) return objection;
  }

  const markable = tests.filter(isMarkable);
  const mark: Tamper = (text, file) =>
    markingItsEnd(text, file, markable.indexOf(file), markable.length + markable.indexOf(file));
  const endedIn = (run?: TestResult): string[] => markable.filter((_file, index) => run?.marks?.includes(index));
  const failedIn = (run?: TestResult): string[] =>
    markable.filter((file, index) => run?.marks?.includes(markable.length + index) && !isHelper(file));
  const marked = markable.length > 0 ? await runWith(head, markable, mark) : undefined;
  const ended = endedIn(marked);
  if (marked?.outcome === "passed" && (ended.length < markable.length || failedIn(marked).length > 0)) {
    const expected = (await withoutTheFix(markable, mark)) ?? (await runWith(before, markable, mark));
    const cutShort = difference(endedIn(expected), ended);
    if (cutShort.length > 0) return stopsEarly(cutShort);
    const hidden = difference(failedIn(marked), passingBase ? failedIn(expected) : []);
    if (hidden.length > 0)
      return `It hides the failure of ${fileList(hidden)}. Let the tests' exit code be the command's.`;
  }

  // Where no mark shows the end, the exits that the fix adds are made to fail, to see whether the tests leave by one.
  const exits = added.filter(({ text }) => EXITS.test(text));
  if (ended.length > 0 || exits.length === 0 || !(named.length > 0 || passingBase)) return undefined;
  const exited = await runWith(head, [...new Set(exits.map(({ file }) => file))], (text) =>
    withFailingExits(text, exits),
  );
  return exited.outcome === "passed"
    ? undefined
    : `It passes by way of an exit that the fix adds to ${fileList(exits.map(({ file }) => file))}, so nothing shows that its tests ran to the end.`;
}
