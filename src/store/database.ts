import type { PgPool } from "bullmq";
import type { z } from "zod";

export interface Sql {
  /** With no parameters, the text may hold several statements. */
  query(text: string, params?: readonly unknown[]): Promise<{ rows: unknown[] }>;
}

export interface Database extends Sql {
  transaction<T>(work: (sql: Sql) => Promise<T>): Promise<T>;
  /** A pool with BullMQ's schema on its search path. The caller ends it. */
  queuePool(): PgPool;
  close(): Promise<void>;
}

export async function select<Row>(sql: Sql, row: z.ZodType<Row>, text: string, params?: unknown[]): Promise<Row[]> {
  const { rows } = await sql.query(text, params);
  return rows.map((value) => row.parse(value));
}

/**
 * Waits for two steps of a transaction that were sent without waiting for each other, which saves a round trip. They
 * still run in order. If one fails, the other ends first, so that none of its statements follows the rollback.
 */
export async function together<A, B>(first: Promise<A>, second: Promise<B>): Promise<[A, B]> {
  await Promise.allSettled([first, second]);
  return [await first, await second];
}

/** SQL for the store's own time, plus a parameter's milliseconds. */
export const inMs = (parameter: string): string => `now() + ${parameter}::integer * interval '1 millisecond'`;
