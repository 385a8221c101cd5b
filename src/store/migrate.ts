import { readdir, readFile } from "node:fs/promises";
import { z } from "zod";
import { SetupError } from "../incident/errors.ts";
import { type Database, select } from "./database.ts";

const FOLDER = new URL("./migrations/", import.meta.url);

/** Applies, in order and all together or not at all, the numbered files that this store has not seen. */
export async function migrate(db: Database): Promise<void> {
  const known = (await readdir(FOLDER)).sort();
  await db.transaction(async (sql) => {
    await sql.query("SELECT pg_advisory_xact_lock(hashtext('sitrep migrations'))");
    await sql.query("CREATE TABLE IF NOT EXISTS sitrep_migrations (name text PRIMARY KEY)");
    const rows = await select(sql, z.object({ name: z.string() }), "SELECT name FROM sitrep_migrations");
    const applied = rows.map(({ name }) => name);

    const foreign = applied.find((name) => !known.includes(name));
    if (foreign) {
      throw new SetupError(`This store was written by a newer Sitrep (it has migration ${foreign}). Upgrade Sitrep.`);
    }
    for (const name of known.filter((file) => !applied.includes(file))) {
      await sql.query(await readFile(new URL(name, FOLDER), "utf8"));
      await sql.query("INSERT INTO sitrep_migrations VALUES ($1)", [name]);
    }
  });
}
