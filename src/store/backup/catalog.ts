import { z } from "zod";
import { type Sql, select } from "../database.ts";

const Table = z.object({
  name: z.string(),
  /** Quoted for SQL, as are the columns. */
  quoted: z.string(),
  columns: z.array(z.string()),
  counters: z.array(z.object({ column: z.string(), sequence: z.string() })),
});
export type Table = z.infer<typeof Table>;

/** Read from the catalog, so that a new table is in every backup without a word here. Caches are left out. */
export const tablesOf = (sql: Sql): Promise<Table[]> =>
  select(
    sql,
    Table,
    `SELECT relname::text AS name, quote_ident(relname) AS quoted,
            jsonb_agg(quote_ident(attname) ORDER BY attnum) AS columns,
            coalesce(jsonb_agg(jsonb_build_object('column', quote_ident(attname), 'sequence', sequence))
                     FILTER (WHERE sequence IS NOT NULL), '[]') AS counters
     FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '',
          pg_get_serial_sequence(pg_class.oid::regclass::text, attname) AS sequence
     WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r' AND relpersistence = 'p'
       AND relname NOT IN ('sitrep_migrations', 'slack_identities')
     GROUP BY relname ORDER BY relname`,
  );

/** Runs `load` with no foreign keys, so that rows may come in any order, and then checks every key. */
export async function withKeysSuspended<T>(sql: Sql, load: () => Promise<T>): Promise<T> {
  const keys = await select(
    sql,
    z.object({ drop: z.string(), add: z.string() }),
    `SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) AS drop,
            format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) AS add
     FROM pg_constraint WHERE contype = 'f' AND connamespace = current_schema()::regnamespace`,
  );
  for (const { drop } of keys) await sql.query(drop);
  const result = await load();
  for (const { add } of keys) await sql.query(add);
  return result;
}
