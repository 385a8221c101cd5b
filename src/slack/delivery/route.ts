import { DETOUR, detourNotice } from "../../../blocks/detour.ts";
import type { MessagePost } from "../../../blocks/post.ts";
import { pinnedCard } from "../../../blocks/timeline.ts";
import type { Incident } from "../../incident/state.ts";
import type { Logger } from "../../observability/logger.ts";
import type { Home } from "./channel.ts";
import type { Bundle } from "./merge.ts";
import type { Place, Poster } from "./poster.ts";
import { lastingRefusal } from "./refusals.ts";

export interface RouteParts {
  incident: Incident;
  home: Home;
  /** The announcements channel, if there is one. */
  announcements: string | undefined;
  poster: Poster;
  log: Logger;
}

export const detourCard = (incident: Incident): MessagePost => ({ ...pinnedCard(incident), key: `${DETOUR}-card` });

export const alone = (post: MessagePost): Bundle => ({ keys: [post.key], post });

/**
 * Sends to the incident's channel. When Slack refuses that, posts take a detour: a thread in the announcements channel
 * or, for a private incident, in a message to its lead. Resolves with false when there is nowhere to post.
 */
export function createRoute(parts: RouteParts): (bundle: Bundle) => Promise<boolean> {
  const { incident, home, announcements, poster, log } = parts;
  const { known } = poster;
  let refusal = home.refusal;

  function placeIn(channel: string, { post }: Bundle): Place {
    if (post.kind === "message" && post.threadTs) return { channel, threadTs: post.threadTs };
    const parent = post.kind === "reaction" ? undefined : known.get(post.threadOf ?? "");
    return { channel, threadTs: (parent?.channel === channel && parent.ts) || undefined };
  }

  async function detour(bundle: Bundle, reason: string): Promise<boolean> {
    const fallback = (incident.private ? undefined : announcements) ?? incident.lead?.id;
    if (fallback && !known.has(DETOUR)) await poster.send(alone(detourNotice(incident, reason)), { channel: fallback });
    const { channel, ts: threadTs } = known.get(DETOUR) ?? {};
    if (!channel || !threadTs) return false;
    const card = detourCard(incident);
    if (!known.has(card.key)) await poster.send(alone(card), { channel, threadTs });
    await poster.send(bundle, { channel, threadTs });
    return true;
  }

  const refused = (error: unknown): string => {
    const reason = lastingRefusal(error);
    if (!reason) throw error;
    log.warn({ incidentId: incident.id, refusal: reason }, "Slack refused a channel");
    return reason;
  };

  return async (bundle) => {
    if (home.channel && !refusal) {
      refusal = await poster.send(bundle, placeIn(home.channel, bundle)).then(() => undefined, refused);
    }
    return !refusal || detour(bundle, refusal).catch((error: unknown) => !refused(error));
  };
}
