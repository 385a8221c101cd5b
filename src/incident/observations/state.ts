import type { Actor } from "../basics.ts";
import type { IncidentEvent } from "../events.ts";
import type { Remark } from "./events.ts";

export interface Observation extends Remark {
  id: string;
  at: string;
  author: Actor;
}

export function evolveObservations(observations: readonly Observation[], event: IncidentEvent): readonly Observation[] {
  switch (event.type) {
    case "observation_recorded": {
      const { observationId: id, at, actor: author, text, messageTs, url, files } = event;
      return [...observations, { id, at, author, text, messageTs, url, files }];
    }
    default:
      return observations;
  }
}
