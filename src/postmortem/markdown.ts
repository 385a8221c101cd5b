// The only way into the document: whatever is written here has been checked and escaped.
import type { Sentence } from "../incident/postmortem/events.ts";
import type { Resolve } from "./citations.ts";
import { sanitize, withoutCitations, withoutEmails } from "./sanitize.ts";

export interface TableRow {
  cells: (string | { code: string })[];
  citations: string[];
}

/** Its label stands before it, in bold. */
export type Labelled = Sentence & { label?: string };

export const escaped = (text: string): string =>
  sanitize(text)
    .replace(/[\\*`]|<(?=[a-z/!?])|(?<![a-z\d])_|~(?=~)|^[#>+-]/gi, "\\$&")
    .replaceAll("](", "]\\(")
    .replaceAll("[^", "[\\^");

function codeSpan(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const [fence, padding] = ["`".repeat(longest + 1), longest > 0 ? " " : ""];
  return fence + padding + withoutCitations(withoutEmails(text)).replace(/\r\n?|\n/g, " ⏎ ") + padding + fence;
}

export interface Writer {
  paragraph(sentences: Labelled[]): string;
  list(sentences: Labelled[], style?: "numbered"): string;
  /** A table that is itself the record has its citations in full. */
  table(headings: string[], rows: TableRow[], style?: "in full"): string;
  image(caption: Sentence, name: string): string;
  /** What each mark so far stands for. */
  footnotes(): string;
  /** The distinct citations so far that point at something. */
  cited: Set<string>;
  unresolved: Set<string>;
}

export const codeBlock = (language: string, text: string): string =>
  `\`\`\`${language}\n${text.trimEnd().replaceAll("```", "'''")}\n\`\`\``;

/** A citation that does not resolve is dropped, and so is a sentence or a row that is left with none. */
export function createWriter(resolve: Resolve): Writer {
  const [cited, unresolved] = [new Set<string>(), new Set<string>()];
  const notes: string[] = [];
  const markFor = (brackets: string): string => `[^${notes.indexOf(brackets) + 1 || notes.push(brackets)}]`;

  function checked<T extends { citations: string[] }>(
    items: T[],
    write: (item: T, brackets: string) => string,
  ): string[] {
    return items.flatMap((item) => {
      const citations = item.citations.filter((citation) => {
        const text = resolve(citation);
        if (text !== "") (text === undefined ? unresolved : cited).add(citation);
        return text !== undefined;
      });
      return citations.length > 0 ? [write(item, `(${citations.join(", ")})`)] : [];
    });
  }
  const sentences = (items: Labelled[]): string[] =>
    checked(
      items,
      ({ label, text }, brackets) =>
        `${label ? `**${escaped(label)}:** ` : ""}${escaped(text).replace(/\.$/, "")}.${markFor(brackets)}`,
    );
  const row = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;

  return {
    cited,
    unresolved,
    paragraph: (items) => sentences(items).join(" "),
    list: (items, style) =>
      sentences(items)
        .map((text, index) => `${style ? `${index + 1}.` : "-"} ${text}`)
        .join("\n"),
    table: (headings, rows, style) =>
      [
        row([...headings, "Source"]),
        row([...headings, ""].map(() => "---")),
        ...checked(rows, ({ cells }, brackets) =>
          row([
            ...cells.map((cell) => (typeof cell === "string" ? escaped(cell) : codeSpan(cell.code))),
            style ? brackets : markFor(brackets),
          ]),
        ),
      ].join("\n"),
    image: (caption, name) =>
      checked(
        [caption],
        ({ text }, brackets) => `![${escaped(text).replace(/[[\]]/g, "")}](${name})${markFor(brackets)}`,
      ).join(),
    footnotes: () => notes.map((brackets, index) => `[^${index + 1}]: ${brackets}`).join("\n"),
  };
}
