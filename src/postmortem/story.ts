// What the record says happened, whichever tool wrote it. Each section is worded from this.

import { groupsOf } from "../lib/collections.ts";
import { type Change, changesIn } from "./changes.ts";
import { type Episode, episodesIn } from "./episodes.ts";
import type { IncidentRecord, Line } from "./record/record.ts";

export interface Story extends Pick<IncidentRecord, "opening" | "status" | "ending" | "recovery"> {
  record: IncidentRecord;
  title: string;
  openedAt: string;
  /** As they stand, without those deleted. */
  observations: Line<"observations.jsonl">[];
  priorChanges: Change[];
  changes: Change[];
  episodes: [Episode, ...Episode[]];
}

export function storyOf(record: IncidentRecord): Story {
  const { incident, opening, status, ending, recovery } = record;
  const all = changesIn(record);
  return {
    record,
    title: incident.symptom,
    openedAt: incident.createdAt,
    opening,
    status,
    ending,
    observations: groupsOf(record.observations, ({ id, citation }) => id ?? citation)
      .map(({ first, last }) => ({ ...last, timestamp: first.timestamp }))
      .filter(({ deleted }) => !deleted),
    priorChanges: all.filter(({ role }) => role === "prior"),
    changes: all.filter(({ role }) => role !== "prior"),
    episodes: episodesIn(record, all),
    recovery,
  };
}

export const lastEpisode = ({ episodes }: Story): Episode => episodes.at(-1) ?? episodes[0];

/** What is said of each episode, and of which one when there are several. */
export const ofEach = <Said extends { label?: string }>(
  { episodes }: Story,
  tell: (episode: Episode) => Said[],
): Said[] =>
  episodes.flatMap((episode) =>
    tell(episode).map((said) => {
      const which = `Episode ${episode.number}`;
      return episodes.length > 1
        ? { ...said, label: said.label ? `${which}, ${said.label.toLowerCase()}` : which }
        : said;
    }),
  );
