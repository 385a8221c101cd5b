// How long each stage of the response took.
import { minBy } from "../lib/collections.ts";
import type { Episode } from "./episodes.ts";
import type { Moment, Source } from "./record/record.ts";
import type { Story } from "./story.ts";
import { timeOf } from "./timestamps.ts";

export interface Span {
  ms: number;
  sources: Source[];
}

function between(from: string | undefined, to: string | undefined, ...sources: Source[]): Span | undefined {
  const ms = timeOf(to ?? "") - timeOf(from ?? "");
  return ms >= 0 ? { ms, sources } : undefined;
}

/** The merge that brought in an incident which had noticed the trouble sooner. */
export const noticedSooner = ({ timeline, noticed }: Episode): Moment | undefined =>
  minBy(
    timeline.filter(({ noticedAt = "" }) => timeOf(noticedAt) < timeOf(noticed.at)),
    ({ noticedAt = "" }) => timeOf(noticedAt),
  );

/** With nothing measured and no alert, the change that the evidence blames is the best mark of the start. */
export function timeToDetect(episode: Episode): Span | undefined {
  const { onset, change, noticed } = episode;
  const sooner = noticedSooner(episode);
  const to = sooner?.noticedAt ?? noticed.at;
  return between(onset?.at ?? change?.executedAt, to, onset?.source ?? change, sooner ?? noticed.source);
}

export const firstByPerson = ({ timeline }: Episode): Moment | undefined =>
  timeline.find(({ source }) => source === "human");

export const timeToAcknowledge = (episode: Episode): Span | undefined =>
  between(episode.noticed.at, firstByPerson(episode)?.timestamp, episode.noticed.source, firstByPerson(episode));

export const timeToMitigate = ({ noticed, remedy }: Episode): Span | undefined =>
  between(noticed.at, remedy?.done?.executedAt, noticed.source, remedy?.done);

export const timeToResolve = ({ status, openedAt, opening, ending }: Story): Span | undefined =>
  status === "resolved" ? between(openedAt, ending?.at, opening, ending?.source) : undefined;

/** From the request to its last approval, for the change that ended the trouble. */
export function timeAwaitingApproval({ timeline, remedy }: Episode): Span | undefined {
  const own = timeline.filter(({ actionId }) => actionId === remedy?.id);
  const asked = own.find(({ kind }) => kind === "approval_requested");
  const given = own.findLast(({ kind }) => kind === "action_approved");
  return between(asked?.timestamp, given?.timestamp, asked, given);
}

export function lengthOf({ impact, onset, recovered }: Episode): Span | undefined {
  const { start, end } = impact?.symptom ?? {};
  return between(start, end, impact) ?? between(onset?.at, recovered?.at, onset?.source, recovered?.source);
}
