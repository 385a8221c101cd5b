import { afterAll, beforeAll, onTestFinished } from "vitest";
import { connectPostgres } from "../../src/store/postgres.ts";
import { log } from "./logger.ts";
import { startPostgres } from "./programs.ts";

/** One server for the enclosing file or suite. */
export function usePostgres() {
  let postgres;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres?.remove());
  return new Proxy({}, { get: (_target, name) => postgres[name] });
}

/** A connection that ends with the test. */
export async function connect(url) {
  const db = await connectPostgres(url, log);
  onTestFinished(db.close);
  return db;
}
