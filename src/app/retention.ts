import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { removeFolder } from "../fix/run-on-copy.ts";
import { after } from "../lib/time.ts";
import type { Logger } from "../observability/logger.ts";
import type { Sql } from "../store/database.ts";

const DAY_MS = 86_400_000;
const EVERY_MS = 15 * 60_000;
const BATCH = 2000;

// What made an alert private stays, since a later report of it may not say so again.
const OLD_LINKS = `DELETE FROM alert_links WHERE name IN (
  SELECT name FROM alert_links JOIN incidents ON id = incident_id
  WHERE ended_at < $1 AND touched_at < $1 AND NOT (private AND name ~ '^(alert|private) ') LIMIT ${BATCH}) RETURNING 1`;
const OLD_CHANGES = `DELETE FROM changes WHERE key IN (SELECT key FROM changes WHERE at < $1 LIMIT ${BATCH}) RETURNING 1`;

/** Removes what grows beside the incidents' records. Several processes may do so at once. */
export async function removeOlderThan(cutoff: Date, sql: Sql, dataDir: string): Promise<void> {
  for (const text of [OLD_LINKS, OLD_CHANGES]) {
    while ((await sql.query(text, [cutoff.toISOString()])).rows.length === BATCH);
  }
  for (const folder of ["clones", "fixes"].map((name) => join(dataDir, name))) {
    for (const name of await readdir(folder).catch(() => [])) {
      const path = join(folder, name);
      if ((await stat(path)).mtime < cutoff) await removeFolder(path);
    }
  }
}

/** Returns the way to stop. */
export function startRetention(days: number, sql: Sql, dataDir: string, log: Logger): () => Promise<void> {
  const timer = setInterval(() => {
    removeOlderThan(after(new Date(), -days * DAY_MS), sql, dataDir).catch((err: unknown) =>
      log.warn({ err }, "Could not remove what is past retention.days"),
    );
  }, EVERY_MS);
  return async () => clearInterval(timer);
}
