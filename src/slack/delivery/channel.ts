import { z } from "zod";
import { MINUTE, SYSTEM } from "../../incident/basics.ts";
import { accept } from "../../incident/decision.ts";
import type { IncidentLog } from "../../incident/ports.ts";
import type { Incident } from "../../incident/state.ts";
import type { SlackLedger } from "../../store/slack-ledger.ts";
import { refusalOf, type Slack } from "../client.ts";
import { lastingRefusal } from "./refusals.ts";

const Channel = z.object({ id: z.string(), name: z.string() });
type Channel = z.infer<typeof Channel>;

const Listing = z.object({
  channels: z.array(Channel.extend({ creator: z.string().optional(), created: z.number().default(0) })),
  response_metadata: z.object({ next_cursor: z.string().optional() }).optional(),
});

const CLOCK_SKEW_SECONDS = 60;

/** Slack's `name_taken` does not say whose channel it is. Only a listing does. */
async function findOwn({ client, botUserId }: Slack, name: string, incident: Incident): Promise<Channel | undefined> {
  const types = incident.private ? "private_channel" : "public_channel";
  const earliest = Date.parse(incident.openedAt) / 1000 - CLOCK_SKEW_SECONDS;
  let cursor: string | undefined;
  do {
    const page = Listing.parse(await client.conversations.list({ types, limit: 999, exclude_archived: true, cursor }));
    const found = page.channels.find((channel) => channel.name === name);
    if (found) return found.creator === botUserId && found.created >= earliest ? found : undefined;
    cursor = page.response_metadata?.next_cursor;
  } while (cursor);
  return undefined;
}

/** Creates the incident's channel, or finds the one that an attempt whose reply was lost has created. */
async function createChannel(slack: Slack, ledger: SlackLedger, incident: Incident): Promise<Channel> {
  for (let attempt = 1; ; attempt++) {
    // No incident id holds an underscore, so a second try never takes another incident's name.
    const name = attempt === 1 ? incident.id : `${incident.id}_${attempt}`;
    const key = `channel-${attempt}`;
    const earlier = (await ledger.find([key])).get(key);
    if (earlier?.digest === "taken") continue;
    if (!earlier) await ledger.note(key, null);
    try {
      return Channel.parse((await slack.client.conversations.create({ name, is_private: incident.private })).channel);
    } catch (error) {
      if (refusalOf(error) !== "name_taken") throw error;
    }
    const own = earlier && (await findOwn(slack, name, incident));
    if (own) return own;
    await ledger.note(key, "taken");
  }
}

/** The incident's channel, or why it has none. */
export type Home = { channel: string; refusal?: undefined } | { channel?: undefined; refusal: string };

const REFUSED = "channel-refused";

/** A refused creation is tried again with a later event, at most once a minute. */
export async function ensureChannel(
  { slack, incidents }: { slack: Slack; incidents: IncidentLog },
  ledger: SlackLedger,
  incident: Incident,
): Promise<Home> {
  if (incident.channel) return { channel: incident.channel.id };
  const [earlier, refusedAt] = (await ledger.find([REFUSED])).get(REFUSED)?.digest?.split(" ") ?? [];
  if (earlier && Date.now() - Number(refusedAt) < MINUTE) return { refusal: earlier };

  try {
    const { id: channelId, name: channelName } = await createChannel(slack, ledger, incident);
    const outcome = await incidents.decide(incident.id, SYSTEM, ({ channel }) =>
      accept(channel ? [] : [{ type: "channel_opened", channelId, channelName }]),
    );
    return { channel: (outcome.ok && outcome.incident.channel?.id) || channelId };
  } catch (error) {
    const refusal = lastingRefusal(error);
    if (!refusal) throw error;
    await ledger.note(REFUSED, `${refusal} ${Date.now()}`);
    const text = `Slack refused to create a channel for this incident (${refusal}).`;
    if (!earlier) await incidents.decide(incident.id, SYSTEM, () => accept([{ type: "notice", text }]));
    return { refusal };
  }
}
