// Reads the lines under a step's heading: its blast radius and its four lists.
import type { Instruction, PlaybookStep } from "../incident/playbook.ts";
import { InputError } from "../lib/errors.ts";
import { codeSpanOf, type Line } from "./markdown.ts";

type List = "preconditions" | "execute" | "postconditions" | "rollback";
const LISTS = new Map<string, List>([
  ["preconditioncheck", "preconditions"],
  ["precondition", "preconditions"],
  ["execute", "execute"],
  ["postconditioncheck", "postconditions"],
  ["postcondition", "postconditions"],
  ["rollback", "rollback"],
]);

const LABEL = /^[*_]{0,2}([a-z][a-z _-]{0,30})[*_]{0,2}:(?:\*\*|__)?(.*)$/i;
const LIKE_A_LIST = /^(pre|post|exec|rol+b|undo|revert)[a-z]{0,16}$/;
const CONDITION = /^\W*(if|when|unless|otherwise|else|or|either|only|optional\w*|(to )?(undo|revert)|on fail\w*)\b/i;

/** An item of a list. One from a fenced block is prose, whatever it looks like. */
interface Item {
  text: string;
  isFenced?: boolean;
}

function instructionOf({ text, isFenced }: Item): Instruction {
  const command = !isFenced && codeSpanOf(text);
  return command ? { text, command } : { text };
}

export function parseStep(number: number, title: string, lines: Line[]): PlaybookStep {
  const lists: Record<List, Item[]> = { preconditions: [], execute: [], postconditions: [], rollback: [] };
  const refuse = (why: string): never => {
    throw new InputError(`step ${number} ${why}`);
  };
  let blastRadius: string | undefined;
  let list: Item[] | undefined;
  /** The item that an indented line would continue. */
  let open: Item | undefined;
  /** A bullet such as "If that fails:". What nests under it is for a person to decide. */
  let condition: Line | undefined;

  function add(text: string): void {
    open = { text };
    list?.push(open);
  }

  for (const line of lines) {
    const { kind, source, text, indent } = line;
    const [, label = "", rest = ""] = LABEL.exec(kind === "bullet" ? text : source) ?? [];
    const key = label.toLowerCase().replace(/[ _-]/g, "");
    const name = LISTS.get(key);
    if (source !== "" && indent <= (condition?.indent ?? -1)) condition = undefined;

    if (kind === "blank") {
      open = undefined;
    } else if (kind === "fenced") {
      // A fence that is closed too late would hide where the next list starts.
      if (key === "blastradius" || (name && rest === ""))
        refuse(`has "${label}:" in a code fence. Close the fence above it`);
      list?.push({ text, isFenced: true });
    } else if (key === "blastradius") {
      if (blastRadius) refuse('has two "blastRadius:" lines. Is a heading missing?');
      blastRadius = rest
        .split("#")[0]
        ?.replace(/[`*"']/g, "")
        .trim()
        .toLowerCase();
    } else if (name && (kind !== "bullet" || rest === "")) {
      [list, open] = [lists[name], undefined];
      if (/^[^#]/.test(rest.trim())) add(rest.trim());
    } else if (kind === "bullet") {
      add(condition ? `${condition.text} ${text}` : text);
      if (CONDITION.test(text)) condition ??= line;
    } else if (rest === "" && LIKE_A_LIST.test(key)) {
      // Read as more of the list above, a misspelt "rollback:" would put the undo among the commands to run.
      refuse(`has an unknown list, "${label}:"`);
    } else if (open && indent > 0) {
      open.text += ` ${source}`;
    } else if (indent > 0 || list?.length === 0) {
      list?.push({ text: source });
    } else {
      // A paragraph or a heading ends the list: the bullets after it are notes.
      [list, open] = [undefined, undefined];
    }
  }

  if (blastRadius !== "safe" && blastRadius !== "risky") {
    return refuse('needs "blastRadius: safe" or "blastRadius: risky"');
  }
  if (lists.execute.length === 0) refuse('has nothing under "execute:"');
  return {
    number,
    title: title || `Step ${number}`,
    blastRadius,
    preconditions: lists.preconditions.map(instructionOf),
    execute: lists.execute.map(instructionOf),
    postconditions: lists.postconditions.map(instructionOf),
    rollback: lists.rollback.map(instructionOf),
  };
}
