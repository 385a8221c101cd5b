import type { IncidentEvent } from "../events.ts";
import { DELIVER, type Work } from "../work.ts";

/** A decision's own work, with what its events call for whoever decided them. A decision may put delivery off. */
export function workOwed(events: readonly IncidentEvent[], asked: Work[]): Work[] {
  if (events.length === 0) return asked;
  const putOff = asked.some(({ kind }) => kind === DELIVER.kind) && events.every((event) => "quiet" in event);
  return [...(putOff ? [] : [DELIVER]), ...asked];
}
