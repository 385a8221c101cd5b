import { channel, link, type Mrkdwn, md } from "./mrkdwn.ts";

/** The address, if it is one that a link may point to. */
export const webAddress = (url: string | undefined): string | undefined => link(url, "") && URL.parse(url ?? "")?.href;

/** An incident's channel, or its id until it has one. */
export const placeOf = (incidentId: string, channelId: string | null | undefined): Mrkdwn =>
  channelId ? channel(channelId) : md`${incidentId}`;
