import { z } from "zod";
import { SYSTEM } from "../../incident/basics.ts";
import { accept } from "../../incident/decision.ts";
import type { IncidentLog } from "../../incident/ports.ts";
import type { Incident } from "../../incident/state.ts";
import { MINUTE } from "../../lib/time.ts";
import { recall, type SlackLedger } from "../../store/slack-ledger.ts";
import { permanentError } from "../delivery/errors.ts";
import { slackErrorOf } from "../transport/client.ts";
import type { PacedSlack } from "../transport/pacing.ts";

const Channel = z.object({ id: z.string(), name: z.string() });
type Channel = z.infer<typeof Channel>;

const Created = z.object({ channel: Channel.partial({ name: true }) });

const Listing = z.object({
  channels: z.array(Channel.extend({ creator: z.string().optional(), created: z.number().default(0) })).default([]),
  response_metadata: z.object({ next_cursor: z.string().optional() }).optional(),
});

const Refused = z.object({ refusal: z.string(), at: z.number() });

const CLOCK_SKEW_SECONDS = 60;
const REFUSED = "channel-refused";

export interface ChannelDeps {
  slack: PacedSlack;
  ledger: SlackLedger;
  incidents: IncidentLog;
}

/** The ledger's notes on one name: the calls made to create it, how far the search for it is, and its being lost. */
const notesOn = (name: string): Record<"calls" | "search" | "taken", string> => ({
  calls: `create ${name}`,
  search: `search ${name}`,
  taken: `taken ${name}`,
});

/** Slack's `name_taken` does not say whose channel it is. Only a listing does. */
async function findOwn({ slack, ledger }: ChannelDeps, name: string, incident: Incident): Promise<Channel | undefined> {
  const { search } = notesOn(name);
  const types = incident.private ? "private_channel" : "public_channel";
  const earliest = Date.parse(incident.openedAt) / 1000 - CLOCK_SKEW_SECONDS;
  let cursor = await recall(ledger, search, z.string());
  do {
    // A large workspace has more pages than Slack allows in a minute, so the next run goes on from here.
    await ledger.note(search, cursor ?? "");
    const query = { types, limit: 999, exclude_archived: true, cursor: cursor || undefined };
    const page = Listing.parse(
      await slack.client.conversations.list(query).catch(async (error: unknown) => {
        if (slackErrorOf(error) !== "invalid_cursor") throw error;
        await ledger.note(search, "");
        throw new Error("The search for a channel must start again", { cause: error });
      }),
    );
    const found = page.channels.find((channel) => channel.name === name);
    if (found) return found.creator === slack.botUserId && found.created >= earliest ? found : undefined;
    cursor = page.response_metadata?.next_cursor;
  } while (cursor);
  return undefined;
}

/** Creates the channel, or finds the one that an earlier call has created. Undefined if the name is someone else's. */
async function claimName(deps: ChannelDeps, name: string, incident: Incident): Promise<Channel | undefined> {
  const { slack, ledger } = deps;
  const { calls, search, taken } = notesOn(name);
  const noted = await ledger.notes([search, taken]);
  if (noted.has(taken)) return undefined;
  if (!noted.has(search)) {
    const create = await slack.reserve("conversations.create", { name, is_private: incident.private });
    await ledger.count(calls);
    try {
      return { name, ...Created.parse(await create()).channel };
    } catch (error) {
      if (slackErrorOf(error) !== "name_taken") throw error;
    }
  }
  // Read only now: the other call may be that of a worker that took over while this one stood still.
  const own = ((await recall(ledger, calls, z.int())) ?? 0) > 1 ? await findOwn(deps, name, incident) : undefined;
  if (!own) await ledger.note(taken, true);
  return own;
}

async function createChannel(deps: ChannelDeps, incident: Incident): Promise<Channel> {
  for (let attempt = 1; ; attempt++) {
    // No incident id holds an underscore, so a second try never takes another incident's name.
    const channel = await claimName(deps, attempt === 1 ? incident.id : `${incident.id}_${attempt}`, incident);
    if (channel) return channel;
  }
}

/** The incident's channel, or why it has none. */
export type ChannelResult = { channel: string; refusal?: undefined } | { channel?: undefined; refusal: string };

/** A refused creation is tried again with a later event, at most once a minute. */
export async function ensureChannel(deps: ChannelDeps, incident: Incident): Promise<ChannelResult> {
  if (incident.channel) return { channel: incident.channel.id };
  const { ledger, incidents } = deps;
  const earlier = await recall(ledger, REFUSED, Refused);
  if (earlier && Math.abs(Date.now() - earlier.at) < MINUTE) return { refusal: earlier.refusal };

  try {
    const { id: channelId, name: channelName } = await createChannel(deps, incident);
    const outcome = await incidents.decide(incident.id, SYSTEM, ({ channel }) =>
      accept(channel ? [] : [{ type: "channel_opened", channelId, channelName }]),
    );
    return { channel: (outcome.ok && outcome.incident.channel?.id) || channelId };
  } catch (error) {
    const refusal = permanentError(error);
    if (!refusal) throw error;
    await ledger.note(REFUSED, { refusal, at: Date.now() });
    const text = `Slack refused to create a channel for this incident (${refusal}).`;
    if (!earlier) await incidents.decide(incident.id, SYSTEM, () => accept([{ type: "notice", text }]));
    return { refusal };
  }
}
