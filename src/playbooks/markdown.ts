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

const markdown = new MarkdownIt("zero", { html: true }).enable([
  "heading",
  "list",
  "fence",
  "hr",
  "html_block",
  "backticks",
]);

const CHECKBOX = /^\[[ x]\]\s+/i;

/** A line, mended where Markdown would not read it as its author meant. */
const asBlock = ({ source }: Line): string =>
  source
    .replace(/^#{2,3}(?=step)/i, "$& ")
    // A fence would end with its bullet.
    .replace(/^(?:[-*+]|\d+[.)])\s+(?=```[^`]*$|~~~)/, "")
    // Of HTML, only comments hide anything.
    .replace(/^<(?!!--)/, "\\<");

function markFence(lines: Line[], marks: string): void {
  const [, ...content] = lines;
  // Only its last line may look like a fence: an earlier one was meant to open the next.
  const end = content.find(({ source }) => source.startsWith(marks));
  if (!end || end !== content.at(-1) || /[^`~]/.test(end.source)) throw new InputError("a code fence is never closed");
  for (const line of lines) line.kind = line === lines[0] || line === end || !line.source ? "blank" : "fenced";
}

function dropComment(lines: Line[]): void {
  for (const line of lines) {
    const after = /-->(.*)/.exec(line.source)?.[1]?.trim() ?? "";
    Object.assign(line, { kind: after ? "text" : "blank", source: after, text: after });
  }
}

/**
 * Markdown would fold `execute:` into the bullet above it, and take a deep indent for code. A playbook may be indented
 * in any way, so each line is parsed as a block of its own, and keeps its indent as a number.
 */
export function readLines(body: string): Line[] {
  const lines = body.split("\n").map((raw): Line => {
    const source = raw.trim();
    return { kind: source ? "text" : "blank", source, text: source, indent: raw.search(/\S/) };
  });
  const tokens = markdown.parse(lines.map(asBlock).join("\n\n").trimEnd(), {});

  for (const [index, { type, level, map, markup, info }] of tokens.entries()) {
    const [from = 0, to = 0] = (map ?? []).map((row) => Math.ceil(row / 2));
    const line = lines[from];
    if (!line || level > (type === "list_item_open" ? 1 : 0)) continue;
    if (type === "fence") markFence(lines.slice(from, to), markup);
    if (type === "html_block") dropComment(lines.slice(from, to));
    if (type === "hr" && markup.startsWith("-")) line.kind = "blank";
    // One that is indented or empty is a comment, as in YAML.
    const title = type === "heading_open" && line.indent === 0 && tokens[index + 1]?.content;
    if (title) lines[from] = { ...line, kind: "heading", level: markup.length, text: title };
    const item = type === "list_item_open" && line.source.slice(`${info}${markup}`.length).trim();
    if (item) lines[from] = { ...line, kind: "bullet", text: item.replace(CHECKBOX, "") };
  }
  return lines;
}

/** What the span holds, if the text is one code span and nothing else. */
export function codeSpanOf(text: string): string | undefined {
  const [first, ...rest] = markdown.parseInline(text, {})[0]?.children ?? [];
  // With three backticks, it was meant for a fenced block.
  return first?.type === "code_inline" && first.markup.length < 3 && rest.length === 0
    ? first.content.trim()
    : undefined;
}
