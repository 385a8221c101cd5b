import type { Person, Status } from "../basics.ts";
import type { EventOf, IncidentEvent } from "../events.ts";
import type { Opening } from "./events.ts";

export interface Lifecycle extends Opening {
  status: Status;
  openedAt: string;
  endedAt?: string;
  override?: string;
  channel?: { id: string; name: string };
  lead?: Person;
  /** A close that waits for a running command, or for a fresh look at the metric. */
  closeRequest?: EventOf<"close_requested">;
}

export const UNOPENED: Lifecycle = {
  title: "",
  severity: "sev3",
  private: false,
  status: "investigating",
  openedAt: "",
};

export function evolveLifecycle(event: IncidentEvent): Partial<Lifecycle> {
  switch (event.type) {
    case "incident_opened": {
      const { title, severity, service, at } = event;
      return { title, severity, service, private: event.private, openedAt: at };
    }
    case "channel_opened":
      return { channel: { id: event.channelId, name: event.channelName } };
    case "lead_assigned":
      return { lead: event.lead };
    case "status_changed":
      return event.to === "resolved" || event.to === "aborted"
        ? { status: event.to, endedAt: event.at, override: event.override, closeRequest: undefined }
        : { status: event.to, endedAt: undefined, override: undefined };
    case "close_requested":
      return { closeRequest: event };
    case "close_declined":
      return { closeRequest: undefined };
    default:
      return {};
  }
}
