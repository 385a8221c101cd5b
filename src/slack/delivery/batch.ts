import { fits, type Message, message } from "../../../blocks/kit.ts";
import type { MessagePost, Post } from "../../../blocks/post.ts";

/** The posts that go out in one call, and what that call sends. */
export interface Bundle {
  keys: string[];
  post: Post;
}

export interface BatchContext {
  /** Whether the message will be edited, which one that holds other posts cannot be. */
  isLive(key: string): boolean;
  /** The ts of the message that carries this key, if it is sent. */
  tsOf(key: string): string | null | undefined;
}

export const keyOf = (post: Post): string =>
  post.kind === "reaction" ? `reaction-${post.messageTs}-${post.emoji}` : post.key;

const hasControls = ({ blocks }: Message): boolean =>
  blocks.some((block) => block.type === "actions" || "accessory" in block);

/**
 * The first post of the queue, with the posts that can be batched with it. Only neighbours merge, so the channel and each
 * thread keep their order.
 */
export function nextBundle([first, ...rest]: [Post, ...Post[]], { isLive, tsOf }: BatchContext): Bundle {
  const isBatchable = (post: MessagePost): boolean =>
    post.batchable === true && !isLive(post.key) && !hasControls(post.message);
  if (first.kind !== "message" || !isBatchable(first)) return { keys: [keyOf(first)], post: first };

  const placeOf = (post: Post): string | undefined => {
    if (post.kind === "reaction") return post.messageTs;
    if (post.kind === "message" && post.threadTs) return post.threadTs;
    return post.threadOf && (tsOf(post.threadOf) ?? post.threadOf);
  };
  const keys = [first.key];
  const blocks = [...first.message.blocks];
  for (const post of rest) {
    if (post.kind === "reaction" || placeOf(post) !== placeOf(first)) continue;
    if (post.kind !== "message" || !isBatchable(post) || !fits([...blocks, ...post.message.blocks])) break;
    keys.push(post.key);
    blocks.push(...post.message.blocks);
  }
  if (keys.length === 1) return { keys, post: first };
  const notification = { mrkdwn: `${first.message.text} (and ${keys.length - 1} more)` };
  return { keys, post: { ...first, message: message(notification, blocks) } };
}
