import { createPostgresBackend, type JobsOptions, Queue, runMigrations, Worker, type WorkerOptions } from "bullmq";
import { LANES, type Lane } from "../incident/work.ts";
import { withDeadline } from "../lib/deadline.ts";
import type { Logger } from "../observability/logger.ts";
import type { Database } from "../store/database.ts";
import type { JobRef } from "../store/pending-work.ts";
import { connectRedis } from "./redis.ts";

interface Closable {
  on(event: "error", listener: (error: Error) => void): unknown;
  close(force?: boolean): Promise<void>;
}

export interface LaneQueue extends Closable {
  add(name: string, data: JobRef, opts: JobsOptions): Promise<unknown>;
  addBulk(jobs: { name: string; data: JobRef; opts: JobsOptions }[]): Promise<unknown>;
}

type Processor = (job: { data: unknown; attemptsMade: number }) => Promise<void>;

/** BullMQ on one of its two backends. */
export interface Broker {
  queue(lane: Lane): Promise<LaneQueue>;
  worker(lane: Lane, options: Omit<WorkerOptions, "connection">, processor: Processor): Promise<Closable>;
  /** False while it is known to be down, when a job added would only pile up in memory. */
  isConnected(): boolean;
  ping(): Promise<unknown>;
  close(): Promise<void>;
}

// A finished job must leave, or its id would block the next one. Whether to try again is the runner's to say.
const QUEUE = {
  defaultJobOptions: {
    removeOnComplete: true,
    removeOnFail: true,
    attempts: 2 ** 30,
    backoff: { type: "custom" },
    stackTraceLimit: 0,
  },
  streams: { events: { maxLen: 100 } },
};
const CLOSE_MS = 2000;
const POLL_SECONDS = 0.25;
const queueName = (lane: Lane): string => `sitrep-${lane}`;
/** The braces keep a queue's keys on one node of a Cluster. */
export const redisQueueName = (name: string): string => `{sitrep-${name}}`;

function logged<Part extends Closable>(part: Part, log: Logger): Part {
  part.on("error", (err) => log.debug({ err }, "Queue error"));
  return part;
}

/** BullMQ waits for ever on a backend that is down. It holds nothing that the store does not, so it can be left. */
export async function closeAll(parts: Closable[], broker: Broker, log: Logger): Promise<void> {
  const closing = Promise.all(parts.map((part) => part.close(!broker.isConnected())));
  await withDeadline(CLOSE_MS, () => closing).catch((err: unknown) => log.warn({ err }, "Left the queue unclosed"));
}

export async function redisBroker(url: string, log: Logger): Promise<Broker> {
  const { connection } = await connectRedis(url);
  let reported = false;
  connection.on("error", (err) => {
    if (!reported) log.warn({ err }, "Redis is unreachable");
    reported = true;
  });
  connection.on("ready", () => {
    if (reported) log.info("Redis is back");
    reported = false;
  });
  const isConnected = (): boolean => connection.status === "ready";
  return {
    queue: async (lane) => logged(new Queue(redisQueueName(lane), { ...QUEUE, connection }), log),
    worker: async (lane, options, processor) =>
      logged(new Worker(redisQueueName(lane), processor, { ...options, connection }), log),
    isConnected,
    async ping() {
      if (!isConnected()) throw new Error("Redis is unreachable");
      // Each queue's own node must answer.
      await Promise.all(LANES.map((lane) => connection.exists(`bull:${redisQueueName(lane)}:meta`)));
    },
    close: async () => connection.disconnect(),
  };
}

export async function postgresBroker(db: Database, log: Logger): Promise<Broker> {
  const connection = db.queuePool();
  const client = await connection.connect();
  await runMigrations(client).finally(() => client.release());
  // BullMQ keeps the outcome of its first look at the schema for good, so a failure there must fail the start.
  return {
    async queue(lane) {
      const queue = logged(new Queue(queueName(lane), { ...QUEUE, connection }, createPostgresBackend), log);
      await queue.waitUntilReady();
      return queue;
    },
    async worker(lane, options, processor) {
      const settings = { ...options, connection, autorun: false, ...(db.pooled && { drainDelay: POLL_SECONDS }) };
      const worker = logged(new Worker(queueName(lane), processor, settings, createPostgresBackend), log);
      await worker.waitUntilReady();
      worker.run().catch((err: unknown) => log.error({ err, lane }, "A queue's worker has stopped"));
      return worker;
    },
    isConnected: () => true,
    ping: () => connection.query("SELECT 1"),
    close: () => withDeadline(CLOSE_MS, () => connection.end(), { subject: "The queue" }),
  };
}
