// Tells a command that could not start its tests from one whose tests pass or fail.
import { basename } from "node:path/posix";
import { isTestFile } from "../incident/fix/files.ts";
import { shellWords } from "./runners.ts";

/** A launcher that lacks its program exits with 1, as a failing test does. */
const LAUNCHER_ERRORS = [
  /unittest\/loader\.py", .+\n.+__import__.+\n(?:[ ^~]+\n)?ModuleNotFoundError/,
  /^\S*python[\d.]*: No module named \S+$/m,
  /^\S*python[\d.]*: can't open file /m,
  /^Error: Cannot find module '.+'\n(?:.*\n){1,20}\s+requireStack: \[\]/m,
  /^npm (?:error|ERR!) (?:Missing script|could not determine executable|code E(?:NOENT|NOTCACHED|AI_AGAIN))/m,
  /^make(?:\[\d+\])?: \*\*\* .*Error 12[67]$/m,
];

/** From pytest and `node --test`, in words that a passing test might use too. */
const NO_SUCH_TEST = /^(?:ERROR: file or directory not found: |Could not find '.+'$)/m;

/** Captures who complains, and of what. */
const SHELL_ERROR =
  /^(\S+): (?:line )?\d+: (?:cannot open )?(.+): (?:(?:command )?not found|No such file(?: or directory)?)$/gm;

/** A test may print such an error too, so it counts only from the command's own shell, script or task runner. */
function isCommandsOwn(speaker: string, program: string, command: string): boolean {
  const words = shellWords(command);
  if (!/^(?:ba|da)?sh$/.test(basename(speaker))) {
    return (
      words.some((word) => basename(word) === basename(speaker)) ||
      (/\.(?:ba)?sh$/.test(speaker) && isTestFile(speaker))
    );
  }
  const runner = speaker.includes("/") ? /\bg?make\b/ : /\$|\b(?:npm|yarn|pnpm|just)\b/;
  return words.includes(program) || runner.test(command);
}

export function lacksProgram(command: string, exitCode: number, output: string): boolean {
  if (exitCode === 126 || exitCode === 127) return true;
  const complaints = [...output.matchAll(SHELL_ERROR)];
  const launcherFailed =
    LAUNCHER_ERRORS.some((pattern) => pattern.test(output)) ||
    (NO_SUCH_TEST.test(output) && (exitCode !== 0 || /pytest|--test\b/.test(command)));
  if (exitCode !== 0) return launcherFailed || complaints.some(([, speaker]) => speaker === "sh");
  // A pipe, a list or a script goes on after a program that is missing, and ends with 0.
  return (
    (launcherFailed && /[|;\n]|\.sh\b/.test(command)) ||
    complaints.some(([, speaker = "", program = ""]) => isCommandsOwn(speaker, program, command))
  );
}
