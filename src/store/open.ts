import { InputError, messageOf, SetupError } from "../lib/errors.ts";
import type { Logger } from "../observability/logger.ts";
import type { Database } from "./database.ts";
import { migrate } from "./migrate.ts";
import { connectPostgres } from "./postgres.ts";

export interface StoreLocation {
  databaseUrl?: string;
  dataDir: string;
}

export type Prepare = (db: Database) => Promise<unknown>;

/** The server if there is one, else the embedded default; migrated, unless `prepare` does something else. */
export async function openDatabase(
  { databaseUrl, dataDir }: StoreLocation,
  log: Logger,
  prepare: Prepare = migrate,
): Promise<Database> {
  let db: Database | undefined;
  try {
    db = databaseUrl
      ? await connectPostgres(databaseUrl, log)
      : await (await import("./embedded/pglite.ts")).openEmbedded(dataDir, log);
    await prepare(db);
    return db;
  } catch (error) {
    await db?.close();
    if (error instanceof SetupError || error instanceof InputError) throw error;
    throw new SetupError(`Cannot open the store at ${databaseUrl ? "DATABASE_URL" : dataDir}: ${messageOf(error)}`);
  }
}
