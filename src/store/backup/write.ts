import { createWriteStream } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { PassThrough } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { z } from "zod";
import { type Database, type Sql, select } from "../database.ts";
import { appliedMigrations } from "../migrate.ts";
import { tablesOf } from "./catalog.ts";
import { BACKUP_FORMAT, type Header, type Totals } from "./format.ts";

// Small, because one artifact can hold megabytes.
const BATCH = 50;

async function* linesOf(sql: Sql, totals: Totals): AsyncGenerator<string> {
  const migrations = await appliedMigrations(sql);
  const header: Header = { sitrepBackup: BACKUP_FORMAT, createdAt: new Date().toISOString(), migrations };
  yield `${JSON.stringify(header)}\n`;
  for (const { name, quoted, columns } of await tablesOf(sql)) {
    await sql.query(
      `DECLARE backup CURSOR FOR SELECT to_jsonb(stored)::text AS json FROM (SELECT ${columns} FROM ${quoted}) AS stored`,
    );
    totals[name] = 0;
    for (;;) {
      const rows = await select(sql, z.object({ json: z.string() }), `FETCH ${BATCH} FROM backup`);
      if (rows.length === 0) break;
      totals[name] += rows.length;
      yield `{"table":${JSON.stringify(name)},"rows":[${rows.map(({ json }) => json)}]}\n`;
    }
    await sql.query("CLOSE backup");
  }
  yield `${JSON.stringify({ totals })}\n`;
}

/** Writes the store as it was at one instant. The file appears whole or not at all, readable by its owner alone. */
export async function writeBackup(db: Database, path: string): Promise<Totals> {
  const draft = `${path}.${process.pid}.partial`;
  const totals: Totals = {};
  try {
    await db.transaction(async (sql) => {
      await sql.query("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY");
      const file = createWriteStream(draft, { flags: "wx", mode: 0o600, flush: true });
      await pipeline(linesOf(sql, totals), path.endsWith(".gz") ? createGzip() : new PassThrough(), file);
    });
    await rename(draft, path);
    return totals;
  } finally {
    await rm(draft, { force: true });
  }
}
