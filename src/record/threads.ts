import type { Sql } from "../store/database.ts";
import { slackLedger } from "../store/slack-ledger.ts";

/** A reply under a postmortem's card is a correction, and no observation. */
export async function isPostmortemThread(sql: Sql, incidentId: string, threadTs: string): Promise<boolean> {
  const keys = await slackLedger(sql, incidentId).keysAt(threadTs);
  return keys.some((key) => key.startsWith("postmortem-"));
}
