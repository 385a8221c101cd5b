import { z } from "zod";
import { type Sql, select } from "./database.ts";

const Sent = z.object({ key: z.string(), ts: z.string().nullable(), digest: z.string().nullable() });
export type Sent = z.infer<typeof Sent>;

/** What of one incident has reached Slack. */
export interface SlackLedger {
  cursor(): Promise<number>;
  advance(seq: number): Promise<void>;
  find(keys: string[]): Promise<Map<string, Sent>>;
  save(sent: Sent): Promise<void>;
}

export const slackLedger = (sql: Sql, incidentId: string): SlackLedger => ({
  async cursor() {
    const text = "SELECT seq FROM slack_cursors WHERE incident_id = $1";
    return (await select(sql, z.object({ seq: z.int() }), text, [incidentId]))[0]?.seq ?? 0;
  },

  async advance(seq) {
    await sql.query(
      `INSERT INTO slack_cursors VALUES ($1, $2)
       ON CONFLICT (incident_id) DO UPDATE SET seq = greatest(slack_cursors.seq, $2)`,
      [incidentId, seq],
    );
  },

  async find(keys) {
    const text = "SELECT key, ts, digest FROM slack_messages WHERE incident_id = $1 AND key = ANY($2)";
    return new Map((await select(sql, Sent, text, [incidentId, keys])).map((sent) => [sent.key, sent]));
  },

  async save({ key, ts, digest }) {
    await sql.query(
      `INSERT INTO slack_messages (incident_id, key, ts, digest) VALUES ($1, $2, $3, $4)
       ON CONFLICT (incident_id, key) DO UPDATE SET ts = $3, digest = $4`,
      [incidentId, key, ts, digest],
    );
  },
});
