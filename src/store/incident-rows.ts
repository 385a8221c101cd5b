import { randomBytes } from "node:crypto";
import { z } from "zod";
import { Severity, Status } from "../incident/basics.ts";
import { EVENT_FORMAT, Fact, type IncidentEvent, Stamp } from "../incident/events.ts";
import type { Incident } from "../incident/state.ts";
import type { Work } from "../incident/work.ts";
import { type Sql, select } from "./database.ts";

export const parseEvent = (body: unknown): IncidentEvent => ({ ...Stamp.parse(body), ...Fact.parse(body) });

export async function readEvents(sql: Sql, id: string, afterSeq: number): Promise<IncidentEvent[]> {
  const row = z.object({ format: z.literal(EVENT_FORMAT), body: z.unknown() });
  const text = "SELECT format, body FROM events WHERE incident_id = $1 AND seq > $2 ORDER BY seq";
  return (await select(sql, row, text, [id, afterSeq])).map(({ body }) => parseEvent(body));
}

const COLUMNS = "version, title, status, severity, service, private, channel_id, opened_at, ended_at";
const VALUES = "$3, $4, $5, $6, $7, $8, $9, $10, $11";
const CREATE_HEAD = `INSERT INTO incidents (id, ${COLUMNS}) SELECT $1, ${VALUES} WHERE $2 = 0 ON CONFLICT DO NOTHING`;
const MOVE_HEAD = `UPDATE incidents SET (${COLUMNS}) = (${VALUES}) WHERE id = $1 AND version = $2`;

// One statement, so it is atomic with no transaction. When the head row is not won, nothing else is written.
const appendAfter = (head: string): string => `
  WITH head AS (
    ${head} RETURNING id
  ), appended AS (
    INSERT INTO events (incident_id, seq, format, body)
    SELECT id, (body->>'seq')::integer, ${EVENT_FORMAT}, body FROM head, jsonb_array_elements($12::jsonb) AS body
  ), owed AS (
    INSERT INTO pending_work AS pending (incident_id, kind, ref, lane, run_at)
    SELECT id, kind, coalesce(ref, ''), lane, min(coalesce(at, now()))
    FROM head, jsonb_to_recordset($13::jsonb) AS work (kind text, ref text, lane text, at timestamptz)
    GROUP BY 1, 2, 3, 4
    ON CONFLICT (incident_id, kind, ref) DO UPDATE SET run_at = least(pending.run_at, excluded.run_at)
  )
  SELECT id FROM head`;

/** Compare-and-set: false if the log has grown since the decision was made. */
export async function append(sql: Sql, next: Incident, events: IncidentEvent[], work: Work[]): Promise<boolean> {
  const expected = next.version - events.length;
  const { rows } = await sql.query(appendAfter(expected === 0 ? CREATE_HEAD : MOVE_HEAD), [
    next.id,
    expected,
    next.version,
    next.title,
    next.status,
    next.severity,
    next.service ?? null,
    next.private,
    next.channel?.id ?? null,
    next.openedAt,
    next.endedAt ?? null,
    JSON.stringify(events),
    JSON.stringify(work),
  ]);
  return rows.length > 0;
}

const Listing = z.object({
  id: z.string(),
  number: z.int(),
  title: z.string(),
  status: Status,
  severity: Severity,
  service: z.string().nullable(),
  private: z.boolean(),
  channelId: z.string().nullable(),
  openedAt: z.date(),
  endedAt: z.date().nullable(),
});
export type Listing = z.infer<typeof Listing>;

export interface Page {
  limit: number;
  /** The `number` of the last incident on the page before. */
  before?: number;
  openOnly?: boolean;
}

export const listIncidents = (sql: Sql, { limit, before, openOnly }: Page): Promise<Listing[]> =>
  select(
    sql,
    Listing,
    `SELECT id, number, title, status, severity, service, private,
            channel_id AS "channelId", opened_at AS "openedAt", ended_at AS "endedAt"
     FROM incidents WHERE number < $1 ${openOnly ? "AND ended_at IS NULL" : ""} ORDER BY number DESC LIMIT $2`,
    [before ?? 2 ** 31 - 1, limit],
  );

export async function idOfChannel(sql: Sql, channelId: string): Promise<string | undefined> {
  const text = "SELECT id FROM incidents WHERE channel_id = $1";
  return (await select(sql, z.object({ id: z.string() }), text, [channelId]))[0]?.id;
}

/** Namesakes are numbered up to twenty. Later ones get a random suffix, so that no opening reads them all. */
export async function unusedId(sql: Sql, base: string): Promise<string> {
  const numbered = Array.from({ length: 20 }, (_, index) => (index === 0 ? base : `${base}-${index + 1}`));
  const text = "SELECT id FROM incidents WHERE id = ANY($1)";
  const taken = new Set((await select(sql, z.object({ id: z.string() }), text, [numbered])).map(({ id }) => id));
  return numbered.find((id) => !taken.has(id)) ?? `${base}-${randomBytes(3).toString("hex")}`;
}
