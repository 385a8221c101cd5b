import { type Action, evolveActions } from "../actions/state.ts";
import type { Actor } from "../basics.ts";
import type { IncidentEvent } from "../events.ts";
import type { Remark } from "./events.ts";

export interface Observation extends Remark {
  id: string;
  at: string;
  author: Actor;
  /** Vouches for this wording only: an edit or a deletion clears it. */
  confirmedBy?: Actor;
  editTs?: string;
  /** A deleted observation keeps its place, with no content, so that ids and redeliveries still resolve. */
  deleted?: boolean;
}

export function evolveObservations(observations: readonly Observation[], event: IncidentEvent): readonly Observation[] {
  const update = (id: string, change: Partial<Observation>): Observation[] =>
    observations.map((observation) => (observation.id === id ? { ...observation, ...change } : observation));

  switch (event.type) {
    case "observation_recorded": {
      const { observationId: id, at, actor, writtenBy, text, messageTs, url, files } = event;
      return observations.concat({ id, at, author: writtenBy ?? actor, text, messageTs, url, files });
    }
    case "observation_confirmed":
      return update(event.observationId, { confirmedBy: event.actor });
    case "observation_edited":
      return update(event.observationId, { text: event.text, editTs: event.editTs, confirmedBy: undefined });
    case "observation_deleted":
      return update(event.observationId, { deleted: true, text: "", files: [], confirmedBy: undefined });
    default:
      return observations;
  }
}

/** The ids of those that were made before any action was approved. */
export function earlyObservations(events: readonly IncidentEvent[]): ReadonlySet<string> {
  const early = new Set<string>();
  let actions: readonly Action[] = [];
  for (const event of events) {
    actions = evolveActions(actions, event);
    if (actions.some(({ status }) => status === "approved")) break;
    if (event.type === "observation_recorded") early.add(event.observationId);
  }
  return early;
}
