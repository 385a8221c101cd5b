import type { Sql } from "../store/database.ts";

/** A reply under a postmortem's card is a correction, and no observation. */
export async function isPostmortemThread(sql: Sql, incidentId: string, threadTs: string): Promise<boolean> {
  const text = "SELECT 1 FROM slack_messages WHERE incident_id = $1 AND ts = $2 AND key LIKE 'postmortem-%'";
  return (await sql.query(text, [incidentId, threadTs])).rows.length > 0;
}
