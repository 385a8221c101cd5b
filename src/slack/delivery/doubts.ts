import type { MessageMetadata } from "@slack/types";
import { RetryLater } from "../../queue/retry-later.ts";
import type { Doubt, Entry, SlackLedger } from "../../store/slack-ledger.ts";
import type { Slack } from "../client.ts";
import { history } from "./history.ts";
import { lastingRefusal } from "./refusals.ts";

const LOOK_AGAIN_MS = 5000;
const CLOCK_SKEW_SECONDS = 600;

export interface DoubtParts {
  slack: Slack;
  ledger: SlackLedger;
  incidentId: string;
}

/** What a message carries so that it can be found again. */
export const metadataOf = (incident: string, key: string): MessageMetadata => ({
  event_type: "sitrep_post",
  event_payload: { incident, key },
});

async function lookFor({ slack, incidentId }: DoubtParts, doubt: Doubt): Promise<string | undefined> {
  const { marker, channel, threadTs, waitMs } = doubt;
  const oldest = String(Math.floor((Date.now() + waitMs) / 1000) - CLOCK_SKEW_SECONDS);
  for await (const { ts, user, bot_id, metadata, files } of history(slack, { channel, threadTs, oldest })) {
    const { incident, key } = metadata?.event_payload ?? {};
    const carriesIt = (incident === incidentId && key === marker) || files?.some(({ id }) => id === marker);
    const isOwn = user ? user === slack.botUserId : bot_id === slack.botId;
    if (isOwn && carriesIt) return ts;
  }
  return undefined;
}

async function settle(parts: DoubtParts, doubt: Doubt): Promise<void> {
  // Where the history cannot be read, a second copy is better than none.
  const ts = await lookFor(parts, doubt).catch((error: unknown) =>
    lastingRefusal(error) ? undefined : Promise.reject(error),
  );
  if (ts) return parts.ledger.confirm(doubt.marker, { channel: doubt.channel, ts });
  if (doubt.waitMs > 0) throw new RetryLater(Math.min(doubt.waitMs, LOOK_AGAIN_MS));
  await parts.ledger.withdraw(doubt.marker);
}

/** The ledger's entries for these keys, once none of them is in doubt. */
export async function settledEntries(parts: DoubtParts, keys: string[]): Promise<Map<string, Entry>> {
  for (;;) {
    const entries = await parts.ledger.find(keys);
    const doubt = [...entries.values()].find((entry) => entry.doubt)?.doubt;
    if (!doubt) return entries;
    await settle(parts, doubt);
  }
}
