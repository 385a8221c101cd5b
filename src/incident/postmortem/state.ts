import type { IncidentEvent } from "../events.ts";

export interface PostmortemState {
  revision: number;
  path: string;
  /** False once the incident has been resolved again. */
  current: boolean;
}

export function evolvePostmortem(
  state: PostmortemState | undefined,
  event: IncidentEvent,
): PostmortemState | undefined {
  switch (event.type) {
    case "postmortem_written":
      return { revision: event.revision, path: event.path, current: true };
    case "status_changed":
      return state && { ...state, current: false };
    default:
      return state;
  }
}
