// Reads a line's words, and judges what the shell would fill in.
import type { SyntaxNode, WordPart } from "unbash";
import { isListing, risky } from "./rule.ts";
import { checkVariable, namesOneThing } from "./variables.ts";
import { needsShell, type Walk } from "./walk.ts";
import { readWord, shown, type Word } from "./words.ts";

type SyntaxWord = Extract<SyntaxNode, { type: "Word" }>;

const PLAIN_PARAMETER = /^\$(\w+|\{\w+(:?-[\w./:][\w./:-]*)?\}|[?$])$/;
const BRACE_LIST = /^(?<before>[\w.]*\/[\w./-]*)\{(?<items>[\w./-]*(,[\w./-]*)+)\}(?<after>[\w./-]*)$/;

function visitExpansion(walk: Walk, part: WordPart): boolean {
  if (part.type === "CommandExpansion" || part.type === "ProcessSubstitution") {
    if (!part.script || /^\$\{|^>/.test(part.text)) risky(`${shown(part.text)} is not understood`);
    const first = walk.names.length;
    walk.visit(part.script);
    needsShell(walk, shown(part.text));
    return part.type === "CommandExpansion" && !isListing(walk.names[first]);
  }
  if (part.type === "AnsiCQuoted") {
    // sh and bash end such a string at different places if it holds a quote.
    if (/\\['0xuUc]/.test(part.text)) risky(`${shown(part.text)} hides its text in escapes`);
    return false;
  }
  if (!PLAIN_PARAMETER.test(part.text) && !/^\$\(\([\d\s+*/%-]+\)\)$/.test(part.text)) {
    risky(`the expansion ${shown(part.text)} is not understood`);
  }
  needsShell(walk, shown(part.text));
  return false;
}

const holdsName = ({ distrusted, assigned }: Walk, variable: string): boolean =>
  !distrusted.has(variable) && (assigned.spelt.has(variable) || namesOneThing(variable));

export function assign(walk: Walk, name: string, value: Word, exported: boolean): void {
  checkVariable(name, value, exported);
  walk.assigned[/^[\w./][\w./:@-]*$/.test(value.text) ? "spelt" : "computed"].add(name);
}

export function read(walk: Walk, syntax: SyntaxWord): Word {
  const word = readWord(
    syntax,
    (part) => visitExpansion(walk, part),
    (name) => holdsName(walk, name),
  );
  walk.everyWord.push(word);
  return word;
}

export function readAll(walk: Walk, syntax: SyntaxWord): Word[] {
  const { before, items, after } = BRACE_LIST.exec(syntax.text)?.groups ?? {};
  if (!items) return [read(walk, syntax)];
  needsShell(walk, shown(syntax.text));
  const words = items.split(",").map((item) => ({ text: before + item + after }));
  walk.everyWord.push(...words);
  return words;
}

/** A loop's variable takes one word at a time, so the first number of a range stands for them all. */
export function readLoopItems(walk: Walk, syntax: SyntaxWord): Word[] {
  const first = /^\{(\d+)\.\.\d+\}$/.exec(syntax.text)?.[1];
  return first ? [{ text: first }] : readAll(walk, syntax);
}
