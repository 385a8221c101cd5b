import { isOpen, nameOf } from "../src/incident/basics.ts";
import type { EventOf } from "../src/incident/events.ts";
import type { Incident } from "../src/incident/state.ts";
import { badges } from "./badges.ts";
import { context, message, section } from "./kit.ts";
import { placeOf } from "./links.ts";
import { clock, fit, join, md } from "./mrkdwn.ts";
import { type MessagePost, post } from "./post.ts";

/** Names stand in for mentions here: an edit of this line must call nobody. */
export function announcement(incident: Incident): MessagePost {
  const { id, title, severity, status, lead, mergedInto, openedAt } = incident;
  const place = mergedInto ? placeOf(mergedInto.incidentId, mergedInto.channelId) : placeOf(id, incident.channel?.id);
  return post(
    "announcement",
    message(`${severity.toUpperCase()} ${status}: ${title}`, [
      section(md`${badges(incident)}\n${fit(title, 400)} → ${place}`),
      context(join([lead ? fit(`Lead: ${lead.name}`, 100) : "No lead yet", md`opened ${clock(openedAt)}`], " · ")),
    ]),
  );
}

export const announcedUpdate = (incident: Incident, { seq, text, actor }: EventOf<"update_posted">): MessagePost =>
  post(
    `announcement-${seq}`,
    message(`Update on ${incident.title}: ${text}`, [
      section(md`📣 *Update* from ${fit(nameOf(actor), 80)} on ${placeOf(incident.id, incident.channel?.id)}\n${text}`),
    ]),
  );

/** Slack posts a message at each change of topic, so it holds only what changes seldom. */
export function topicOf(incident: Incident): string {
  const { severity, status, lead, title } = incident;
  const ending = !isOpen(incident) && (incident.mergedInto ? "Merged" : status === "resolved" ? "Resolved" : "Aborted");
  const parts = [ending, severity.toUpperCase(), lead && fit(`Lead: ${lead.name}`, 50), title];
  // A topic has no verbatim mode. A word joiner keeps a bare @here from being read as one.
  return fit({ mrkdwn: join(parts, " · ").mrkdwn.replaceAll("@", "@\u2060") }, 250).mrkdwn;
}
