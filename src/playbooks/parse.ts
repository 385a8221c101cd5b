import { parse as parseYaml } from "yaml";
import { z } from "zod";
import type { Playbook, PlaybookStep } from "../incident/playbook.ts";
import { InputError, messageOf, problemsOf } from "../lib/errors.ts";
import { isStepField, sectionsOf } from "./sections.ts";
import { parseStep } from "./step.ts";

export type Parsed = { ok: true; playbook: Playbook } | { ok: false; problem: string };

const Phrase = z.string().trim().min(1);
/** A list item such as "- error: timeout" or "- `kubectl` access" is a phrase to its author, and syntax to YAML. */
const UNQUOTED_PHRASE = /^( *- +)(?!["'].*["'] *$)([`@*[{%!&"'].*|.*:(?: .*)?)$/gm;

const FrontMatter = z.object({
  name: z.string().trim().min(1),
  classification: z
    .string()
    .toLowerCase()
    .pipe(z.enum(["standard", "emergency"])),
  applicableSymptoms: z.array(Phrase).min(1),
  notFor: z.preprocess((list) => list || [], z.array(Phrase)),
  prerequisites: z.preprocess((list) => list || [], z.array(Phrase)),
});

function parseSteps(body: string): PlaybookStep[] {
  const steps: PlaybookStep[] = [];
  for (const { heading, number, title, lines } of sectionsOf(body)) {
    if (number === undefined && lines.some(isStepField)) {
      throw new InputError(
        `${heading ? `"${heading}"` : "its start"} holds a step, and needs a heading like "## Step 1: <title>"`,
      );
    }
    if (number === undefined) continue;
    const last = steps.at(-1)?.number ?? -1;
    if (number <= last) throw new InputError(`step ${number} is out of order: count up from 1`);
    steps.push(parseStep(number, title, lines));
  }
  if (steps.length === 0) throw new InputError('it has no "## Step 1: <title>" heading');
  return steps;
}

function parseFrontMatter(source: string): z.infer<typeof FrontMatter> {
  let value: unknown;
  try {
    const spaced = source.replace(/^\t+/gm, (tabs) => "  ".repeat(tabs.length));
    const quoted = spaced.replace(UNQUOTED_PHRASE, (_, dash: string, text: string) => dash + JSON.stringify(text));
    value = parseYaml(quoted, { schema: "failsafe", logLevel: "error" });
  } catch (error) {
    throw new InputError(`its front matter is not YAML: ${messageOf(error).split("\n")[0]}`);
  }
  const { data, error } = FrontMatter.safeParse(value ?? {});
  if (error) throw new InputError(problemsOf(error).join("; "));
  return data;
}

/** Never throws. A playbook is taken whole or not at all: one with a step missing could do harm. */
export function parsePlaybook(source: string): Parsed {
  const text = source.replace(/\r\n?/g, "\n").replaceAll("\u00a0", " ").trimStart();
  const [, front, body = ""] = /^---[ \t]*\n([\s\S]*?)^---[ \t]*$([\s\S]*)/m.exec(text) ?? [];
  try {
    if (front === undefined || !text.startsWith("---")) {
      throw new InputError('it must start with front matter between two "---" lines');
    }
    return { ok: true, playbook: { ...parseFrontMatter(front), steps: parseSteps(body) } };
  } catch (error) {
    if (error instanceof InputError) return { ok: false, problem: error.message };
    throw error;
  }
}
