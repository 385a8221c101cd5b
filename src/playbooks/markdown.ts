// Tells what each line of a playbook is in Markdown.
import MarkdownIt from "markdown-it";
import { InputError } from "../lib/errors.ts";

export interface Line {
  kind: "blank" | "heading" | "bullet" | "fenced" | "text";
  /** As it was written, but trimmed. */
  source: string;
  /** Without a heading's or a bullet's marks. */
  text: string;
  indent: number;
  /** A heading's, from 1 to 6. */
  level?: number;
}

const markdown = new MarkdownIt("zero").enable(["heading", "list", "fence", "hr", "backticks"]);

const COMMENT = /^[ \t]*<!--[\s\S]*?(?:-->|$(?![\s\S]))/gm;
const CHECKBOX = /^\[[ x]\]\s+/i;

function markFence(lines: Line[], marks: string): void {
  const [opening, closing] = [lines[0], lines.at(-1)];
  if (opening === closing || !closing?.source.startsWith(marks)) throw new InputError("a code fence is never closed");
  for (const line of lines) line.kind = line === opening || line === closing || !line.source ? "blank" : "fenced";
}

/**
 * Markdown would fold `execute:` into the bullet above it, and take a deep indent for code. A playbook may be indented
 * in any way, so each line is parsed as a block of its own, and keeps its indent as a number.
 */
export function readLines(body: string): Line[] {
  const lines = body
    .replace(COMMENT, "")
    .split("\n")
    .map((raw): Line => {
      const source = raw.trim();
      return { kind: source ? "text" : "blank", source, text: source, indent: raw.search(/\S/) };
    });
  const blocks = lines.map(({ source }) => source).join("\n\n");
  const tokens = markdown.parse(blocks.trimEnd(), {});

  for (const [index, { type, level, map, markup, info }] of tokens.entries()) {
    const [from = 0, to = 0] = (map ?? []).map((row) => Math.ceil(row / 2));
    const line = lines[from];
    if (!line || level > (type === "list_item_open" ? 1 : 0)) continue;
    if (type === "fence") markFence(lines.slice(from, to), markup);
    if (type === "hr") line.kind = "blank";
    // One that is indented is a comment, as in YAML.
    if (type === "heading_open" && line.indent === 0) {
      lines[from] = { ...line, kind: "heading", level: markup.length, text: tokens[index + 1]?.content ?? "" };
    }
    if (type === "list_item_open") {
      const item = line.source.slice(`${info}${markup}`.length).trim();
      if (item) lines[from] = { ...line, kind: "bullet", text: item.replace(CHECKBOX, "") };
    }
  }
  return lines;
}

/** What the span holds, if the text is one code span and nothing else. */
export function codeSpanOf(text: string): string | undefined {
  const [first, ...rest] = markdown.parseInline(text, {})[0]?.children ?? [];
  return first?.type === "code_inline" && rest.length === 0 ? first.content.trim() : undefined;
}
