import { groupsOf } from "../lib/collections.ts";
import { type ChangeRow, type IncidentRecord, momentsOf } from "./record/record.ts";
import { timeOf } from "./timestamps.ts";

type Finding = { citation: string; reason?: string };

export interface Change extends ChangeRow {
  /** `prior`: from before the incident. `undo`: the rollback of another. `aside`: read-only, or a follow-up. */
  role: "prior" | "remedy" | "undo" | "aside";
  rows: ChangeRow[];
  /** The row that gives its status now. An undo that was never run changes nothing. */
  last: ChangeRow;
  /** The row on which it succeeded. */
  done?: ChangeRow;
  /** The check that found its postcondition not met. */
  unmet?: Finding;
  /** The check that found the metric still failing, when this was the latest remedy and none passed later. */
  stillFailing?: Finding;
}

function roleOf({ incident }: IncidentRecord, { id, type, ref, executedAt, mergedFrom }: ChangeRow): Change["role"] {
  if (ref !== undefined || (!mergedFrom && timeOf(executedAt) < timeOf(incident.createdAt))) return "prior";
  if (type.startsWith("rollback") || id.startsWith("rollback-")) return "undo";
  return type === "follow-up" || type === "safe-action" ? "aside" : "remedy";
}

/** Oldest first. */
export function changesIn(record: IncidentRecord): Change[] {
  const postconditions = momentsOf(record, "action_checked").filter(({ stage }) => stage === "postcondition");
  const changes = groupsOf(record.changelog, ({ id }) => id)
    .map(
      ({ first, last, rows }): Change => ({
        ...first,
        role: roleOf(record, first),
        rows,
        last: rows.findLast(({ undoNotRun }) => !undoNotRun) ?? first,
        done: rows.find(({ status }) => status === "executed"),
        unmet:
          postconditions.findLast(({ actionId, outcome }) => actionId === first.id && outcome !== "pass") ??
          (last.postconditionUnmet === undefined
            ? undefined
            : { citation: last.citation, reason: last.postconditionUnmet }),
        stillFailing: last.metricStillFailing ? last : undefined,
      }),
    )
    .sort((a, b) => timeOf(a.executedAt) - timeOf(b.executedAt) || 0);

  for (const check of record.checks) {
    const isEarlier = ({ seq = Infinity, executedAt }: ChangeRow): boolean =>
      check.seq ? seq < check.seq : timeOf(executedAt) <= timeOf(check.timestamp);
    const latest = changes.findLast(({ role, done }) => role === "remedy" && done && isEarlier(done));
    if (latest) latest.stillFailing = check.outcome === "failing" ? check : undefined;
  }
  return changes;
}

/** It ran, and nothing showed that it had not helped. */
export const didItsJob = ({ done, unmet, stillFailing }: Change): boolean => Boolean(done && !unmet && !stillFailing);

export const isInPlace = ({ done, last }: Change): boolean => done !== undefined && last.status !== "rolled-back";

export const ranUnchecked = ({ role, risky, precondition }: Change): boolean =>
  role === "remedy" && risky === true && precondition !== "pass";

/** A command that Sitrep ran in an earlier incident goes by that incident's id and its own. */
export const isEarlierRemedy = ({ ref = "" }: Change): boolean => /^inc-[\w-]+\/\w+$/.test(ref);
