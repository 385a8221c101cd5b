import { z } from "zod";
import { type JobKind, LANES, type Lane } from "../incident/work.ts";
import { nowPlusMs, type Sql, select } from "./database.ts";

/** All that the queue carries. */
export const JobRef = z.object({ id: z.string(), fencingToken: z.int() });
export type JobRef = z.infer<typeof JobRef>;

const Named = JobRef.extend({ kind: z.string(), lane: z.enum(LANES) });

/** The lowest priority runs first: an incident's severity, and after those the background. */
const Due = Named.extend({ priority: z.int() });
export type Due = z.infer<typeof Due>;

const Claim = Named.extend({ incidentId: z.string(), ref: z.string(), failures: z.int() });
export type Claim = z.infer<typeof Claim>;

const LaneLoad = z.object({
  lane: z.enum(LANES),
  due: z.int(),
  running: z.int(),
  failing: z.int(),
  waitedSeconds: z.number(),
});
/** `waitedSeconds` is how long the oldest due job has gone unclaimed. */
export type LaneLoad = z.infer<typeof LaneLoad>;

const DUE_SINCE = "greatest(run_at, held_until)";
const FREE_AND_DUE = "(run_at IS NULL OR run_at <= now()) AND (held_until IS NULL OR held_until <= now())";
const HELD = "id = $1::text::bigint AND fencing_token = $2";
const NAMED = `pending_work.id::text, fencing_token AS "fencingToken", kind, lane`;
/** So many jobs of a bulk request are due at once. The rest follow at its pace. */
const FIRST_BURST = 20;

/** The outbox: work that is owed, committed with the events that call for it, and each job's lease. */
export interface PendingWork {
  /** Work to hand over, the most urgent first. What nobody has claimed after `resendMs` is handed over again. */
  takeDue(limit: number, resendMs: number, lane?: Lane): Promise<Due[]>;
  load(): Promise<LaneLoad[]>;
  /** In the background, for each incident with a channel that is open or ended within a day, newest open one first. */
  askForRecentIncidents(job: JobKind, spacingMs: number): Promise<void>;
  isPendingForOpenIncident(job: JobKind): Promise<boolean>;
  /** For a process that knows it is the only one, and need not wait for its predecessor's leases to run out. */
  endLeases(): Promise<void>;
  claim(jobRef: JobRef, leaseMs: number): Promise<Claim | undefined>;
  /** False if the job has passed to another worker. */
  renew(claim: Claim, leaseMs: number): Promise<boolean>;
  complete(claim: Claim, againAt?: Date): Promise<void>;
  /** The queue tries it again after the delay. The outbox notes that, in case the queue is lost. */
  defer(claim: Claim, delayMs: number, failures: number): Promise<void>;
  giveBack(claim: Claim): Promise<void>;
  /** After the clock has been put back, moves each wait back with it. */
  followClock(): Promise<void>;
}

