import type { IncidentEvent } from "../events.ts";

export interface ServiceCount {
  /** Undefined for alerts with no service, and for services past the first hundred. */
  service?: string;
  firing: number;
  resolved: number;
}

export interface Tally {
  services: readonly ServiceCount[];
  /** When the last few messages about alerts were made, oldest first. */
  spokenAt: readonly string[];
}

export const NO_TALLY: Tally = { services: [], spokenAt: [] };

/** So many alerts in a row get a message each. The rest of a burst is only counted. */
export const BURST = 3;

const COUNTED_SERVICES = 100;

function add({ services }: Tally, name: string | undefined, firing: number, resolved: number): ServiceCount[] {
  const hasRow = (service: string | undefined): boolean => services.some((row) => row.service === service);
  const service = services.length < COUNTED_SERVICES || hasRow(name) ? name : undefined;
  if (!hasRow(service)) return [...services, { service, firing, resolved }];
  return services.map((row) =>
    row.service === service ? { service, firing: row.firing + firing, resolved: row.resolved + resolved } : row,
  );
}

export function evolveTally(tally: Tally, event: IncidentEvent): Tally {
  const counted = (services: readonly ServiceCount[], quiet = false): Tally => ({
    services,
    spokenAt: quiet ? tally.spokenAt : [...tally.spokenAt, event.at].slice(-BURST),
  });
  switch (event.type) {
    case "alert_fired":
      return counted(add(tally, event.alert.service, event.stillFiring ? 0 : 1, 0), event.quiet);
    case "alert_resolved":
      return counted(add(tally, event.service, -1, 1), event.quiet);
    case "alert_split":
      return counted(add(tally, event.service, -1, 0), true);
    default:
      return tally;
  }
}

export const total = ({ services }: Tally, of: "firing" | "resolved"): number =>
  services.reduce((sum, row) => sum + row[of], 0);
