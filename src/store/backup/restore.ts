import { z } from "zod";
import { cancelRequest } from "../../incident/actions/approval.ts";
import { isPending } from "../../incident/actions/state.ts";
import { SYSTEM } from "../../incident/basics.ts";
import { type Decider, schedule, sequence } from "../../incident/decision.ts";
import { stopFix } from "../../incident/fix/decide.ts";
import { EXECUTE } from "../../incident/work.ts";
import { InputError, messageOf, problemsOf, SetupError } from "../../lib/errors.ts";
import { type Database, type Sql, select } from "../database.ts";
import { createIncidentStore } from "../incidents.ts";
import { appliedMigrations, knownMigrations, migrateTo } from "../migrate.ts";
import { type Table, tablesOf, withKeysSuspended } from "./catalog.ts";
import type { Totals } from "./format.ts";
import type { Backup } from "./read.ts";

async function loadRows(sql: Sql, tables: Table[], backup: Backup): Promise<Totals> {
  const loaded: Totals = {};
  for await (const line of backup.lines()) {
    if ("totals" in line) {
      const short = Object.entries(line.totals).find(([name, total]) => (loaded[name] ?? 0) !== total);
      if (short) throw new InputError(`The backup is damaged: it does not hold the ${short[1]} rows of ${short[0]}.`);
      return line.totals;
    }
    const table = tables.find(({ name }) => name === line.table);
    if (!table) throw new InputError(`The backup holds the table ${line.table}, which is not one of Sitrep's.`);
    await sql.query(
      `INSERT INTO ${table.quoted} (${table.columns}) OVERRIDING SYSTEM VALUE
       SELECT ${table.columns} FROM jsonb_populate_recordset(NULL::${table.quoted}, $1::text::jsonb)`,
      [JSON.stringify(line.rows)],
    );
    loaded[line.table] = (loaded[line.table] ?? 0) + line.rows.length;
  }
  throw new InputError("The backup is cut short: its last line is missing.");
}

/** What was waiting when the backup was made may have run since, and must not run twice. */
const lapseRequests: Decider = (incident, context) => {
  const reason = "the store was restored from a backup, and it may have run since that was made";
  const lapses = incident.actions
    .filter(isPending)
    .map((action) => sequence(cancelRequest(action, "stopped", reason), schedule(EXECUTE)));
  const stops = incident.fixes.filter(({ phase }) => phase === "approval").map(({ id }) => stopFix(id, reason));
  return sequence(...lapses, ...stops)(incident, context);
};

export interface Restored {
  totals: Totals;
  lapsed: { incidentId: string; actionId: string; command: string }[];
}

async function restoreIn(db: Database, sql: Sql, backup: Backup): Promise<Restored> {
  // The rows go into the schema that they came from, and the later migrations then treat them as any store's.
  await migrateTo(sql, backup.header.migrations);
  const tables = await tablesOf(sql);
  for (const { name, quoted } of tables) {
    await sql.query(`LOCK TABLE ${quoted}`);
    const { rows } = await sql.query(`SELECT 1 FROM ${quoted} LIMIT 1`);
    if (rows.length > 0) throw new SetupError(`The store is not empty (it has ${name}). Restore into a new one.`);
  }
  if ((await appliedMigrations(sql)).length > backup.header.migrations.length) {
    throw new SetupError("The backup is from an older Sitrep. Restore it into a store that has never been started.");
  }
  const totals = await withKeysSuspended(sql, () => loadRows(sql, tables, backup));
  for (const { quoted, counters } of tables) {
    for (const { column, sequence: name } of counters) {
      await sql.query(`SELECT setval($1::text::regclass, max(${column})) FROM ${quoted}`, [name]);
    }
  }
  await migrateTo(sql, await knownMigrations());

  // Deciding reads the whole log, so every event is also shown to open.
  const incidents = createIncidentStore({ ...db, query: sql.query }, String, () => {});
  const lapsed: Restored["lapsed"] = [];
  for (const { id: incidentId } of await select(sql, z.object({ id: z.string() }), "SELECT id FROM incidents")) {
    const waiting = (await incidents.load(incidentId)).actions.filter(isPending);
    lapsed.push(...waiting.map(({ id: actionId, command }) => ({ incidentId, actionId, command })));
    await incidents.decide(incidentId, SYSTEM, lapseRequests);
  }
  return { totals, lapsed };
}

/** Fills an empty store, migrated or not: all of the backup, or nothing. */
export const restoreBackup = (db: Database, backup: Backup): Promise<Restored> =>
  db
    .transaction((sql) => restoreIn(db, sql, backup))
    .catch((error: unknown) => {
      if (error instanceof InputError || error instanceof SetupError) throw error;
      const cause =
        error instanceof z.ZodError ? `an event cannot be read (${problemsOf(error)[0]})` : messageOf(error);
      throw new SetupError(`Nothing was restored: ${cause}`);
    });
