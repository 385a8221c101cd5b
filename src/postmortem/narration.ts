// Claude's part of a version, cut down to what the record backs.
import type { EventOf, IncidentEvent } from "../incident/events.ts";
import type { Redact } from "../incident/ports.ts";
import type { Edition, Sentence } from "../incident/postmortem/events.ts";
import type { Narrate } from "../incident/postmortem/narrator.ts";
import { capitalised, pluralize, truncate } from "../lib/text.ts";
import { storable } from "../redaction/event-fields.ts";
import { factCheck } from "./fact-check.ts";
import { sanitize } from "./sanitize.ts";
import { PROPOSED } from "./sections/action-items.ts";
import { buildExcerpt, offThread, type Stored } from "./tasks.ts";

export interface NarrationResult extends Pick<Edition, "narrative" | "proposals"> {
  /** For the card. */
  notes: string[];
}

export interface NarrationRequest extends Stored {
  principles: string[];
  signal: AbortSignal;
}

/** The document adds the citations itself. */
const INLINE_CITATIONS = / ?\([\w./:-]+\.jsonl?(?:#\w+)?(?:, [\w./:#-]+)*\)/g;
const BY_CLAUDE = "Claude wrote the summary.";

export const lastVersion = (events: IncidentEvent[]): EventOf<"postmortem_written"> | undefined =>
  events.findLast((event) => event.type === "postmortem_written");

/** Once a person has taken, dated or finished a proposed item, the proposals stay as they are. */
const touchesProposal = (event: IncidentEvent): boolean =>
  (event.type === "follow_up_changed" || event.type === "follow_up_edited") && event.id.startsWith(PROPOSED);

export const withoutClaude = (events: IncidentEvent[], why: string, detail = ""): NarrationResult => ({
  narrative: [],
  proposals: lastVersion(events)?.proposals ?? [],
  notes: [`${why}, so the summary is assembled from the record.${detail && ` ${truncate(capitalised(detail), 100)}`}`],
});

export async function askClaude(
  narrate: Narrate,
  redact: Redact,
  { id, events, artifacts, principles, signal }: NarrationRequest,
): Promise<NarrationResult> {
  const earlier = lastVersion(events);
  const isOldNews = ({ type }: IncidentEvent): boolean =>
    type.startsWith("follow_up_") || type === "postmortem_requested" || type === "channel_archived";
  if (earlier?.narrative.length && events.slice(earlier.seq).every(isOldNews)) {
    return { narrative: earlier.narrative, proposals: earlier.proposals, notes: [BY_CLAUDE] };
  }

  const { summary, actionItems, shown } = await offThread(buildExcerpt, { id, events, artifacts }, signal);
  const material = { lines: Object.fromEntries(shown), draft: summary, actionItems, principles };
  const reply = await narrate(id, material, signal);
  if (!reply.ok) return withoutClaude(events, "Claude did not answer", `${reply.reason}.`);

  const backed = (sentences: Sentence[]): Sentence[] =>
    sentences
      .map(({ text, citations }) => ({
        text: sanitize(storable(redact(text.replace(INLINE_CITATIONS, "")))),
        citations,
      }))
      .filter((sentence) => !factCheck(sentence, shown));
  const [narrative, proposed] = [backed(reply.summary), backed(reply.actionItems)];
  const dropped = reply.summary.length + reply.actionItems.length - narrative.length - proposed.length;
  return {
    narrative,
    proposals: earlier && (proposed.length === 0 || events.some(touchesProposal)) ? earlier.proposals : proposed,
    notes: [
      narrative.length > 0 ? BY_CLAUDE : "The summary is assembled from the record.",
      ...(dropped > 0 ? [`Dropped ${pluralize(dropped, "sentence")} of Claude's that the record does not back.`] : []),
    ],
  };
}
