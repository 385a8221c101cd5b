import { after, MINUTE } from "../basics.ts";
import type { EventOf, IncidentEvent } from "../events.ts";
import type { Criteria } from "./criteria.ts";

export interface Recovery {
  criteria: Criteria;
  /** Only samples taken from this time on count. */
  since: string;
  check?: EventOf<"recovery_checked">;
}

const PROOF_LIFETIME = MINUTE;

export const hasFreshProof = (recovery: Recovery | undefined, now: Date): boolean =>
  recovery?.check?.verdict === "recovered" && now <= after(recovery.check.at, PROOF_LIFETIME);

export const isSeenFailing = (recovery: Recovery | undefined): boolean => recovery?.check?.verdict === "failing";

export function evolveRecovery(recovery: Recovery | undefined, event: IncidentEvent): Recovery | undefined {
  switch (event.type) {
    case "recovery_watched":
      return { criteria: event.criteria, since: event.at };
    case "recovery_checked":
      return recovery && { ...recovery, check: event };
    // A proof says nothing about what a later change, or a recurrence, has done.
    case "action_started":
      return recovery && { criteria: recovery.criteria, since: event.at };
    case "status_changed":
      return event.from === "resolved" ? undefined : recovery;
    default:
      return recovery;
  }
}
