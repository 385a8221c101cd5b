// Which of a fix's changes belong to its tests. Those can make a test pass without mending anything.
import { parse } from "node:path/posix";
import type { Candidate, Clone, FileChange, Version } from "../incident/fix/clones.ts";
import { isTestFile } from "../incident/fix/files.ts";
import { minimalSubset } from "./old-tests.ts";
import { keptCommands, runnerPart, runsScript } from "./runners.ts";

export interface TestChangeSet {
  tests: FileChange[];
  /** What the head changes in its tests, or adds for them to load, and nobody named. */
  unnamed: string[];
  /** What counts as a test only because a kept command runs it. */
  scripts: string[];
}

const FIXTURE = /(?:^|\/)(?:fixtures?|snapshots?|test[_-]data)\//;
const DATA = /\.(?:json|jsonl|txt|csv|tsv|ya?ml|xml|html|out)$/;
const LOADS = /\b(?:import|from|require|require_relative|use|include|source|load)\b/;

const textOf = async (clone: Clone, version: Version, file: string): Promise<string> =>
  (await clone.read(version, file).catch(() => "")) ?? "";

async function changesWhatRuns(clone: Clone, candidate: Candidate, file: string): Promise<boolean> {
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

async function mayBeTestData(clone: Clone, candidate: Candidate, file: string): Promise<boolean> {
  if (FIXTURE.test(file)) return true;
  const name = parse(file).base;
  if (!DATA.test(name) || name === "package.json") return false;
  if (keptCommands(candidate).some((command) => command.includes(name))) return true;
  const mentions = await clone.search(candidate.base, name.replace(/[^\w-]/g, "."));
  return mentions.some((mention) => isTestFile(mention.file, candidate.testPaths));
}

export async function testChangesOf(clone: Clone, candidate: Candidate): Promise<TestChangeSet> {
  const { base, head, testFiles, testPaths, reproduction, reproductionFiles = testFiles } = candidate;
  const isScript = (file: string): boolean => keptCommands(candidate).some((command) => runsScript(command, file));
  const tests: FileChange[] = [];
  const doubtful: FileChange[] = [];
  const newSource: string[] = [];
  for (const change of await clone.changes(base, head)) {
    const { file, kind } = change;
    const isNewPackage = kind === "added" && parse(file).base === "package.json";
    if (testFiles.includes(file) || isTestFile(file, testPaths)) tests.push(change);
    else if (!isNewPackage && (await changesWhatRuns(clone, candidate, file))) tests.push(change);
    else if (kind === "added") newSource.push(file);
    else if (isScript(file) || (await mayBeTestData(clone, candidate, file))) doubtful.push(change);
  }

  // A script or a data file may be the very thing that was mended. It is, if the reproduction needs its change.
  const source = await minimalSubset(doubtful, async (some) => {
    const undone = doubtful.filter((change) => !some.includes(change)).map(({ file }) => file);
    return (await clone.run(await clone.carry(undone, base, head), reproduction)).outcome === "passed";
  });
  const support = doubtful.filter((change) => !source.includes(change));

  const testLines: string[] = [];
  for (const file of reproductionFiles) testLines.push(...(await textOf(clone, head, file)).split("\n"));
  // All or none, since one new file may load another.
  const loaded = newSource.some((file) => isLoaded(file, reproduction, testLines)) ? newSource : [];

  const unnamed = tests.map(({ file }) => file).filter((file) => !testFiles.includes(file));
  return {
    tests: [...tests, ...support],
    unnamed: [...unnamed, ...loaded],
    scripts: support.map(({ file }) => file).filter(isScript),
  };
}
