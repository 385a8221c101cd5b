// Which of a fix's changes belong to its tests. Those can make a test pass without mending anything.
import { parse } from "node:path/posix";
import { isTestFile } from "../incident/fix/files.ts";
import type { TestDrift } from "../incident/fix/gate.ts";
import type { Candidate, Clone, FileChange, Version } from "../incident/fix/workshop.ts";

type Reader = Pick<Clone, "changes" | "read">;

const PACKAGE_MANAGER = /\b(?:npm|yarn|pnpm|bun)\b/;
const NAMED_LIKE_A_CHECK = /(?:^|[._-])(?:checks?|repro\w*|verify|smoke|regression)(?:[._-]|$)/;
const LOADS = /\b(?:import|from|require|require_relative|use|include|source|load)\b/;

const wordsOf = (command: string): string[] => command.split(/[\s'"=;&|]+/).filter(Boolean);

/** By its end, since a command may run in a subfolder. */
const names = (word: string, file: string): boolean => `/${file}`.endsWith(`/${word.replace(/^(?:\.{1,2}\/)+/, "")}`);

const textOf = async (clone: Reader, version: Version, file: string): Promise<string> =>
  (await clone.read(version, file).catch(() => "")) ?? "";

function scriptsIn(manifest: string): string {
  try {
    return JSON.stringify(JSON.parse(manifest).scripts);
  } catch {
    return manifest;
  }
}

/** Whether the file says what the commands do, as `check.sh` and the scripts in `package.json` may. */
async function isRunner(clone: Reader, candidate: Candidate, file: string): Promise<boolean> {
  const { base, head, reproduction, pinned, linked = [], suite = "" } = candidate;
  const kept = [...pinned, ...linked, suite];
  const name = parse(file).base;
  if (name === "package.json") {
    if (![reproduction, ...kept].some((command) => PACKAGE_MANAGER.test(command))) return false;
    return scriptsIn(await textOf(clone, base, file)) !== scriptsIn(await textOf(clone, head, file));
  }
  // A reproduction may run the program itself, so there the name decides.
  if (wordsOf(reproduction).some((word) => names(word, file))) return NAMED_LIKE_A_CHECK.test(name);
  return kept.some((command) => wordsOf(command).length <= 3 && names(wordsOf(command).at(-1) ?? "", file));
}

/** Whether the reproduction reaches for the file itself, and so fails on the base just because it is absent. */
function isLoaded(file: string, command: string, testLines: readonly string[]): boolean {
  const { base, name, dir } = parse(file);
  const module = name === "index" || name === "__init__" ? parse(dir).base : name;
  const imports = (line: string): boolean => LOADS.test(line) && line.split(/[^\w-]+/).includes(module);
  const mentions = (line: string): boolean => line.split(/[^\w.-]+/).includes(base);
  return [command, ...testLines].some((line) => mentions(line) || imports(line));
}

function keepsEveryLine(old: string, now: string): boolean {
  const lines = old.trimEnd().split("\n");
  let found = 0;
  for (const line of now.split("\n")) if (line === lines[found]) found++;
  return found === lines.length;
}

export async function driftOf(clone: Reader, candidate: Candidate): Promise<TestDrift> {
  const { base, head, testFiles, testPaths, reproduction, reproductionFiles = testFiles } = candidate;
  const tests: FileChange[] = [];
  const newSource: string[] = [];
  for (const change of await clone.changes(base, head)) {
    const { file, kind } = change;
    if (testFiles.includes(file) || isTestFile(file, testPaths)) tests.push(change);
    else if (kind === "added") newSource.push(file);
    else if (await isRunner(clone, candidate, file)) tests.push(change);
  }

  const testLines: string[] = [];
  for (const file of reproductionFiles) testLines.push(...(await textOf(clone, head, file)).split("\n"));
  // All or none, since one new file may load another.
  const loaded = newSource.some((file) => isLoaded(file, reproduction, testLines)) ? newSource : [];

  const altered = tests.filter(({ kind }) => kind !== "added").map(({ file }) => file);
  const rewritten: string[] = [];
  for (const file of altered) {
    if (!keepsEveryLine(await textOf(clone, base, file), await textOf(clone, head, file))) rewritten.push(file);
  }
  const unnamed = tests.map(({ file }) => file).filter((file) => !testFiles.includes(file));
  return { unnamed: [...unnamed, ...loaded], altered, rewritten };
}
