// Splits a playbook at its headings, and tells which of them start a step.
import { InputError } from "../lib/errors.ts";
import { type Line, readLines } from "./markdown.ts";

interface Heading {
  heading: string;
  /** A step's. Other sections are notes. */
  number?: number;
  title: string;
}

export interface Section extends Heading {
  lines: Line[];
}

/** Emphasis or emoji, as in `## **Step 1:** Look` or `### 🔍 Step 1`. Not what strikes a step through or comments it out. */
const DECORATION = /^(?::\w+:|\d\ufe0f?\u20e3(?=\W*step)|[^\p{L}\d~#])*/iu;
const NUMBER_AND_TITLE = String.raw`(\d{1,6})(?!\w|\.\d)[\ufe0f\u20e3]*[*_]*\s*[:.)–—-]*[\s*_]*(.*)$`;
const STEP = new RegExp(String.raw`^(?:\d+[.)] *)?[*_]*Step\s*#?${NUMBER_AND_TITLE}`, "iu");
const NUMBERED = new RegExp(`^${NUMBER_AND_TITLE}`, "u");
const STEP_FIELD = /^[\s*_-]*(?:blast[ _-]?radius[*_]*:\W*(?:safe|risky)\b|execute[*_]*:[\s*_]*(?:$|[`#]))/i;

export const isStepField = ({ kind, source }: Line): boolean => kind !== "fenced" && STEP_FIELD.test(source);

function asStep({ source, text }: Line, pattern: RegExp): Heading | undefined {
  const [, digits, title = ""] = pattern.exec(text.replace(DECORATION, "")) ?? [];
  if (!digits) return undefined;
  return { heading: source, number: Number(digits), title: title.replace(/[*_\s]+$/, "").replaceAll("**", "") };
}

/** `## Step 1` or `### Step 1`. */
const plainStep = (line: Line): Heading | undefined =>
  line.level === 2 || line.level === 3 ? asStep(line, STEP) : undefined;

/** A heading with a bare number, or a bold line. */
function looseStep(line: Line): Heading | undefined {
  const isBold = line.kind === "text" && line.indent === 0 && /^(?:\*\*|__)/.test(line.text);
  return line.kind === "heading" || isBold ? (asStep(line, STEP) ?? asStep(line, NUMBERED)) : undefined;
}

function notes({ source, text, level }: Line): Heading | undefined {
  if (level === 2 && /^Step\b(?!.by.step)/i.test(text)) throw new InputError(`"${source}" needs a whole number`);
  return level === 1 || level === 2 ? { heading: source, title: "" } : undefined;
}

/** Reads from the end, since a loose heading starts a step only if a step's fields follow it. */
export function sectionsOf(body: string): Section[] {
  const lines = readLines(body);
  // Beside plain headings, a loose one may mark an undo or a retired step.
  const allowsLoose = !lines.some(plainStep);
  const sections: Section[] = [];
  let below: Line[] = [];
  let hasFieldsBelow = false;
  for (const line of lines.reverse()) {
    const start = plainStep(line) ?? (allowsLoose && hasFieldsBelow ? looseStep(line) : undefined) ?? notes(line);
    hasFieldsBelow = line.kind !== "heading" && (hasFieldsBelow || isStepField(line));
    if (start) {
      sections.push({ ...start, lines: below.reverse() });
      below = [];
    } else below.push(line);
  }
  return [{ heading: "", title: "", lines: below.reverse() }, ...sections.reverse()];
}
