// agent-bober's hypotheses.md, whose lines name a hypothesis only in prose.
import { contentWords, similarity } from "../../incident/diagnosis/similarity.ts";
import { namesIn } from "../wording.ts";
import type { Files } from "./format.ts";
import type { Cited } from "./record.ts";

/** A note may go on to give its reasons, which may name another hypothesis. */
const claimOf = (note: string): string => note.split(/ [—–-] |[;(]|\. | because /)[0] ?? "";

function isWithin(part: string, whole: string): boolean {
  const [words, all] = [[...contentWords(part)], contentWords(whole)];
  return words.length > 1 && words.every((word) => all.has(word));
}

export function isAbout(note: string, { id, statement }: { id?: string; statement: string }): boolean {
  const claim = claimOf(note);
  const isNamed = id !== undefined && namesIn(note).slice(0, 2).includes(id);
  const isAlike = [note, claim].some((text) => similarity(text, statement) >= 0.7);
  return isNamed || isAlike || isWithin(claim, statement) || isWithin(statement, claim);
}

/** The lines of hypotheses.md that disprove something, unless a later line takes it up again. */
export function disproofsIn(files: Files): Cited<{ statement: string }>[] {
  const notes = (files.get("hypotheses.md") ?? "").split("\n").flatMap((line, index) => {
    const [, verdict, statement] = /^[\s*-]*(Disproved|Open|Confirmed)\**:[\s*]*(\S.*)/i.exec(line) ?? [];
    const isDisproof = verdict?.toLowerCase() === "disproved";
    return statement ? { isDisproof, statement, citation: `hypotheses.md#L${index + 1}` } : [];
  });
  return notes.filter(
    (note, index) =>
      note.isDisproof && !notes.slice(index).some((later) => !later.isDisproof && isAbout(note.statement, later)),
  );
}
