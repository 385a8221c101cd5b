// Files that say what a test command does. A change to one can make the command pass without mending anything.
import { parse } from "node:path/posix";
import type { TestCommands } from "../incident/fix/gate.ts";

/** The part of a file's text that bears on the tests. */
type Excerpt = (text: string) => string;

const NAMED_LIKE_A_CHECK = /(?:^|[._-])(?:checks?|repro\w*|verify|smoke|regression)(?:[._-]|$)/;
const ABOUT_TESTS = /test|check|spec/i;

const wordsOf = (command: string): string[] => command.split(/[\s'"=;&|]+/).filter(Boolean);

/** By its end, since a command may run in a subfolder. */
const names = (word: string, file: string): boolean => `/${file}`.endsWith(`/${word.replace(/^(?:\.{1,2}\/)+/, "")}`);

const whole: Excerpt = (text) => text;

function scripts(manifest: string): string {
  try {
    return JSON.stringify(JSON.parse(manifest).scripts);
  } catch {
    return manifest;
  }
}

/** The sections whose names are about tests, or are words of the commands. The rest may hold the fix itself. */
const sections =
  (start: RegExp) =>
  (text: string, words: readonly string[]): string =>
    text
      .split(start)
      .filter((section) => {
        const [heading = ""] = section.split(/[=\n]|:(?!\w)/, 1);
        return ABOUT_TESTS.test(heading) || heading.split(/\s+/).some((name) => words.includes(name));
      })
      .map((section) => section.trim())
      .join("\n");

const RUNNERS = [
  { file: /^package\.json$/, program: /\b(?:npm|yarn|pnpm|bun)\b/, excerpt: scripts },
  { file: /^(?:(?:GNU)?makefile|.*\.mk)$/i, program: /\bg?make\b/, excerpt: sections(/^(?=\S)/m) },
  { file: /^\.?justfile$/i, program: /\bjust\b/, excerpt: sections(/^(?=\S)/m) },
  { file: /^(?:pyproject\.toml|setup\.cfg|tox\.ini)$/, program: /\b(?:pytest|tox)\b/, excerpt: sections(/^(?=\[)/m) },
];

/** Undefined for a file that no command takes its steps from. */
export function runnerPart(file: string, commands: TestCommands): Excerpt | undefined {
  const { reproduction, pinned, linked = [], suite = "" } = commands;
  const kept = [...pinned, ...linked, suite];
  const name = parse(file).base;
  const runner = RUNNERS.find((one) => one.file.test(name));
  if (runner) {
    const using = [reproduction, ...kept].filter((command) => runner.program.test(command));
    return using.length > 0 ? (text) => runner.excerpt(text, using.flatMap(wordsOf)) : undefined;
  }
  // A reproduction may run the program itself, so there the name decides.
  const isScript = wordsOf(reproduction).some((word) => names(word, file))
    ? NAMED_LIKE_A_CHECK.test(name)
    : kept.some((command) => wordsOf(command).length <= 3 && names(wordsOf(command).at(-1) ?? "", file));
  return isScript ? whole : undefined;
}
