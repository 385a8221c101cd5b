import { z } from "zod";
import { inMs, type Sql, select } from "./database.ts";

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

export function createPace(sql: Sql): Pace {
  let asked = 0;
  return {
    async admit(limits) {
      if (++asked % SWEEP_EVERY === 0) await sql.query(SWEEP);
      const text = "SELECT slack_admit($1::text::jsonb) AS ms";
      return (await select(sql, Wait, text, [JSON.stringify(limits)]))[0]?.ms ?? 0;
    },

    async hold(bucket, ms) {
      await sql.query(
        `INSERT INTO slack_pace VALUES ($1, '{}', ${inMs("$2")})
         ON CONFLICT (bucket) DO UPDATE SET held_until = greatest(slack_pace.held_until, excluded.held_until)`,
        [bucket, ms],
      );
    },
  };
}
