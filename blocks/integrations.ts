import { summarise } from "../src/incident/events.ts";
import { type Failure, type ProposedPullRequest, ticketFor } from "../src/incident/integrations/state.ts";
import type { FollowUp } from "../src/incident/postmortem/events.ts";
import type { Incident } from "../src/incident/state.ts";
import { groupsOf } from "../src/lib/collections.ts";
import { pluralize } from "../src/lib/text.ts";
import { type Block, buttons, context, type Maybe, message, say, section } from "./kit.ts";
import { clock, fit, join, link, type Mrkdwn, md, mention, user } from "./mrkdwn.ts";
import { line, type MessagePost, type Presenters, post, type Team } from "./post.ts";

export const FILE_TICKET = "file_ticket";
export const PUBLISH = "publish_postmortem";
export const APPROVE_PULL_REQUEST = "approve_pull_request";
export const REJECT_PULL_REQUEST = "reject_pull_request";

const MOST_NAMED = 10;

const linked = (url: string | undefined, label: string): Mrkdwn => link(url, label.slice(0, 100)) ?? fit(label, 100);

/** For an action item's card: the link to its issue, or the buttons that file it. */
export function ticketBlocks(
  { id: incidentId, integrations }: Incident,
  { id, done }: FollowUp,
  team: Team,
): Maybe<Block>[] {
  const ticket = ticketFor(integrations, id);
  if (ticket?.opened) return [context(md`Issue: ${linked(ticket.opened.url, ticket.opened.label)}`)];
  if (ticket) return [context(md`Being filed in ${ticket.integrationId}…`)];
  return (done ? [] : (team.trackers ?? [])).map(({ name, title }) =>
    buttons({ id: FILE_TICKET, label: `Create ${title} issue`, incidentId, ref: `${name} ${id}` }),
  );
}

export const publishButton = ({ id: incidentId }: Incident, { repository }: Team): Maybe<Block> =>
  repository !== undefined && buttons({ id: PUBLISH, label: "Propose a pull request", incidentId, ref: repository });

/** One message for each outage, edited as it spreads and when it ends. */
function outageCard({ outage, integrationId, reason }: Failure, failures: readonly Failure[]): MessagePost {
  const lasting = failures.filter(({ recoveredAt }) => !recoveredAt);
  const endedAt =
    failures
      .map(({ recoveredAt = "" }) => recoveredAt)
      .sort()
      .at(-1) ?? "";
  const news =
    lasting.length > 0
      ? md`⚠️ *${integrationId} failed*, so ${lasting.map(({ consequence }) => consequence).join("; ")}.`
      : md`✅ *${integrationId}* failed earlier. Nothing has been waiting for it since ${clock(endedAt)}.`;
  return post(`outage-${outage}`, say(md`${news}\nThe cause: ${lasting.at(-1)?.reason ?? reason}`));
}

function pullRequestCard(incidentId: string, request: ProposedPullRequest): MessagePost {
  const { seq, repository, revision, files, stage, decidedBy, url } = request;
  const by = decidedBy ? md` by ${mention(decidedBy)}` : "";
  const statusLine = {
    waiting: md`Everyone who can read that repository will see these files. It waits for an approver.`,
    superseded: md`A newer postmortem has taken its place.`,
    rejected: md`Rejected${by}.`,
    approved: md`Approved${by}. Opening it…`,
    opened: md`Approved${by}: ${linked(url, "the pull request")} is open.`,
    failed: md`Approved${by}, and could not be opened.`,
  }[stage];
  const title = md`*Send version ${String(revision)} of the postmortem to ${fit(repository, 200)}* as a pull request`;
  const ref = String(seq);
  return post(
    `pull-request-${seq}`,
    message(title, [
      section(join([title, ...files.map(({ targetPath }) => md`• ${targetPath}`)])),
      context(statusLine),
      stage === "waiting" &&
        buttons(
          { id: APPROVE_PULL_REQUEST, label: "Approve", style: "primary", incidentId, ref },
          { id: REJECT_PULL_REQUEST, label: "Reject", incidentId, ref },
        ),
    ]),
  );
}

export const integrationCards = ({ id, integrations }: Incident): MessagePost[] => [
  ...groupsOf(integrations.failures, ({ outage }) => String(outage)).map(({ first, rows }) => outageCard(first, rows)),
  ...integrations.pullRequests.map((request) => pullRequestCard(id, request)),
];

const cardOf = (key: string, incident: Incident): MessagePost[] =>
  integrationCards(incident).filter((card) => card.key === key);

export const integrationPresenters: Presenters = {
  // Their cards say these.
  integration_recovered: () => [],
  ticket_requested: () => [],
  pull_request_decided: () => [],

  integration_failed: ({ seq }, incident) => cardOf(`outage-${seq}`, incident),
  pull_request_proposed: ({ seq }, incident) => cardOf(`pull-request-${seq}`, incident),

  silence_set({ seq, integrationId, alerts, endsAt }) {
    const news = md`🔕 Silenced ${pluralize(alerts, "alert")} in ${integrationId} until ${clock(endsAt)}, or until this incident ends.`;
    const caveat =
      "A silenced alert sends nothing, even when it stops. Quiet is not recovery: `/incident verify` looks.";
    return [alerts > 0 && post(`event-${seq}`, message(news, [section(news), context(caveat)]))];
  },

  on_call_found({ seq, subject, people, missed }) {
    const names = people.slice(0, MOST_NAMED).map(({ id }) => user(id));
    const found = names.length > 0 && md`📟 On call for ${fit(subject, 100)}: ${join(names, ", ")}`;
    return [
      post(`event-${seq}`, say(join([found, missed.length > 0 && md`Not invited: ${fit(missed.join("; "), 600)}.`]))),
    ];
  },

  page_sent({ seq, pages, missed }) {
    const names = pages.slice(0, MOST_NAMED).map(({ name, url }) => linked(url, name));
    const more = pages.length > MOST_NAMED && `${pages.length - MOST_NAMED} more`;
    const paged = pages.length > 0 && md`📟 Paged ${join([...names, more], ", ")}`;
    const trouble = missed.length > 0 && md`⚠️ *Not paged:* ${fit(missed.join("; "), 600)}.`;
    return [post(`event-${seq}`, say(join([paged, trouble])))];
  },

  ticket_opened: (event) => [line(event, link(event.url, "Open it"))],
  ticket_dropped: (event) => [post(`event-${event.seq}`, say(md`⚠️ ${summarise(event)}`))],
  pull_request_opened: (event) => [line(event, link(event.url, "Open it"), "Opened the postmortem's pull request")],
  pull_request_failed: (event) => [post(`event-${event.seq}`, say(md`⚠️ ${summarise(event)}`))],
};
