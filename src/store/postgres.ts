import { setImmediate as nextTurn } from "node:timers/promises";
import { Mutex } from "async-mutex";
import pg from "pg";
import type { Logger } from "../observability/logger.ts";
import { type Database, type Sql, together } from "./database.ts";

// Intake's connection is idle between alerts. By default it is first probed after two hours, when a firewall has long
// forgotten it, and the next alert would hang on it.
const KEEP_ALIVE = { keepAlive: true, keepAliveInitialDelayMillis: 30_000 };

/** Statements that are sent in the same tick leave in one write, which wakes the server once. */
const inFewWrites = (client: pg.PoolClient): Sql => ({
  query(text, params) {
    const { stream } = client.connection;
    stream.cork();
    process.nextTick(() => stream.uncork());
    return client.query(text, params && [...params]);
  },
});

export function connectPostgres(connectionString: string, log: Logger): Database {
  const createPool = (config: pg.PoolConfig): pg.Pool => {
    const created = new pg.Pool({ connectionString, connectionTimeoutMillis: 2000, ...KEEP_ALIVE, ...config });
    created.on("error", (err) => log.warn({ err }, "An idle PostgreSQL connection broke"));
    // A connection that breaks while it is checked out fails its query; unheard, it would also end the process.
    created.on("connect", (client) => client.on("error", () => {}));
    return created;
  };
  // Some connections stay open: a new one must plan everything again, and the first alert would wait for that.
  const session = { pipeline: true, query_timeout: 15_000, idle_in_transaction_session_timeout: 15_000 };
  const statements = createPool({ ...session, min: 3 });
  // Intake is a transaction. With a pool of its own, it never queues behind the statements of a burst of jobs.
  const transactions = createPool({ ...session, min: 1, max: 4 });
  // One statement starts in each turn of the event loop, which keeps turns short in a burst of jobs. Node accepts one
  // connection a turn, so long turns would leave senders waiting at the door.
  const turns = new Mutex();

  return {
    async query(text, params) {
      await turns.runExclusive(() => nextTurn());
      return statements.query(text, params && [...params]);
    },
    async transaction(work) {
      const client = await transactions.connect();
      try {
        const sql = inFewWrites(client);
        const [, result] = await together(sql.query("BEGIN"), work(sql));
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
    close: async () => void (await Promise.all([statements.end(), transactions.end()])),
  };
}
