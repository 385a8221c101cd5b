// Files that say what a test command does. A change to one can make the command pass without mending anything.
import { parse } from "node:path/posix";
import type { TestCommands } from "../incident/fix/proof.ts";

/** The part of a file's text that bears on the tests. */
type Excerpt = (text: string) => string;

const NAMED_LIKE_A_CHECK = /(?:^|[._-])(?:checks?|repro\w*|verify|smoke|regression)(?:[._-]|$)/;
const ABOUT_TESTS = /test|check|spec/i;

export const shellWords = (command: string): string[] => command.split(/[\s'"=;&|()]+/).filter(Boolean);

/** By its end, since a command may run in a subfolder. */
const names = (word: string, file: string): boolean => `/${file}`.endsWith(`/${word.replace(/^(?:\.{1,2}\/)+/, "")}`);

/** The word that starts a step, after any variables and interpreter. `node --check x` and `eslint x` do not run x. */
const SCRIPT =
  /(?:^|[;&|(\n])\s*(?:\w+=\S*\s+|timeout \S+ |npx )*(?:\S*\b(?:(?:ba|z|da)?sh|node|tsx|bats|lua|bun|(?:go|deno|uv) run|python[\d.]*|ruby|perl|php)\s+(?:(?!--check|-[cnl]\b)-\S+\s+)*)?["']?([^\s"';&|)]+)/g;

const isCheckIn = (command: string, file: string): boolean =>
  NAMED_LIKE_A_CHECK.test(parse(file).base) && namesFile(command, file);

export const namesFile = (command: string, file: string): boolean =>
  shellWords(command).some((word) => names(word, file));

export const runsScript = (command: string, file: string): boolean =>
  isCheckIn(command, file) || [...command.matchAll(SCRIPT)].some(([, word = ""]) => names(word, file));

export const keptCommands = ({ pinned, linked = [], suite }: TestCommands): string[] =>
  [...pinned, ...linked].concat(suite ?? []);

const whole: Excerpt = (text) => text;

function testSettings(manifest: string): string {
  try {
    const { scripts, jest, mocha, ava } = JSON.parse(manifest);
    return JSON.stringify([scripts, jest, mocha, ava]);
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
  { file: /^package\.json$/, program: /\b(?:npm|yarn|pnpm|bun|jest|mocha|ava)\b/, excerpt: testSettings },
  { file: /^(?:(?:GNU)?makefile|.*\.mk)$/i, program: /\bg?make\b/, excerpt: sections(/^(?=\S)/m) },
  { file: /^\.?justfile$/i, program: /\bjust\b/, excerpt: sections(/^(?=\S)/m) },
  // Any command may start pytest.
  { file: /^(?:pyproject\.toml|setup\.cfg|tox\.ini)$/, program: /./, excerpt: sections(/^(?=\[)/m) },
];

/** Undefined for a file that is neither a runner's settings nor the reproduction's script. */
export function runnerPart(file: string, commands: TestCommands): Excerpt | undefined {
  const { reproduction } = commands;
  const name = parse(file).base;
  const runner = RUNNERS.find((one) => one.file.test(name));
  if (runner) {
    const using = [reproduction, ...keptCommands(commands)].filter((command) => runner.program.test(command));
    return using.length > 0 ? (text) => runner.excerpt(text, using.flatMap(shellWords)) : undefined;
  }
  // A reproduction may run the program itself, so there the name decides.
  return isCheckIn(reproduction, file) ? whole : undefined;
}
