import { sumBy } from "../../lib/collections.ts";
import { after, MINUTE } from "../../lib/time.ts";
import type { IncidentEvent } from "../events.ts";

export interface ServiceCount {
  /** Undefined for alerts with no service, and for services past the first hundred. */
  service?: string;
  firing: number;
  resolved: number;
}

/** News of alerts with no long pause in it. */
export interface Burst {
  beganAt: string;
  heardAt: string;
  messages: number;
}

export interface Tally {
  services: readonly ServiceCount[];
  burst?: Burst;
}

export const NO_TALLY: Tally = { services: [] };

const PAUSE_MS = 2 * MINUTE;

/** The burst to which news at this time belongs. */
export function burstAt({ burst }: Tally, at: string): Burst {
  const goesOn = burst && after(burst.heardAt, PAUSE_MS) > new Date(at);
  return goesOn ? burst : { beganAt: at, heardAt: at, messages: 0 };
}

const COUNTED_SERVICES = 100;

export const hasRow = ({ services }: Tally, service: string | undefined): boolean =>
  services.some((row) => row.service === service);

function add(tally: Tally, name: string | undefined, firing: number, resolved: number): ServiceCount[] {
  const { services } = tally;
  const service = services.length < COUNTED_SERVICES || hasRow(tally, name) ? name : undefined;
  if (!hasRow(tally, service)) return [...services, { service, firing, resolved }];
  return services.map((row) =>
    row.service === service ? { service, firing: row.firing + firing, resolved: row.resolved + resolved } : row,
  );
}

export function evolveTally(tally: Tally, event: IncidentEvent): Tally {
  function counted(services: readonly ServiceCount[], quiet = false): Tally {
    const { beganAt, messages } = burstAt(tally, event.at);
    return { services, burst: { beganAt, heardAt: event.at, messages: messages + (quiet ? 0 : 1) } };
  }
  switch (event.type) {
    case "alert_fired":
      return counted(add(tally, event.alert.service, event.stillFiring ? 0 : 1, 0), event.quiet);
    case "alert_resolved":
      return counted(add(tally, event.service, -1, 1), event.quiet);
    case "alert_split":
      return { ...tally, services: add(tally, event.service, -1, 0) };
    default:
      return tally;
  }
}

export const total = ({ services }: Tally, of: "firing" | "resolved"): number => sumBy(services, (row) => row[of]);
