import { z } from "zod";
import { nowPlusMs, type Sql, select } from "./database.ts";

/** At most `calls` in any `ms`. With neither, only a hold applies. */
export interface Limit {
  bucket: string;
  calls?: number;
  ms?: number;
}

/** Sliding windows in the store, so that all workers together stay within a limit. */
export interface Pace {
  /** Counts a call under every limit and returns 0, or counts nothing and returns how long to wait. */
  admit(limits: Limit[]): Promise<number>;
  hold(bucket: string, ms: number): Promise<void>;
}

const Wait = z.object({ ms: z.int() });

const SWEEP_EVERY = 1000;
const SWEEP = `DELETE FROM slack_pace WHERE bucket IN (
  SELECT bucket FROM slack_pace WHERE greatest(calls[1], held_until) < now() - interval '5 minutes' FOR UPDATE SKIP LOCKED)`;
const FORGET_FUTURE = "DELETE FROM slack_pace WHERE bucket = ANY($1) AND clock_timestamp() < ANY(calls) RETURNING 1";

export function createPace(sql: Sql): Pace {
  let asked = 0;
  const admit = async (limits: Limit[]): Promise<number> =>
    (await select(sql, Wait, "SELECT slack_admit($1::text::jsonb) AS ms", [JSON.stringify(limits)]))[0]?.ms ?? 0;
  return {
    async admit(limits) {
      if (++asked % SWEEP_EVERY === 0) await sql.query(SWEEP);
      const waitMs = await admit(limits);
      // A call that lies in the future was counted before the clock was put back.
      const isSuspect = limits.some(({ ms = Number.POSITIVE_INFINITY }) => waitMs > ms);
      return isSuspect && (await sql.query(FORGET_FUTURE, [limits.map(({ bucket }) => bucket)])).rows.length > 0
        ? admit(limits)
        : waitMs;
    },

    async hold(bucket, ms) {
      await sql.query(
        `INSERT INTO slack_pace VALUES ($1, '{}', ${nowPlusMs("$2")})
         ON CONFLICT (bucket) DO UPDATE SET held_until = greatest(slack_pace.held_until, excluded.held_until)`,
        [bucket, ms],
      );
    },
  };
}
