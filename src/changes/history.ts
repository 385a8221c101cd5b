import { createHash } from "node:crypto";
import { z } from "zod";
import type { ChangeHistory, Redact } from "../incident/ports.ts";
import { Change } from "../incident/snapshot.ts";
import { truncate } from "../lib/text.ts";
import { redactEventFields } from "../redaction/event-fields.ts";
import { type Sql, select } from "../store/database.ts";
import type { ChangeReport } from "./sources.ts";

const MOST_RETURNED = 500;
const Row = z.object({ body: Change }).transform(({ body }) => body);

export interface Changes extends ChangeHistory {
  /** Returns the change as it was stored. A redelivery stores nothing new. */
  add(source: string, report: ChangeReport): Promise<Change>;
}

export function createChanges(sql: Sql, redact: Redact): Changes {
  async function deployBefore({ service, environment, timestamp }: Change): Promise<Change | undefined> {
    const text = `SELECT body FROM changes WHERE at < $1 AND body->>'kind' = 'deploy' AND body->>'service' = $2
                    AND body->>'environment' IS NOT DISTINCT FROM coalesce($3, body->>'environment')
                  ORDER BY at DESC LIMIT 1`;
    return (await select(sql, Row, text, [timestamp, service ?? null, environment ?? null]))[0];
  }

  return {
    async between(start, end) {
      const text = `SELECT body FROM changes WHERE at BETWEEN $1 AND $2 ORDER BY at DESC, key LIMIT ${MOST_RETURNED}`;
      return (await select(sql, Row, text, [new Date(start).toISOString(), new Date(end).toISOString()])).reverse();
    },

    async add(source, report) {
      const change = Change.parse(
        redactEventFields({ ...report, timestamp: report.timestamp ?? new Date().toISOString() }, redact),
      );
      change.description = truncate(change.description, 1000);
      change.diff &&= truncate(change.diff, 20_000);
      const before = change.kind === "deploy" && !change.previousRef ? await deployBefore(change) : undefined;
      if (before) change.previousRef = before.ref === change.ref ? before.previousRef : before.ref;

      const identity = report.key ?? [change.kind, change.service, change.ref, change.timestamp];
      const key = createHash("sha256")
        .update(JSON.stringify([source, identity]))
        .digest("hex");
      await sql.query("INSERT INTO changes VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", [
        key,
        change.timestamp,
        JSON.stringify(change),
      ]);
      return change;
    },
  };
}
