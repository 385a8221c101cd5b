// The embedded store belongs to one process. This socket lends it to the commands of the same user.
import { once } from "node:events";
import { chmod, mkdtemp, rename, rm } from "node:fs/promises";
import { connect, createServer, type Socket } from "node:net";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { deserialize, serialize } from "node:v8";
import { Mutex } from "async-mutex";
import { z } from "zod";
import { messageOf, SetupError } from "../../lib/errors.ts";
import type { Database, Sql } from "../database.ts";
import { withShortPath } from "./short-path.ts";

const NAME = "store.sock";
// An open transaction holds the bot's only connection.
const IDLE_IN_TRANSACTION_MS = 10_000;

const Statement = z.object({ text: z.string(), params: z.array(z.unknown()).optional() });
const Reply = z.union([z.object({ rows: z.array(z.unknown()) }), z.object({ error: z.string() })]);

/** One message a line, in V8's format because JSON would turn dates into strings. */
function messagesOn(socket: Socket): { send(message: unknown): void; next(): Promise<unknown> } {
  const reader = createInterface({ input: socket }).on("error", () => reader.close());
  const lines = reader[Symbol.asyncIterator]();
  socket.on("error", () => {}).on("close", () => reader.close());
  return {
    send: (message) => void socket.write(`${serialize(message).toString("base64")}\n`),
    async next() {
      const line = await lines.next();
      if (line.done) throw new SetupError("The connection to the running Sitrep closed. Try again.");
      return deserialize(Buffer.from(line.value, "base64"));
    },
  };
}

async function serve(db: Database, socket: Socket): Promise<never> {
  const { send, next } = messagesOn(socket);
  const failure = (error: unknown): z.infer<typeof Reply> => ({ error: messageOf(error) });
  const answer = (sql: Sql, { text, params }: z.infer<typeof Statement>): Promise<z.infer<typeof Reply>> =>
    sql.query(text, params).then(({ rows }) => ({ rows }), failure);

  async function untilCommit(sql: Sql): Promise<z.infer<typeof Reply>> {
    send({ rows: [] });
    for (;;) {
      const idle = setTimeout(() => socket.destroy(), IDLE_IN_TRANSACTION_MS);
      const statement = Statement.parse(await next().finally(() => clearTimeout(idle)));
      if (statement.text === "COMMIT") return { rows: [] };
      if (statement.text === "ROLLBACK") throw new Error("Rolled back");
      send(await answer(sql, statement));
    }
  }

  for (;;) {
    const statement = Statement.parse(await next());
    send(await (statement.text === "BEGIN" ? db.transaction(untilCommit).catch(failure) : answer(db, statement)));
  }
}

/** Returns the way to stop. Only the holder of the data folder's lock may call this. */
export async function shareStore(db: Database, dataDir: string): Promise<() => Promise<void>> {
  const clients = new Set<Socket>();
  const server = createServer((socket) => {
    clients.add(socket.on("close", () => clients.delete(socket)));
    serve(db, socket).catch(() => socket.destroy());
  });
  // Bound in a private folder and then moved, so that it is never open to others.
  const draft = join(await mkdtemp(join(dataDir, "socket-")), NAME);
  try {
    await withShortPath(draft, (path) => once(server.listen(path), "listening"));
    await chmod(draft, 0o600);
    await rename(draft, join(dataDir, NAME));
  } finally {
    await rm(dirname(draft), { recursive: true, force: true });
  }
  return async () => {
    await rm(join(dataDir, NAME), { force: true });
    for (const client of clients) client.destroy();
    await once(server.close(), "close");
  };
}

/** Undefined when no bot is listening. */
export async function connectToRunningBot(dataDir: string): Promise<Database | undefined> {
  const socket = await withShortPath(join(dataDir, NAME), async (path) => {
    const connecting = connect(path);
    await once(connecting, "connect");
    return connecting;
  }).catch((error: NodeJS.ErrnoException) => {
    if (error.code === "ENOENT" || error.code === "ECONNREFUSED") return undefined;
    throw new SetupError(
      `Cannot reach the store in ${dataDir} (${error.code}). Run this as the user that runs Sitrep.`,
    );
  });
  if (!socket) return undefined;

  const { send, next } = messagesOn(socket);
  const turns = new Mutex();
  const ask: Sql["query"] = async (text, params) => {
    send({ text, params });
    const reply = Reply.parse(await next());
    if ("error" in reply) throw new Error(reply.error);
    return reply;
  };

  return {
    query: (text, params) => turns.runExclusive(() => ask(text, params)),
    transaction: (work) =>
      turns.runExclusive(async () => {
        await ask("BEGIN");
        const result = await work({ query: ask }).catch(async (error: unknown) => {
          await ask("ROLLBACK").catch(() => {});
          throw error;
        });
        await ask("COMMIT");
        return result;
      }),
    queuePool() {
      throw new Error("The queue belongs to the running bot");
    },
    close: async () => void socket.destroy(),
  };
}
