import { createPostgresBackend, Queue, runMigrations, Worker } from "bullmq";
import { Redis } from "ioredis";
import type { Lane } from "../incident/work.ts";
import type { Logger } from "../observability/logger.ts";
import type { Database } from "../store/database.ts";
import type { Ticket } from "../store/pending-work.ts";

interface Closable {
  on(event: "error", listener: (error: Error) => void): unknown;
  close(force?: boolean): Promise<void>;
}

export interface LaneQueue extends Closable {
  addBulk(jobs: { name: string; data: Ticket; opts: { jobId: string } }[]): Promise<unknown>;
}

export type LaneWorker = Closable;

export type Processor = (job: { data: unknown }) => Promise<void>;

/** BullMQ on one of its two backends. */
export interface Broker {
  queue(lane: Lane): LaneQueue;
  worker(lane: Lane, concurrency: number, processor: Processor): LaneWorker;
  close(): Promise<void>;
}

// Results and retries live in the store. A finished job must leave, or its id would block the next one.
const QUEUE = { defaultJobOptions: { removeOnComplete: true, removeOnFail: true } };
const WORKER = { lockDuration: 10_000, stalledInterval: 5000 };
const queueName = (lane: Lane): string => `sitrep-${lane}`;

export function redisBroker(url: string, log: Logger): Broker {
  const connection = new Redis(url, { maxRetriesPerRequest: null, retryStrategy: (n) => Math.min(n * 200, 2000) });
  connection.on("error", (err) => log.warn({ err }, "Redis is unreachable"));
  return {
    queue: (lane) => new Queue(queueName(lane), { ...QUEUE, connection }),
    worker: (lane, concurrency, processor) =>
      new Worker(queueName(lane), processor, { ...WORKER, concurrency, connection }),
    close: async () => connection.disconnect(),
  };
}

export async function postgresBroker(db: Database): Promise<Broker> {
  const connection = db.queuePool();
  const client = await connection.connect();
  await runMigrations(client).finally(() => client.release());
  return {
    queue: (lane) => new Queue(queueName(lane), { ...QUEUE, connection }, createPostgresBackend),
    worker: (lane, concurrency, processor) =>
      new Worker(queueName(lane), processor, { ...WORKER, concurrency, connection }, createPostgresBackend),
    close: () => connection.end(),
  };
}
