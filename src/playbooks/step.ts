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
const CONDITION =
  /(?:^\W*|\()(?:if|when|unless|otherwise|else|or|either|only|optional\w*|in case|on fail\w*|do not|don.t|never)\b/i;
/** "Roll back the deploy:" may be the step itself. "To roll back:" and "Rollback plan:" are its undo. */
const UNDO =
  /^\W*(?:(?:to )?(?:undo|revert)\b|to (?:rol+ ?back|back ?out)\b|(?:rol+ ?back|back ?out)(?: plan| steps?)?\s*(?:$|[^\w\s]))/i;

/** An item of a list. One from a fenced block is prose, whatever it looks like. */
interface Item {
  text: string;
  isFenced?: boolean;
}

interface Fields {
  blastRadii: string[];
  lists: Record<List, Item[]>;
}

function instructionOf({ text, isFenced }: Item): Instruction {
  const command = !isFenced && codeSpanOf(text);
  return command ? { text, command } : { text };
}

function readFields(lines: Line[], refuse: (why: string) => never): Fields {
  const { blastRadii, lists }: Fields = {
    blastRadii: [],
    lists: { preconditions: [], execute: [], postconditions: [], rollback: [] },
  };
  let list: Item[] | undefined;
  /** The item that an indented line would continue. */
  let item: Item | undefined;
  /** A line such as "If that fails:". The bullets that are indented further are for a person to decide. */
  let condition: { text: string; indent: number; isBullet?: boolean } | undefined;

  function add(text: string): void {
    item = { text };
    list?.push(item);
  }

  for (const { kind, source, text, indent } of lines) {
    const [, label = "", rest = ""] = LABEL.exec(kind === "bullet" ? text : source) ?? [];
    const key = label.toLowerCase().replace(/[ _-]/g, "");
    const name = LISTS.get(key);
    const isCondition = CONDITION.test(text) || UNDO.test(text);
    if (kind !== "blank" && kind !== "fenced" && indent <= (condition?.indent ?? -1)) condition = undefined;

    if (kind === "blank") {
      item = undefined;
    } else if (kind === "fenced") {
      if (key === "blastradius") refuse(`has "${label}:" in a code fence, where it is only prose`);
      // The fence may have been closed too late, and hide where the next list starts.
      if (name && rest === "") condition ??= { text, indent: -1 };
      list?.push({ text, isFenced: true });
    } else if (key === "blastradius") {
      blastRadii.push(
        rest
          .replace(/#.*|[`*"']/g, "")
          .trim()
          .toLowerCase(),
      );
    } else if (name && (kind !== "bullet" || rest === "")) {
      [list, item] = [lists[name], undefined];
      // A label that is nested under a bullet's condition stays under it.
      if (!condition?.isBullet) condition = undefined;
      if (/^[^#]/.test(rest.trim())) add(rest.trim());
    } else if (kind === "bullet") {
      add(condition ? `${condition.text} ${text}` : text);
      if (isCondition) condition ??= { text, indent, isBullet: true };
    } else if (rest === "" && LIKE_A_LIST.test(key)) {
      // Read as more of the list above, a misspelt "rollback:" would put the undo among the commands to run.
      refuse(`has an unknown list, "${label}:"`);
    } else if (indent > 0 || list?.length === 0) {
      if (item && indent > 0) item.text += ` ${source}`;
      else list?.push({ text: source });
      // With no bullet of its own, it also governs the bullets in line with it.
      if (isCondition && (!item || text.endsWith(":"))) condition ??= { text, indent: indent - 1 };
    } else {
      // A paragraph or a heading ends the list: the bullets after it are notes.
      [list, item] = [undefined, undefined];
    }
  }
  return { blastRadii, lists };
}

export function parseStep(number: number, title: string, lines: Line[]): PlaybookStep {
  const refuse = (why: string): never => {
    throw new InputError(`step ${number} ${why}`);
  };
  const { blastRadii, lists } = readFields(lines, refuse);
  const [blastRadius] = blastRadii;
  if (blastRadii.length > 1) refuse('has two "blastRadius:" lines. Is a heading like "## Step 2: <title>" missing?');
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
