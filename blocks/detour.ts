import type { Incident } from "../src/incident/state.ts";
import { say } from "./kit.ts";
import { channel, md } from "./mrkdwn.ts";
import { type MessagePost, post } from "./post.ts";

export const DETOUR = "detour";

const REMEDIES: Record<string, string> = {
  is_archived: "Unarchive it, and new posts go there again.",
  not_in_channel: "Invite Sitrep to it, and new posts go there again.",
  channel_not_found: "If it still exists, invite Sitrep to it, and new posts go there again.",
};

/** Heads the thread that stands in for a channel that Slack refuses. */
export function detourNotice({ id, title, channel: own }: Incident, refusal: string): MessagePost {
  const trouble = own
    ? md`I cannot post in ${channel(own.id)} (${refusal}). ${REMEDIES[refusal] ?? ""}`
    : md`Slack refused to create its channel (${refusal}). Let Sitrep create channels, and it will try again.`;
  return post(DETOUR, say(md`⚠️ *${title}* (${id})\n${trouble}\nIts timeline goes on in this thread.`));
}