export const createPendingWork = (sql: Sql): PendingWork => ({
  // What the queue has never seen goes before what it is being sent again.
  takeDue: (limit, resendMs, lane) =>
    select(
      sql,
      Due,
      `UPDATE pending_work SET relayed_at = now(), timed_at = now() FROM (
         SELECT id, CASE WHEN background THEN 10
           ELSE (SELECT right(severity, 1)::integer FROM incidents WHERE id = incident_id) END AS priority
         FROM pending_work
         WHERE ${FREE_AND_DUE} AND (relayed_at IS NULL OR relayed_at <= ${nowPlusMs("$2")}) AND lane = coalesce($3, lane)
         ORDER BY relayed_at IS NOT NULL AND $2 < 0, priority, ${DUE_SINCE} LIMIT $1 FOR UPDATE SKIP LOCKED
       ) AS due WHERE pending_work.id = due.id RETURNING ${NAMED}, priority`,
      [limit, -resendMs, lane ?? null],
    ),

  load: () =>
    select(
      sql,
      LaneLoad,
      `SELECT lane, count(*) FILTER (WHERE ${FREE_AND_DUE})::integer AS due,
              count(*) FILTER (WHERE run_at IS NULL AND held_until > now())::integer AS running,
              count(*) FILTER (WHERE failures >= 3)::integer AS failing,
              greatest(0, extract(epoch FROM now() - min(${DUE_SINCE})))::float8 AS "waitedSeconds"
       FROM pending_work GROUP BY lane`,
    ),

  async askForRecentIncidents({ kind, lane }, spacingMs) {
    await sql.query(
      `INSERT INTO pending_work AS pending (incident_id, kind, ref, lane, background, run_at)
       SELECT id, $1, '', $2, true, ${nowPlusMs("$3")}
         * greatest(0, row_number() OVER (ORDER BY ended_at IS NOT NULL, number DESC) - ${FIRST_BURST})
       FROM incidents WHERE coalesce(ended_at, now()) > now() - interval '1 day' AND channel_id IS NOT NULL
       ON CONFLICT (incident_id, kind, ref) DO UPDATE SET run_at = least(pending.run_at, excluded.run_at)`,
      [kind, lane, spacingMs],
    );
  },

  async isPendingForOpenIncident({ kind }) {
    const text = `SELECT 1 FROM pending_work JOIN incidents ON incidents.id = incident_id
      WHERE kind = $1 AND ended_at IS NULL LIMIT 1`;
    return (await sql.query(text, [kind])).rows.length > 0;
  },

  async endLeases() {
    await sql.query(`UPDATE pending_work SET fencing_token = fencing_token + 1, held_until = now(), relayed_at = NULL`);
  },

  async claim({ id, fencingToken }, leaseMs) {
    // A deferred job counts as handed over until its wait ends, so the queue's clock decides when that is.
    const [claim] = await select(
      sql,
      Claim,
      `UPDATE pending_work
       SET fencing_token = fencing_token + 1, run_at = NULL, relayed_at = NULL, held_until = ${nowPlusMs("$3")}, timed_at = now()
       WHERE ${HELD} AND coalesce(held_until <= greatest(now(), relayed_at), true)
       RETURNING ${NAMED}, incident_id AS "incidentId", ref, failures`,
      [id, fencingToken, leaseMs],
    );
    return claim;
  },

  async renew({ id, fencingToken }, leaseMs) {
    const text = `UPDATE pending_work SET held_until = ${nowPlusMs("$3")}, timed_at = now() WHERE ${HELD} RETURNING id`;
    return (await sql.query(text, [id, fencingToken, leaseMs])).rows.length > 0;
  },

  async complete({ id, fencingToken }, againAt) {
    if (!againAt) {
      const text = `DELETE FROM pending_work WHERE ${HELD} AND run_at IS NULL RETURNING id`;
      if ((await sql.query(text, [id, fencingToken])).rows.length > 0) return;
    }
    await sql.query(
      `UPDATE pending_work SET held_until = NULL, relayed_at = NULL, failures = 0, timed_at = now(),
         fencing_token = fencing_token + 1, run_at = greatest(now(), least(run_at, $3::timestamptz))
       WHERE ${HELD}`,
      [id, fencingToken, againAt?.toISOString() ?? null],
    );
  },

  async defer({ id, fencingToken }, delayMs, failures) {
    await sql.query(
      `UPDATE pending_work
       SET run_at = now(), held_until = ${nowPlusMs("$3")}, relayed_at = ${nowPlusMs("$3")}, failures = $4, timed_at = now()
       WHERE ${HELD}`,
      [id, fencingToken, Math.ceil(delayMs), failures],
    );
  },

  async giveBack({ id, fencingToken }) {
    const text = `UPDATE pending_work
      SET fencing_token = fencing_token + 1, run_at = now(), held_until = NULL, relayed_at = NULL WHERE ${HELD}`;
    await sql.query(text, [id, fencingToken]);
  },

  async followClock() {
    await sql.query(
      `UPDATE pending_work SET run_at = run_at - (timed_at - now()), held_until = held_until - (timed_at - now()),
         relayed_at = NULL, timed_at = now()
       WHERE timed_at > clock_timestamp() + interval '1 second'`,
    );
  },
});

/** The ids of the incidents for which a job of this kind is pending, the longest waiting first. */
export async function incidentsWithPendingJob(sql: Sql, { kind }: JobKind): Promise<string[]> {
  const text = "SELECT incident_id AS id FROM pending_work WHERE kind = $1 GROUP BY 1 ORDER BY min(pending_work.id)";
  return (await select(sql, z.object({ id: z.string() }), text, [kind])).map(({ id }) => id);
}
