import { say } from "../citations.ts";
import type { TableRow } from "../markdown.ts";
import type { Change, Story } from "../story.ts";
import { capitalised, clause, listed, utc } from "../wording.ts";

export const timeline = ({ record }: Story): TableRow[] =>
  record.timeline.map(({ timestamp, actor, source, summary, citation }) => ({
    cells: [utc(timestamp), actor ?? source, clause(summary)],
    citations: [citation],
  }));

const OUTCOMES: Record<string, string> = {
  pending: "Unknown",
  executed: "Succeeded",
  "rolled-back": "Undone",
  "rolled-back-failed": "Could not be undone",
};

const approverOf = ({ approvedBy, type }: Change): string =>
  approvedBy?.length ? listed(approvedBy) : type === "manual" ? "Made by hand" : "Not on record";

export const changesMade = ({ changes }: Story): TableRow[] =>
  changes.map((change) => {
    const { executedAt, id, description, command, inverse, last } = change;
    return {
      cells: [
        utc(executedAt),
        `${id}: ${clause(description)}`,
        command ? { code: command } : "Not on record",
        approverOf(change),
        inverse.command ? { code: inverse.command } : clause(inverse.description) || "Not on record",
        OUTCOMES[last.status] ?? capitalised(last.status),
      ],
      citations: say("", change, last).citations,
    };
  });

export const priorChanges = (story: Story): TableRow[] =>
  story.priorChanges.map(({ executedAt, type, service, ref, id, description, citation }) => ({
    cells: [utc(executedAt), `${type} ${ref ?? id}${service ? ` of ${service}` : ""}`, clause(description)],
    citations: [citation],
  }));
