import type { Sentence } from "./events.ts";

/** All that the postmortemer is shown. */
export interface NarrationInput {
  /** The record, as the text behind each citation. */
  lines: Record<string, string>;
  /** The summary and the action items that code has made of it. */
  draft: Sentence[];
  actionItems: Sentence[];
  principles: string[];
}

/** Nothing in it has been checked yet. */
export type Narration = { ok: true; summary: Sentence[]; actionItems: Sentence[] } | { ok: false; reason: string };

export type Narrate = (incidentId: string, material: NarrationInput, signal: AbortSignal) => Promise<Narration>;
