import { createHash } from "node:crypto";
import { z } from "zod";
import type { Message } from "../../../blocks/kit.ts";
import type { FilePost, MessagePost, Post } from "../../../blocks/post.ts";
import type { SlackLedger } from "../../store/slack-ledger.ts";
import { refusalOf, type Slack } from "../client.ts";

const History = z.object({
  messages: z.array(
    z.object({
      ts: z.string(),
      user: z.string().optional(),
      metadata: z.object({ event_payload: z.record(z.string(), z.unknown()) }).optional(),
    }),
  ),
});

const digestOf = (content: Message): string => createHash("sha256").update(JSON.stringify(content)).digest("base64url");

export interface PosterParts {
  slack: Slack;
  ledger: SlackLedger;
  channel: string;
  readArtifact(path: string): Promise<string | undefined>;
}

/** Sends each post to one channel once, however often it is asked. */
export interface Poster {
  send(post: Post): Promise<void>;
  /** Returns the message's ts. */
  sendMessage(post: MessagePost): Promise<string>;
  /** Edits those already sent whose content has changed. */
  refresh(cards: MessagePost[]): Promise<void>;
}

export function createPoster({ slack: { client, botUserId }, ledger, channel, readArtifact }: PosterParts): Poster {
  async function findUnconfirmed(key: string, threadTs: string | undefined): Promise<string | undefined> {
    const query = { channel, include_all_metadata: true, limit: 200 };
    const { messages } = History.parse(
      await (threadTs ? client.conversations.replies({ ...query, ts: threadTs }) : client.conversations.history(query)),
    );
    return messages.find(({ user, metadata }) => user === botUserId && metadata?.event_payload.key === key)?.ts;
  }

  async function sendMessage({ key, message, threadOf }: MessagePost): Promise<string> {
    const known = await ledger.find(threadOf ? [key, threadOf] : [key]);
    const earlier = known.get(key);
    if (earlier?.ts) return earlier.ts;
    const threadTs = known.get(threadOf ?? "")?.ts ?? undefined;

    const arrived = earlier && (await findUnconfirmed(key, threadTs));
    if (arrived) {
      await ledger.save({ ...earlier, ts: arrived });
      return arrived;
    }
    const digest = digestOf(message);
    await ledger.save({ key, ts: null, digest });
    const response = await client.chat.postMessage({
      channel,
      ...message,
      thread_ts: threadTs,
      unfurl_links: false,
      unfurl_media: false,
      metadata: { event_type: "sitrep_post", event_payload: { key } },
    });
    const ts = z.string().parse(response.ts);
    await ledger.save({ key, ts, digest });
    return ts;
  }

  async function sendFile({ key, name, title, path }: FilePost): Promise<void> {
    if ((await ledger.find([key])).has(key)) return;
    await client.filesUploadV2({
      channel_id: channel,
      filename: name,
      title,
      content: (await readArtifact(path)) ?? "",
    });
    await ledger.save({ key, ts: null, digest: "uploaded" });
  }

  return {
    sendMessage,

    async send(post) {
      if (post.kind === "message") await sendMessage(post);
      else if (post.kind === "file") await sendFile(post);
      else await client.reactions.add({ channel, timestamp: post.messageTs, name: post.emoji });
    },

    async refresh(cards) {
      const known = await ledger.find(cards.map(({ key }) => key));
      for (const { key, message } of cards) {
        const sent = known.get(key);
        const digest = digestOf(message);
        if (!sent?.ts || sent.digest === digest) continue;
        await client.chat.update({ channel, ts: sent.ts, ...message }).catch((error: unknown) => {
          // Someone deleted it. That must not keep the other cards from changing.
          if (refusalOf(error) !== "message_not_found") throw error;
        });
        await ledger.save({ ...sent, digest });
      }
    },
  };
}
