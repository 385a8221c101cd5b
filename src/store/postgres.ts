import pg from "pg";
import type { Logger } from "../observability/logger.ts";
import { type Database, type Sql, together } from "./database.ts";

export function connectPostgres(connectionString: string, log: Logger): Database {
  const createPool = (config: pg.PoolConfig): pg.Pool => {
    const created = new pg.Pool({ connectionString, connectionTimeoutMillis: 2000, keepAlive: true, ...config });
    created.on("error", (err) => log.warn({ err }, "An idle PostgreSQL connection broke"));
    // A connection that breaks while it is checked out fails its query; unheard, it would also end the process.
    created.on("connect", (client) => client.on("error", () => {}));
    return created;
  };
  // A few connections stay open: a new one must plan everything again, and the first alert would wait for that.
  const pool = createPool({
    min: 4,
    pipeline: true,
    query_timeout: 15_000,
    idle_in_transaction_session_timeout: 15_000,
  });
  const over = (client: pg.Pool | pg.PoolClient): Sql => ({
    query: (text, params) => client.query(text, params && [...params]),
  });

  return {
    ...over(pool),
    async transaction(work) {
      const client = await pool.connect();
      try {
        const [, result] = await together(client.query("BEGIN"), work(over(client)));
        await client.query("COMMIT");
        client.release();
        return result;
      } catch (error) {
        // Dropping the connection rolls back, and works when a ROLLBACK would hang.
        client.release(true);
        throw error;
      }
    },
    // The queue may lose anything, so its commits need not wait for the disk.
    queuePool: () => createPool({ options: "-c search_path=bullmq -c synchronous_commit=off" }),
    close: () => pool.end(),
  };
}
