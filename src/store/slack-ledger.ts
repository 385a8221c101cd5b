import { z } from "zod";
import { nowPlusMs, type Sql, select } from "./database.ts";

const UnconfirmedPost = z.object({
  marker: z.string(),
  channel: z.string(),
  threadTs: z.string().nullable(),
  /** How much longer Slack may still be working on it. */
  waitMs: z.number(),
});
export type UnconfirmedPost = z.infer<typeof UnconfirmedPost>;

const Entry = z.object({
  key: z.string(),
  channel: z.string().nullable(),
  ts: z.string().nullable(),
  digest: z.string().nullable(),
  merged: z.boolean(),
  unconfirmed: UnconfirmedPost.nullish(),
});
export type Entry = z.infer<typeof Entry>;

/** One call to Slack, which carries the posts with these keys. */
export interface Attempt {
  keys: string[];
  marker: string;
  channel: string;
  threadTs?: string;
  digest: string | null;
}

/** What of one incident has reached Slack. A post is noted before it is sent, and counts as unconfirmed until Slack answers. */
export interface SlackLedger {
  /** Every event up to this one is delivered. */
  cursor(): Promise<number>;
  advance(seq: number): Promise<void>;
  find(keys: string[]): Promise<Map<string, Entry>>;
  /** The keys of the posts that this message carries. */
  keysAt(ts: string): Promise<string[]>;
  /** Throws if another worker has noted any of the keys. */
  attempt(attempt: Attempt, unconfirmedMs: number): Promise<void>;
  confirm(marker: string, where: { channel: string; ts: string | null }): Promise<void>;
  /** It did not arrive, and may be sent again. */
  withdraw(marker: string): Promise<void>;
  shortenWait(marker: string, unconfirmedMs: number): Promise<void>;
  /** Of a message's latest edit. For a post that was never sent, it marks the post as passed over. */
  setDigest(key: string, digest: string | null): Promise<void>;
  /** Records, as JSON, what a step other than a post has done. */
  note(key: string, value: unknown): Promise<void>;
  notes(keys: string[]): Promise<Map<string, unknown>>;
  /** Adds one to a noted number, and returns it. */
  count(key: string): Promise<number>;
}

const Cursor = z.object({ seq: z.int() });
const Note = z.object({ key: z.string(), value: z.unknown() });
const Key = Entry.pick({ key: true });

const UNCONFIRMED = "incident_id = $1 AND marker = $2 AND doubt_until IS NOT NULL";

export const slackLedger = (sql: Sql, incidentId: string): SlackLedger => ({
  async cursor() {
    const text = "SELECT seq FROM slack_cursors WHERE incident_id = $1";
    return (await select(sql, Cursor, text, [incidentId]))[0]?.seq ?? 0;
  },

  async advance(seq) {
    await sql.query(
      `INSERT INTO slack_cursors VALUES ($1, $2)
       ON CONFLICT (incident_id) DO UPDATE SET seq = greatest(slack_cursors.seq, $2)`,
      [incidentId, seq],
    );
  },

  async find(keys) {
    const text = `
      SELECT key, channel, ts, digest, merged, CASE WHEN doubt_until IS NOT NULL THEN jsonb_build_object(
        'marker', marker, 'channel', channel, 'threadTs', thread_ts,
        'waitMs', ceil(extract(epoch FROM doubt_until - now()) * 1000)) END AS unconfirmed
      FROM slack_messages WHERE incident_id = $1 AND key = ANY($2)`;
    return new Map((await select(sql, Entry, text, [incidentId, keys])).map((entry) => [entry.key, entry]));
  },

  async keysAt(ts) {
    const text = "SELECT key FROM slack_messages WHERE incident_id = $1 AND ts = $2";
    return (await select(sql, Key, text, [incidentId, ts])).map(({ key }) => key);
  },

  async attempt({ keys, marker, channel, threadTs, digest }, unconfirmedMs) {
    await sql.query(
      `INSERT INTO slack_messages (incident_id, key, marker, channel, thread_ts, digest, merged, doubt_until)
       SELECT $1, unnest($2::text[]), $3, $4, $5, $6, cardinality($2) > 1, ${nowPlusMs("$7")}`,
      [incidentId, keys, marker, channel, threadTs ?? null, digest, unconfirmedMs],
    );
  },

  async confirm(marker, { channel, ts }) {
    const text = `UPDATE slack_messages SET doubt_until = NULL, channel = $3, ts = $4 WHERE ${UNCONFIRMED}`;
    await sql.query(text, [incidentId, marker, channel, ts]);
  },

  async withdraw(marker) {
    await sql.query(`DELETE FROM slack_messages WHERE ${UNCONFIRMED}`, [incidentId, marker]);
  },

  async shortenWait(marker, unconfirmedMs) {
    const text = `UPDATE slack_messages SET doubt_until = ${nowPlusMs("$3")} WHERE ${UNCONFIRMED}`;
    await sql.query(text, [incidentId, marker, unconfirmedMs]);
  },

  async setDigest(key, digest) {
    await sql.query(
      `INSERT INTO slack_messages (incident_id, key, digest) VALUES ($1, $2, $3)
       ON CONFLICT (incident_id, key) DO UPDATE SET digest = $3`,
      [incidentId, key, digest],
    );
  },

  async note(key, value) {
    const text = `INSERT INTO slack_notes VALUES ($1, $2, $3::text::jsonb)
      ON CONFLICT (incident_id, key) DO UPDATE SET value = excluded.value`;
    await sql.query(text, [incidentId, key, JSON.stringify(value)]);
  },

  async notes(keys) {
    const text = "SELECT key, value FROM slack_notes WHERE incident_id = $1 AND key = ANY($2)";
    return new Map((await select(sql, Note, text, [incidentId, keys])).map(({ key, value }) => [key, value]));
  },

  async count(key) {
    const text = `INSERT INTO slack_notes VALUES ($1, $2, '1')
      ON CONFLICT (incident_id, key) DO UPDATE SET value = to_jsonb(slack_notes.value::integer + 1) RETURNING key, value`;
    return Number((await select(sql, Note, text, [incidentId, key]))[0]?.value);
  },
});

export async function recall<T>(ledger: SlackLedger, key: string, schema: z.ZodType<T>): Promise<T | undefined> {
  return schema.optional().parse((await ledger.notes([key])).get(key));
}
