import { EventEmitter } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { PGlite } from "@electric-sql/pglite";
import { Mutex } from "async-mutex";
import type { PgPool, PgPoolClient, PgQueryResult } from "bullmq";
import type { Logger } from "../../observability/logger.ts";
import type { Database } from "../database.ts";
import { openDurably, syncFolder, syncPath, watchDiskSpace } from "./disk.ts";
import { lockFolder } from "./folder-lock.ts";
import { createVacuum } from "./vacuum.ts";

const VACUUM_EVERY_MS = 60_000;
/** These take no room to speak of, and a transaction must be able to end. */
const TRANSACTION_CONTROL = new Set(["BEGIN", "COMMIT", "ROLLBACK"]);

type Query = <Row>(text: string, params?: readonly unknown[]) => Promise<PgQueryResult<Row>>;

/** Built aside and renamed, so that a first start cut short leaves no half-made database. */
async function create(path: string): Promise<void> {
  const draft = `${path}.new`;
  await rm(draft, { recursive: true, force: true });
  await (await PGlite.create(draft)).close();
  syncFolder(draft);
  await rename(draft, path);
  syncPath(dirname(path));
}

/** Presents the one connection as the pool that BullMQ expects. */
function asPool(db: PGlite, run: Query, turns: Mutex): PgPool {
  const query: Query = (text, params) => turns.runExclusive(() => run(text, params));

  const connect = async (): Promise<PgPoolClient> => {
    const client = new EventEmitter();
    const stopListening = db.onNotification((channel, payload) => client.emit("notification", { channel, payload }));
    let endTransaction: (() => void) | undefined;
    const inSession: Query = async (text, params) => {
      if (text === "BEGIN") endTransaction = await turns.acquire();
      if (!endTransaction) return query(text, params);
      try {
        return await run(text, params);
      } finally {
        if (text === "COMMIT" || text === "ROLLBACK") {
          endTransaction();
          endTransaction = undefined;
        }
      }
    };
    return Object.assign(client, { query: inSession, release: stopListening });
  };

  return Object.assign(new EventEmitter().setMaxListeners(0), { query, connect, end: async () => {} });
}

/** PostgreSQL in this process. It has a single connection, so statements and whole transactions take turns. */
export async function openEmbedded(dataDir: string, log: Logger): Promise<Database> {
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  const requireRoom = watchDiskSpace(dataDir, log);
  const unlock = await lockFolder(dataDir);
  async function start(path: string): Promise<PGlite> {
    requireRoom();
    if (!existsSync(path)) {
      log.info("Creating the embedded database. This takes a few seconds, once.");
      await create(path);
    }
    return openDurably(path, log);
  }
  const db = await start(join(dataDir, "postgres")).catch(async (error: unknown) => {
    await unlock();
    throw error;
  });
  await db.exec("SET search_path TO public, bullmq");

  const turns = new Mutex();
  let commitMode = "on";
  const runner =
    (synchronousCommit: "on" | "off"): Query =>
    async <Row>(text: string, params?: readonly unknown[]) => {
      // Statements run on this thread. Back to back, they would keep Slack waiting for its acknowledgement.
      await nextTurn();
      if (!TRANSACTION_CONTROL.has(text)) requireRoom();
      if (commitMode !== synchronousCommit) await db.exec(`SET synchronous_commit = ${synchronousCommit}`);
      commitMode = synchronousCommit;
      const result = params?.length ? await db.query<Row>(text, [...params]) : (await db.exec(text)).at(-1);
      const rows = (result?.rows ?? []) as Row[];
      return { rows, rowCount: result?.affectedRows || rows.length };
    };
  const run = runner("on");

  const query: Query = (text, params) => turns.runExclusive(() => run(text, params));
  const vacuum = createVacuum({ query });
  const vacuuming = setInterval(() => {
    vacuum().catch((err: unknown) => db.closed || log.warn({ err }, "Could not vacuum the embedded database"));
  }, VACUUM_EVERY_MS).unref();

  return {
    query,
    transaction: (work) =>
      turns.runExclusive(async () => {
        await run("BEGIN");
        try {
          const inOrder = new Mutex();
          const result = await work({ query: (text, params) => inOrder.runExclusive(() => run(text, params)) });
          await run("COMMIT");
          return result;
        } catch (error) {
          await run("ROLLBACK");
          throw error;
        }
      }),
    // The queue may lose anything, so its commits need not wait for the disk.
    queuePool: () => asPool(db, runner("off"), turns),
    async close() {
      clearInterval(vacuuming);
      await turns
        .runExclusive(() => {
          // Closing writes a checkpoint. Without one, the next start replays the log.
          requireRoom();
          return db.close();
        })
        .finally(unlock);
    },
  };
}
