import type { PgPool } from "bullmq";
import type { z } from "zod";
import { SetupError } from "../lib/errors.ts";

/** The store takes no statement until there is room. The message is public, so it holds no path. */
export class DiskFull extends SetupError {}

export interface Sql {
  /** With no parameters, the text may hold several statements. */
  query(text: string, params?: readonly unknown[]): Promise<{ rows: unknown[] }>;
}

export interface Database extends Sql {
  transaction<T>(work: (sql: Sql) => Promise<T>): Promise<T>;
  /** Whether a pooler such as PgBouncer stands in between, through which no notification comes. */
  pooled?: boolean;
  /** A pool with BullMQ's schema on its search path. The caller ends it. */
  queuePool(): PgPool;
  close(): Promise<void>;
}

export async function select<Row>(sql: Sql, row: z.ZodType<Row>, text: string, params?: unknown[]): Promise<Row[]> {
  const { rows } = await sql.query(text, params);
  return rows.map((value) => row.parse(value));
}

/**
 * Waits for steps of a transaction that were sent without waiting for each other, which saves round trips. They still
 * run in order. If one fails, the others end first, so that none of their statements follows the rollback.
 */
export async function together<Results extends unknown[]>(
  ...steps: { [Index in keyof Results]: Promise<Results[Index]> }
): Promise<Results> {
  await Promise.allSettled(steps);
  return Promise.all(steps) as Promise<Results>;
}

/** SQL for the store's own time, plus a parameter's milliseconds. */
export const nowPlusMs = (parameter: string): string => `now() + ${parameter}::integer * interval '1 millisecond'`;
