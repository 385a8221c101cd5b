import { parse as parseYaml } from "yaml";
import { z } from "zod";
import type { Playbook, PlaybookStep } from "../incident/playbook.ts";
import { InputError } from "../lib/errors.ts";
import { messageOf, problemsOf } from "../lib/text.ts";
import { type Line, readLines } from "./markdown.ts";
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

/** Emphasis or emoji before a title, as in `## **Step 1:** Look` or `### 🔍 Step 1`. */
const DECORATION = /^(?::\w+:|\d\ufe0f?\u20e3(?=\W*step)|[^\p{L}\d])*/iu;
/** What people write for a heading, and Markdown does not take for one: `**Step 1**` or `##Step 1`. */
const LIKE_A_HEADING = /^(?:#|\*\*|__)/;
const STEP = /^(?:\d+[.)] *)?[*_]*Step\s*#?(\d{1,6})(?!\w|\.\d)[\s*_:.)–—-]*(.*)$/i;
const NUMBERED = /^(\d{1,6})(?!\w|\.\d)[\ufe0f\u20e3]*[\s*_:.)–—-]*(.*)$/u;
const OF_A_STEP = /^[\s*_-]*(?:blast[ _-]?radius|execute)[*_]*:/i;

interface Section {
  heading: string;
  number?: number;
  title: string;
  lines: Line[];
}

const isOfAStep = ({ source }: Line): boolean => OF_A_STEP.test(source);

/** Only `## Step 1` is sure to start a step. A bare number or a bold line does if what follows reads like one. */
function sectionAt(
  { kind, source, text, indent, level }: Line,
  isAboveAStep: boolean,
): Omit<Section, "lines"> | undefined {
  if (kind !== "heading" && !(kind === "text" && indent === 0 && LIKE_A_HEADING.test(text))) return undefined;
  const words = text.replace(DECORATION, "");
  const numbered = STEP.exec(words) ?? NUMBERED.exec(words);
  const isSure = (level === 2 || level === 3) && STEP.test(words);
  const [, digits, title = ""] = numbered && (isSure || isAboveAStep) ? numbered : [];
  if (!digits && level === 2 && /^Step\b(?!.by.step)/i.test(words)) {
    throw new InputError(`"${source}" needs a whole number`);
  }
  if (!digits && level !== 1 && level !== 2) return undefined;
  const number = digits ? Number(digits) : undefined;
  return { heading: source, number, title: title.replace(/[*_#\s]+$/, "").replaceAll("**", "") };
}

/** Reads from the end, since what follows a line decides whether it starts a section. */
function sectionsOf(body: string): Section[] {
  const sections: Section[] = [];
  let below: Line[] = [];
  let isAboveAStep = false;
  for (const line of readLines(body).reverse()) {
    const start = sectionAt(line, isAboveAStep);
    isAboveAStep = line.kind !== "heading" && (isAboveAStep || isOfAStep(line));
    if (start) {
      sections.push({ ...start, lines: below.reverse() });
      below = [];
    } else below.push(line);
  }
  return [{ heading: "", title: "", lines: below.reverse() }, ...sections.reverse()];
}

function parseSteps(body: string): PlaybookStep[] {
  const steps: PlaybookStep[] = [];
  for (const { heading, number, title, lines } of sectionsOf(body)) {
    if (number === undefined && lines.some(isOfAStep)) {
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
