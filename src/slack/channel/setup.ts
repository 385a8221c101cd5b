import { z } from "zod";
import { topicOf } from "../../../blocks/announcements.ts";
import { webAddress } from "../../../blocks/links.ts";
import { fingerprint } from "../../alerts/report.ts";
import type { Config } from "../../config/schema.ts";
import { isSchedule } from "../../incident/integrations/schedules.ts";
import type { IncidentLog } from "../../incident/ports.ts";
import type { Incident } from "../../incident/state.ts";
import type { JobHandler } from "../../incident/work.ts";
import { after } from "../../lib/time.ts";
import type { Logger } from "../../observability/logger.ts";
import { RetryLater } from "../../queue/retry-later.ts";
import type { Sql } from "../../store/database.ts";
import { recall, type SlackLedger, slackLedger } from "../../store/slack-ledger.ts";
import { permanentError } from "../delivery/errors.ts";
import type { Slack } from "../transport/client.ts";
import { type InviteeSettings, inviteesOf } from "./invitees.ts";

const Group = z.object({ users: z.array(z.string()) });
const Added = z.object({ bookmark: z.object({ id: z.string() }) });
/** `link` is a fingerprint, since a link may hold a secret. */
const Bookmark = z.object({ link: z.string(), id: z.string().optional() });
const INVITES_IN_A_CALL = 100;

/** The step stays owed, and a later event finds out whether Sitrep has been let back in. */
const isShutOut = (error: unknown): boolean =>
  ["not_in_channel", "is_archived", "channel_not_found", "missing_scope"].includes(permanentError(error) ?? "");

export interface ChannelSetupDeps {
  slack: Slack;
  sql: Sql;
  incidents: IncidentLog;
  config: InviteeSettings;
  log: Logger;
}

interface ChannelSetup {
  incident: Incident;
  channel: string;
  ledger: SlackLedger;
}

/** Keeps a channel's members, topic and bookmarks level with its incident. Each step is noted, and done once. */
export function channelSetupJob({ slack: { client }, sql, incidents, config, log }: ChannelSetupDeps): JobHandler {
  const settingsOf = (service = ""): Config["services"][string] | undefined => config.services[service];

  /** What Slack will never take must not block the rest. */
  function passOver(error: unknown): undefined {
    const refusal = permanentError(error);
    if (!refusal || isShutOut(error)) throw error;
    if (!refusal.startsWith("already_")) log.warn({ refusal }, "Slack refused an invitation, a topic or a bookmark");
    return undefined;
  }

  const usersIn = async (id: string): Promise<string[]> =>
    id.startsWith("S")
      ? (Group.safeParse(await client.usergroups.users.list({ usergroup: id }).catch(passOver)).data?.users ?? [])
      : [id];

  async function inviteUsers(channel: string, users: string[]): Promise<void> {
    const done = await client.conversations.invite({ channel, users: users.join(","), force: true }).catch(passOver);
    // `force` does not cover every kind of bad invitee.
    if (!done && users.length > 1) for (const user of users) await inviteUsers(channel, [user]);
  }

  async function inviteAll({ channel, ledger }: ChannelSetup, ids: string[]): Promise<void> {
    const known = await ledger.notes(ids.map((id) => `invite-${id}`));
    const owed = [...new Set(ids)].filter((id) => !known.has(`invite-${id}`));
    const users = [...new Set((await Promise.all(owed.map(usersIn))).flat())];
    while (users.length > 0) await inviteUsers(channel, users.splice(0, INVITES_IN_A_CALL));
    for (const id of owed) await ledger.note(`invite-${id}`, true);
  }

  async function invite(setup: ChannelSetup): Promise<void> {
    // An integration's job finds who is on call in a schedule, and they then stand here by their own ids.
    const invitees = inviteesOf(setup.incident, config).filter((id) => !isSchedule(id));
    // Groups have a tighter rate limit, for which the lead must not wait.
    const isGroup = (id: string): boolean => id.startsWith("S");
    await inviteAll(
      setup,
      invitees.filter((id) => !isGroup(id)),
    );
    await inviteAll(setup, invitees.filter(isGroup));
  }

  async function setTopic({ incident, channel, ledger }: ChannelSetup): Promise<void> {
    const topic = topicOf(incident);
    if ((await recall(ledger, "topic", z.string())) === fingerprint(topic)) return;
    await client.conversations.setTopic({ channel, topic }).catch(passOver);
    await ledger.note("topic", fingerprint(topic));
  }

  async function setBookmarks({ incident: { service, alerts }, channel, ledger }: ChannelSetup): Promise<void> {
    const [alert] = alerts;
    const bookmarks = {
      Runbook: alert?.runbookUrl && webAddress(alert.runbookUrl) ? alert.runbookUrl : settingsOf(service)?.runbook,
      Dashboard: settingsOf(service)?.dashboard ?? alert?.dashboardUrl,
      Alert: alert?.url,
    };
    const known = await ledger.notes(Object.keys(bookmarks).map((title) => `bookmark-${title}`));
    for (const [title, url] of Object.entries(bookmarks)) {
      const link = webAddress(url);
      const wanted = link ? fingerprint(link) : "";
      const { link: shown, id } = Bookmark.parse(known.get(`bookmark-${title}`) ?? { link: "" });
      if (shown === wanted) continue;
      // A scrub can take a secret out of a link.
      if (id) await client.bookmarks.remove({ channel_id: channel, bookmark_id: id }).catch(passOver);
      const added =
        link && (await client.bookmarks.add({ channel_id: channel, type: "link", title, link }).catch(passOver));
      await ledger.note(`bookmark-${title}`, { link: wanted, id: Added.safeParse(added).data?.bookmark.id });
    }
  }

  return async ({ incidentId }) => {
    const incident = await incidents.load(incidentId);
    if (!incident.channel || incident.archived) return undefined;
    const setup = { incident, channel: incident.channel.id, ledger: slackLedger(sql, incidentId) };
    // Each step has its own limit in Slack, so one that must wait does not hold up the others.
    const outcomes = await Promise.allSettled([invite, setTopic, setBookmarks].map((step) => step(setup)));
    const failure = outcomes.find((outcome) => outcome.status === "rejected");
    if (!failure) return undefined;
    // A wait that is returned ends with the next event, so a new lead is not kept out by a topic's limit.
    if (failure.reason instanceof RetryLater) return after(new Date(), failure.reason.delayMs);
    if (!isShutOut(failure.reason)) throw failure.reason;
    log.warn({ incidentId, refusal: permanentError(failure.reason) }, "Slack refused to let Sitrep set up a channel");
    return undefined;
  };
}
