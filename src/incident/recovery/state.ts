import { after, MINUTE } from "../../lib/time.ts";
import type { EventOf, IncidentEvent } from "../events.ts";
import type { FixedCriteria } from "./criteria.ts";

export interface Recovery {
  criteria: FixedCriteria;
  /** Only samples taken from this time on count. */
  since: string;
  /** The action that began this watch, if one did. */
  afterActionId?: string;
  check?: EventOf<"recovery_checked">;
  /** Only proof clears this: neither a new watch nor the data going missing does. */
  seenFailing?: boolean;
}

const PROOF_LIFETIME = MINUTE;

export const hasFreshProof = (recovery: Recovery | undefined, now: Date): boolean =>
  recovery?.check?.verdict === "recovered" && now <= after(recovery.check.at, PROOF_LIFETIME);

export const isSeenFailing = (recovery: Recovery | undefined): boolean => recovery?.seenFailing === true;

export function evolveRecovery(recovery: Recovery | undefined, event: IncidentEvent): Recovery | undefined {
  const restarted = (): Recovery | undefined =>
    recovery && { ...recovery, since: event.at, afterActionId: undefined, check: undefined };
  switch (event.type) {
    case "recovery_watched":
      return {
        criteria: event.criteria,
        since: event.since ?? event.at,
        afterActionId: event.afterActionId,
        seenFailing: recovery?.seenFailing,
      };
    case "recovery_checked": {
      const seenFailing = event.verdict === "unverifiable" ? recovery?.seenFailing : event.verdict === "failing";
      return recovery && { ...recovery, check: event, seenFailing };
    }
    // A proof says nothing about what a later change, or a recurrence, has done.
    case "action_started":
      return event.followUp ? recovery : restarted();
    case "manual_change_recorded":
    case "undone_by_hand":
      return restarted();
    case "alert_fired":
      return recovery?.check?.verdict === "recovered" ? restarted() : recovery;
    case "merged_from":
      return event.episodes && recovery?.check?.verdict === "recovered" ? { ...recovery, check: undefined } : recovery;
    case "relapsed":
      return event.criteria && { criteria: { ...event.criteria, hasFailed: true }, since: event.at, seenFailing: true };
    case "status_changed":
      return event.from === "resolved" ? undefined : recovery;
    default:
      return recovery;
  }
}
