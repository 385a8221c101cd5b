import { EventEmitter } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import { TLSSocket } from "node:tls";
import { Mutex } from "async-mutex";
import type { PgPool } from "bullmq";
import pg from "pg";
import { messageOf } from "../lib/errors.ts";
import type { Logger } from "../observability/logger.ts";
import { type Database, type Sql, together } from "./database.ts";
import { tlsAttempts } from "./postgres-tls.ts";

// Intake's connection is idle between alerts. By default it is first probed after two hours, when a firewall has long
// forgotten it, and the next alert would hang on it.
const CONNECTION = { connectionTimeoutMillis: 2000, keepAlive: true, keepAliveInitialDelayMillis: 30_000 };
const PIPELINED = { pipeline: true, query_timeout: 15_000 };
// Settings go with each transaction, since a pooler keeps none between two.
const BEGIN = "BEGIN; SET LOCAL idle_in_transaction_session_timeout = 15000";
// The queue may lose anything, so its commits need not wait for the disk.
const QUEUE_SETTINGS = ["search_path=bullmq", "synchronous_commit=off"];

/** How the server was reached. */
export interface Route {
  connectionString: string;
  encrypted: boolean;
  pooled: boolean;
}

async function probe(connectionString: string): Promise<Route> {
  const client = new pg.Client({ connectionString, ...CONNECTION, ...PIPELINED }).on("error", () => {});
  try {
    await client.connect();
    // A pooler makes up the process id that it greets a client with.
    const greeted = "processID" in client ? client.processID : undefined;
    const { rowCount } = await client.query("SELECT WHERE pg_backend_pid()::text = $1", [String(greeted)]);
    return { connectionString, encrypted: client.connection.stream instanceof TLSSocket, pooled: rowCount === 0 };
  } finally {
    client.end().catch(() => {});
  }
}

export async function findRoute(url: string): Promise<Route> {
  const errors: unknown[] = [];
  for (const attempt of tlsAttempts(url, process.env)) {
    try {
      return await probe(attempt);
    } catch (error) {
      errors.push(error instanceof AggregateError ? error.errors[0] : error);
    }
  }
  throw errors.find((error) => !messageOf(error).includes("does not support SSL")) ?? errors[0];
}

/** Statements that are sent in the same tick leave in one write, which wakes the server once. */
const inFewWrites = (client: pg.PoolClient): Sql => ({
  query(text, params) {
    const { stream } = client.connection;
    stream.cork();
    process.nextTick(() => stream.uncork());
    return client.query(text, params && [...params]);
  },
});

async function inTransaction<T>(pool: pg.Pool, begin: string, work: (sql: Sql) => Promise<T>): Promise<T> {
  const client = await pool.connect();
  try {
    const sql = inFewWrites(client);
    const [, result] = await together(sql.query(begin), work(sql));
    await client.query("COMMIT");
    client.release();
    return result;
  } catch (error) {
    // Dropping the connection rolls back, and works when a ROLLBACK would hang.
    client.release(true);
    throw error;
  }
}

/** BullMQ expects a session of its own. Through a pooler each statement brings its settings, and nothing listens. */
function withoutSessions(pool: pg.Pool): PgPool {
  const begin = [BEGIN, ...QUEUE_SETTINGS.map((setting) => `SET LOCAL ${setting}`)].join("; ");
  const query = (text: string, params?: unknown[]): unknown =>
    inTransaction(pool, begin, (sql) => sql.query(text, params));
  async function connect(): Promise<unknown> {
    const client = await pool.connect();
    return Object.assign(new EventEmitter(), {
      query: async (text: string, params?: unknown[]) =>
        /^(UN)?LISTEN/.test(text) ? { rows: [] } : client.query(text, params),
      release: (destroy?: boolean) => client.release(destroy),
    });
  }
  return Object.assign(new EventEmitter().setMaxListeners(0), { query, connect, end: () => pool.end() }) as PgPool;
}

export async function connectPostgres(url: string, log: Logger): Promise<Database> {
  const { connectionString, pooled } = await findRoute(url);
  const createPool = (config: pg.PoolConfig): pg.Pool => {
    const created = new pg.Pool({ connectionString, ...CONNECTION, ...config });
    created.on("error", (err) => log.warn({ err }, "An idle PostgreSQL connection broke"));
    // A connection that breaks while it is checked out fails its query; unheard, it would also end the process.
    created.on("connect", (client) => client.on("error", () => {}));
    return created;
  };
  // Some connections stay open: a new one must plan everything again, and the first alert would wait for that.
  const statements = createPool({ ...PIPELINED, min: 3 });
  // Intake is a transaction. With a pool of its own, it never queues behind the statements of a burst of jobs.
  const transactions = createPool({ ...PIPELINED, min: 1, max: 4 });
  // One statement starts in each turn of the event loop, which keeps turns short in a burst of jobs. Node accepts one
  // connection a turn, so long turns would leave senders waiting at the door.
  const turns = new Mutex();

  return {
    async query(text, params) {
      await turns.runExclusive(() => nextTurn());
      return statements.query(text, params && [...params]);
    },
    transaction: (work) => inTransaction(transactions, BEGIN, work),
    pooled,
    queuePool: () =>
      pooled
        ? withoutSessions(createPool(PIPELINED))
        : createPool({ options: QUEUE_SETTINGS.map((setting) => `-c ${setting}`).join(" ") }),
    close: async () => void (await Promise.all([statements.end(), transactions.end()])),
  };
}
