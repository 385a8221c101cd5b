import { say } from "../../blocks/kit.ts";
import type { Text } from "../../blocks/mrkdwn.ts";
import type { Slack } from "./client.ts";

/** Posts to the announcements channel, if there is one. The caller keeps private incidents out of it. */
export type Announce = (text: Text) => Promise<void>;

export const createAnnounce =
  ({ client }: Slack, channel: string | undefined): Announce =>
  async (text) => {
    if (channel) await client.chat.postMessage({ channel, ...say(text), unfurl_links: false, unfurl_media: false });
  };
