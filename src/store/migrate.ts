import { readdir, readFile } from "node:fs/promises";
import { z } from "zod";
import { SetupError } from "../incident/errors.ts";
import { EVENT_FORMAT } from "../incident/events.ts";
import { type Database, type Sql, select } from "./database.ts";

const FOLDER = new URL("./migrations/", import.meta.url);

const newer = (sign: string): SetupError =>
  new SetupError(`This store was written by a newer Sitrep (it has ${sign}). Upgrade Sitrep.`);

export const knownMigrations = async (): Promise<string[]> => (await readdir(FOLDER)).sort();

export async function appliedMigrations(sql: Sql): Promise<string[]> {
  const rows = await select(sql, z.object({ name: z.string() }), "SELECT name FROM sitrep_migrations");
  return rows.map(({ name }) => name).sort();
}

/** Applies those of `wanted` that the store has not seen, in the caller's transaction. */
export async function migrateTo(sql: Sql, wanted: readonly string[]): Promise<void> {
  await sql.query("SELECT pg_advisory_xact_lock(hashtext('sitrep migrations'))");
  await sql.query("CREATE TABLE IF NOT EXISTS sitrep_migrations (name text PRIMARY KEY)");
  const [known, applied] = [await knownMigrations(), await appliedMigrations(sql)];
  const foreign = applied.find((name) => !known.includes(name));
  if (foreign) throw newer(`migration ${foreign}`);

  for (const name of known.filter((file) => wanted.includes(file) && !applied.includes(file))) {
    await sql.query(await readFile(new URL(name, FOLDER), "utf8"));
    await sql.query("INSERT INTO sitrep_migrations VALUES ($1)", [name]);
  }
  const text = `SELECT format FROM events WHERE format > ${EVENT_FORMAT} ORDER BY format LIMIT 1`;
  const [event] = await select(sql, z.object({ format: z.int() }), text);
  if (event) throw newer(`events in format ${event.format}`);
}

/** Brings the store up to date, all together or not at all. */
export const migrate = (db: Database): Promise<void> =>
  db.transaction(async (sql) => migrateTo(sql, await knownMigrations()));
