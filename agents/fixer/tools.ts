import { z } from "zod";
import { lintCommand, testCommand } from "../../src/incident/fix/commands.ts";
import { isTestFile, isWithin } from "../../src/incident/fix/files.ts";
import { Edit, Tests } from "../../src/incident/fix/findings.ts";
import { describeOutcome, type TestResult } from "../../src/incident/fix/proof.ts";
import { type Fix, findFix } from "../../src/incident/fix/state.ts";
import type { Redact, Tool } from "../../src/incident/ports.ts";
import { pluralize, truncate } from "../../src/lib/text.ts";
import type { Session } from "./deps.ts";
import { redactedLines } from "./redacted.ts";

const SHOWN_CAP = 16_000;
const LINES_SHOWN = 400;
const MATCHES_SHOWN = 100;

const defineTool = <Input>(tool: Tool<Input>): Tool => tool;

/** A failure is at the end of a test's output. It is redacted first, since half a secret would not be recognised. */
export const endOf = (output: string, redact: Redact, limit: number): string => redact(output).slice(-limit);

function readingTools({ baseId }: Fix, { draft: { clone, current }, redact, lessons }: Session): Tool[] {
  const shown = (text: string): string => truncate(redact(text), SHOWN_CAP) || "(nothing)";
  return [
    defineTool({
      name: "list_files",
      description: "The repository's files, or those in one folder.",
      input: z.object({ folder: z.string().optional() }),
      async run({ folder = "" }) {
        const prefix = folder.replace(/^\.(?:\/|$)/, "");
        return shown((await clone.files(current())).filter((file) => !prefix || isWithin(file, [prefix])).join("\n"));
      },
    }),
    defineTool({
      name: "read_file",
      description: `Up to ${LINES_SHOWN} numbered lines of a file, and what earlier fixes learned about it.`,
      input: z.object({
        file: z.string(),
        fromLine: z.int().positive().default(1),
        commit: z.string().optional().describe("Reads the file as it was in this commit."),
      }),
      async run({ file, fromLine, commit }) {
        if (commit && !(await clone.hasCommit(commit))) throw new Error(`There is no commit ${commit}.`);
        const lines = (await redactedLines(clone, commit || current(), file, redact)).map(
          (line, index) => `${index + 1}\t${line}`,
        );
        const remembered = lessons.filter((lesson) => lesson.includes(file)).map((lesson) => `Remembered: ${lesson}`);
        const page = lines.slice(fromLine - 1, fromLine - 1 + LINES_SHOWN);
        return shown([...remembered.slice(0, 5), `${file}, ${lines.length} lines`, ...page].join("\n"));
      },
    }),
    defineTool({
      name: "search_code",
      description: `The first ${MATCHES_SHOWN} lines that match a POSIX extended regular expression.`,
      input: z.object({ pattern: z.string().min(1) }),
      async run({ pattern }) {
        const matches = await clone.search(current(), pattern);
        const files = new Map<string, string[]>();
        const rows = [pluralize(matches.length, "match", "matches")];
        for (const { file, line } of matches.slice(0, MATCHES_SHOWN)) {
          const lines = files.get(file) ?? (await redactedLines(clone, current(), file, redact).catch(() => []));
          files.set(file, lines);
          rows.push(`${file}:${line}: ${truncate(lines[line - 1] ?? "", 300)}`);
        }
        return shown(rows.join("\n"));
      },
    }),
    defineTool({
      name: "read_history",
      description: "The latest commits, or those that touched one file.",
      input: z.object({ file: z.string().optional() }),
      run: async ({ file }) => shown(await clone.history(baseId, file)),
    }),
  ];
}

function workingTools(fix: Fix, { draft, redact }: Session): Tool[] {
  const told = (result: TestResult): string => `${describeOutcome(result)}\n${endOf(result.output, redact, 8000)}`;
  return [
    defineTool({
      name: "edit_file",
      description:
        "Writes a file, replaces one piece of it, or deletes it. The line numbers that read_file shows are not part of the text.",
      input: Edit,
      async run(edit) {
        await draft.edit(fix, edit);
        const isLate = fix.pins && isTestFile(edit.file, fix.testPaths);
        const done = isLate ? "Done. The pins are accepted, so this edit will be left out of the patch." : "Done.";
        if (!fix.lint || edit.text === null) return done;
        const linted = await draft.clone.run(draft.current(), lintCommand(fix.lint, edit.file, fix.folder));
        return `${done} The linter ${told(linted)}`;
      },
    }),
    defineTool({
      name: "run_tests",
      description: "Runs some tests on the code as it now is.",
      input: Tests,
      run: async (tests) => `The tests ${told(await draft.clone.run(draft.current(), testCommand(fix, tests)))}`,
    }),
  ];
}

/** The model may call several at once. They run in the order given, and only while the fix is still in this phase. */
export function toolsFor(fix: Fix, session: Session): Tool[] {
  const tools = [...readingTools(fix, session), ...(fix.phase === "brief" ? [] : workingTools(fix, session))];
  let last: Promise<unknown> = Promise.resolve();
  return tools.map((tool) => ({
    ...tool,
    run(input, signal) {
      const turn = last.then(async () => {
        const now = findFix((await session.incidents.load(session.incidentId)).fixes, fix.id);
        if (now?.phase !== fix.phase) throw new Error("This fix has been stopped.");
        return tool.run(input, signal);
      });
      last = turn.catch(() => {});
      return turn;
    },
  }));
}
