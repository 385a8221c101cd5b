// Which of a fix's changes belong to its tests. Those can make a test pass without mending anything.
import { parse } from "node:path/posix";
import { isTestFile } from "../incident/fix/files.ts";
import type { TestDrift } from "../incident/fix/gate.ts";
import type { Candidate, Clone, FileChange, Version } from "../incident/fix/workshop.ts";
import { runnerPart } from "./runners.ts";

type Reader = Pick<Clone, "changes" | "read">;

const LOADS = /\b(?:import|from|require|require_relative|use|include|source|load)\b/;

const textOf = async (clone: Reader, version: Version, file: string): Promise<string> =>
  (await clone.read(version, file).catch(() => "")) ?? "";

async function changesWhatRuns(clone: Reader, candidate: Candidate, file: string): Promise<boolean> {
  const part = runnerPart(file, candidate);
  if (!part) return false;
  return part(await textOf(clone, candidate.base, file)) !== part(await textOf(clone, candidate.head, file));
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
    else if (await changesWhatRuns(clone, candidate, file)) tests.push(change);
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
