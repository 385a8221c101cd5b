// What one person asks to see: an incident's status, the open incidents, the App Home.

import type { HomeView } from "@slack/types";
import type { Action } from "../src/incident/actions/state.ts";
import { nameOf, type Severity, type Status } from "../src/incident/basics.ts";
import { ruledOutCauses } from "../src/incident/diagnosis/state.ts";
import type { MergedChange } from "../src/incident/lifecycle/events.ts";
import { worstFirst } from "../src/incident/lifecycle/severity.ts";
import { remarkText } from "../src/incident/observations/events.ts";
import type { Incident } from "../src/incident/state.ts";
import { formatDuration, oneLine } from "../src/lib/text.ts";
import { utcDay } from "../src/lib/time.ts";
import { badges } from "./badges.ts";
import { essentials } from "./incident-card.ts";
import { type Block, context, firstFew, header, type Maybe, type Message, message, say, section } from "./kit.ts";
import { placeOf } from "./links.ts";
import { fit, join, type Mrkdwn, md, type Text } from "./mrkdwn.ts";
import { followUpButtons, type ListedFollowUp } from "./postmortem.ts";

export interface Listed {
  id: string;
  title: string;
  severity: Severity;
  status: Status;
  service: string | null;
  private: boolean;
  channelId: string | null;
  openedAt: Date;
}

const age = (since: Date | string, now: Date): string =>
  formatDuration(Math.max(now.getTime() - new Date(since).getTime(), 1000));

/** The last few of a list, as one block. */
function recent(heading: string, items: Text[], limit = 3): Maybe<Block> {
  const earlier = items.length > limit && `…and ${items.length - limit} earlier`;
  const lines = items.slice(-limit).map((item) => md`• ${fit(item, 200)}`);
  return items.length > 0 && section(join([md`*${heading}*`, ...lines, earlier]));
}

const outcomeOf = (status: string, undone: unknown): string =>
  undone ? "undone" : status === "executed" ? "applied" : status;

const describe = ({ id, description, status, undone }: Action): string =>
  `${description} (action ${id}, ${outcomeOf(status, undone)})`;

const describeMerged = ({ incidentId, id, type, description, status, undo }: MergedChange): string =>
  type === "manual"
    ? `${description} (by hand, in ${incidentId})`
    : `${description} (action ${id} of ${incidentId}, ${outcomeOf(status, undo === "rolled-back")})`;

export function statusView(
  incident: Incident,
  now: Date,
  tokens?: string,
  merged: readonly MergedChange[] = [],
): Message {
  const { title, lastUpdate, observations, actions, investigation, openedAt, snoozedUntil } = incident;
  const seen = observations
    .filter(({ deleted }) => !deleted)
    .map((seen) => `${seen.confirmedBy ? "✅ " : ""}${nameOf(seen.author)}: ${oneLine(remarkText(seen))}`);
  const snoozed = snoozedUntil !== undefined && new Date(snoozedUntil) > now;
  return message(`Status of ${title}`, [
    ...essentials(incident),
    lastUpdate && section(md`*Latest update* · ${age(lastUpdate.at, now)} ago\n${fit(lastUpdate.text, 500)}`),
    recent("Actions", actions.map(describe)),
    recent("Changes in merged incidents", merged.map(describeMerged)),
    recent(
      "Ruled out",
      ruledOutCauses(investigation).map(({ statement }) => statement),
    ),
    recent("What people saw", seen),
    tokens !== undefined && context(tokens),
    context(
      join([`Opened ${age(openedAt, now)} ago`, snoozed && `snoozed for ${age(now, new Date(snoozedUntil))}`], " · "),
    ),
  ]);
}

const listing = (items: Text[], limit: number, whenEmpty: string): Block[] =>
  items.length === 0 ? [context(whenEmpty)] : firstFew(items, limit, section);

const bySeverity = (incidents: readonly Listed[], now: Date): Mrkdwn[] =>
  incidents
    .toSorted(worstFirst)
    .map(
      (one) =>
        md`${badges(one)} · ${age(one.openedAt, now)}\n${fit(one.title, 150)} → ${placeOf(one.id, one.channelId)}`,
    );

const ALL_QUIET = "No incident is open.";

export const incidentList = (incidents: readonly Listed[], now: Date): Message =>
  incidents.length === 0
    ? say(ALL_QUIET)
    : message("Open incidents", listing(bySeverity(incidents, now), 20, ALL_QUIET));

/** Something that one person is asked to do, in an incident's channel. */
export interface HomeTask {
  incidentId: string;
  channelId?: string | null;
  text: string;
}

export interface HomeContent {
  approvals: readonly HomeTask[];
  incidents: readonly Listed[];
  followUps: readonly ListedFollowUp[];
  unowned: readonly ListedFollowUp[];
}

const homeTask = ({ incidentId, channelId, text }: HomeTask): Mrkdwn =>
  md`${fit(text, 300)} → ${placeOf(incidentId, channelId)}`;

const followUp =
  (now: Date) =>
  (item: ListedFollowUp): Maybe<Block>[] => {
    const { due, text, incidentId, id, ownerId } = item;
    const when = due && (due < utcDay(now) ? `Overdue since ${due}: ` : `Due ${due}: `);
    return [
      section(homeTask({ ...item, text: `${when ?? ""}${text}` })),
      followUpButtons(incidentId, id, ownerId ? "you" : undefined),
    ];
  };

/** Approvals link to their card and have no button here: nobody should approve a command that they cannot see. */
export const homeView = ({ approvals, incidents, followUps, unowned }: HomeContent, now: Date): HomeView => ({
  type: "home",
  blocks: [
    header("Waiting for your approval"),
    ...listing(approvals.map(homeTask), 20, "Nothing waits for you."),
    header("Open incidents"),
    ...listing(bySeverity(incidents, now), 40, ALL_QUIET),
    header("Your follow-ups"),
    // With these limits the Home has at most 98 of Slack's 100 blocks.
    ...(followUps.length > 0 ? firstFew(followUps, 10, followUp(now)) : [context("You have none.")]),
    ...(unowned.length > 0 ? [header("Follow-ups that nobody has taken"), ...firstFew(unowned, 5, followUp(now))] : []),
  ],
});
