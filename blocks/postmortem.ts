import type { ModalView } from "@slack/types";
import { isOpen } from "../src/incident/basics.ts";
import type { EventOf } from "../src/incident/events.ts";
import { FROM_FORM } from "../src/incident/postmortem/decide.ts";
import type { FollowUp } from "../src/incident/postmortem/events.ts";
import type { Incident } from "../src/incident/state.ts";
import { groupsOf } from "../src/lib/collections.ts";
import { pluralize, truncate } from "../src/lib/text.ts";
import { form, textField } from "./form.ts";
import { publishButton, ticketBlocks } from "./integrations.ts";
import {
  type Block,
  type ButtonSpec,
  buttons,
  context,
  header,
  type Maybe,
  type Message,
  message,
  plain,
  say,
  section,
} from "./kit.ts";
import { channel, fit, join, md, type Text, user } from "./mrkdwn.ts";
import { type MessagePost, type Post, type Presenters, post, type Team } from "./post.ts";

export const TAKE_FOLLOW_UP = "take_follow_up";
export const DATE_FOLLOW_UP = "date_follow_up";
export const FINISH_FOLLOW_UP = "finish_follow_up";
export const REOPEN_FOLLOW_UP = "reopen_follow_up";
export const REWORD_FOLLOW_UP = "reword_follow_up";
export const DROP_FOLLOW_UP = "drop_follow_up";
export const CORRECT_POSTMORTEM = "correct_postmortem";
export const CORRECTION_FORM = "postmortem_correction";
export const REWORD_FORM = "follow_up_wording";
export const DUE_FORM = "follow_up_due";

/** An item takes up to three of a message's 50 blocks. */
const PAGE = 15;

const ownerLine = (ownerId: string | null | undefined, due: string | null | undefined): Text =>
  md`Owner: ${ownerId ? user(ownerId) : "TBD"} · Due: ${due ?? "TBD"}`;

export function followUpButtons(incidentId: string, ref: string, owner?: "you" | "someone"): Maybe<Block> {
  const button = (id: string, label: string): ButtonSpec => ({ id, label, incidentId, ref });
  return buttons(
    owner !== "you" && button(TAKE_FOLLOW_UP, owner ? "Take over" : "Take it"),
    button(DATE_FOLLOW_UP, "Set date"),
    button(FINISH_FOLLOW_UP, "Mark done"),
    button(REWORD_FOLLOW_UP, "Reword"),
    button(DROP_FOLLOW_UP, "Drop"),
  );
}

export const followUpCard = (
  incidentId: string,
  { id, text, owner, due, done }: FollowUp,
  ticket: Maybe<Block>[] = [],
): Message =>
  message(`Action item: ${text}`, [
    section(done ? md`✅ *Done:* ${text}` : md`*Action item:* ${text}`),
    context(ownerLine(owner?.id, due)),
    done
      ? buttons({ id: REOPEN_FOLLOW_UP, label: "Not done", incidentId, ref: id })
      : followUpButtons(incidentId, id, owner && "someone"),
    ...ticket,
  ]);

const retiredCard = ({ text }: FollowUp): Message =>
  message(`No longer an action item: ${text}`, [context(md`No longer an action item: ~${fit(text, 300)}~`)]);

const followUpCards = (incident: Incident, team: Team): MessagePost[] =>
  (incident.postmortem?.followUps ?? []).map((item) =>
    post(`follow-up-${item.id}`, followUpCard(incident.id, item, ticketBlocks(incident, item, team))),
  );

type Version = EventOf<"postmortem_written">;

function summaryCard({ revision, summary, notes, status }: Version, incident: Incident, team: Team): MessagePost {
  const kind = status === undefined ? "Postmortem" : status === "aborted" ? "Postmortem, aborted" : "Draft postmortem";
  const title = `${kind}${revision > 1 ? `, version ${revision}` : ""}: ${incident.title}`;
  const prose = summary.flatMap(({ topic, text }) => (topic ? [] : text));
  const facts = summary.map(({ topic, text }) => topic !== undefined && md`*${topic}:* ${text}`);
  const since =
    incident.status === "aborted"
      ? status !== "aborted" && "aborted"
      : status === undefined && isOpen(incident) && "reopened";
  return post(
    `postmortem-${revision}`,
    message(title, [
      header(truncate(title, 80)),
      since && section(md`*The incident has been ${since} since this was written.*`),
      section(join([prose.length > 0 && join(prose, " "), ...facts], "\n\n")),
      notes.length > 0 && context(notes.join("\n")),
      context("The full text is in the file below. To correct it, press Correct or reply in this thread."),
      buttons({ id: CORRECT_POSTMORTEM, label: "Correct", incidentId: incident.id }),
      publishButton(incident, team),
    ]),
  );
}

/** Those that are edited in place. */
export function postmortemCards(incident: Incident, team: Team): MessagePost[] {
  const { latest, retired = [] } = incident.postmortem ?? {};
  return [
    ...(latest ? [summaryCard(latest, incident, team)] : []),
    ...followUpCards(incident, team),
    ...retired.map((item) => post(`follow-up-${item.id}`, retiredCard(item))),
  ];
}

const noted = (messageTs: string | undefined): Maybe<Post>[] => [
  messageTs !== undefined && !messageTs.startsWith(FROM_FORM) && { kind: "reaction", messageTs, emoji: "memo" },
];

export const postmortemPresenters: Presenters = {
  changes_noted: () => [],
  postmortem_requested: () => [],
  impact_measured: () => [],
  follow_up_changed: () => [],
  follow_up_edited: ({ messageTs }) => noted(messageTs),
  correction_edited: () => [],
  correction_deleted: () => [],
  postmortem_corrected: ({ messageTs }) => noted(messageTs),
  postmortem_written(version, incident, team) {
    const { revision, path, attachments, followUps } = version;
    const listed = new Set(followUps.map(({ id }) => `follow-up-${id}`));
    const charts = attachments.filter(({ name }) => name.endsWith(".png"));
    return [
      summaryCard(version, incident, team),
      {
        kind: "file",
        key: `postmortem-file-${revision}`,
        name: `${incident.id}-postmortem.md`,
        title: "Postmortem",
        path,
      },
      // By its path, so that a later version does not post the same chart again.
      ...charts.map(
        (chart): Post => ({
          kind: "file",
          key: `postmortem-${chart.path}`,
          name: `${incident.id}-${chart.name}`,
          title: "Impact",
          path: chart.path,
          encoding: "base64",
        }),
      ),
      ...followUpCards(incident, team).filter(({ key }) => listed.has(key)),
    ];
  },
};

export const correctionForm = (): ModalView =>
  form(CORRECTION_FORM, "Correct the postmortem", "Record", [
    textField({
      name: "cause",
      label: "The cause",
      hint: "Replaces the diagnosis's.",
      optional: true,
      multiline: true,
    }),
    textField({ name: "summary", label: "The summary", optional: true, multiline: true }),
    textField({ name: "action", label: "A new action item", optional: true }),
  ]);

export const rewordForm = (initial: string | undefined): ModalView =>
  form(REWORD_FORM, "Action item", "Reword", [
    textField({ name: "text", label: "What is to be done", initial, multiline: true }),
  ]);

export const dueForm = (): ModalView =>
  form(DUE_FORM, "Action item", "Set date", [
    {
      type: "input",
      block_id: "due",
      label: plain("Due date", 2000),
      element: { type: "datepicker", action_id: "due" },
    },
  ]);

export interface ListedFollowUp {
  incidentId: string;
  title: string;
  channelId: string | null;
  id: string;
  text: string;
  ownerId: string | null;
  due: string | null;
}

function listedItem({ text, ownerId, due }: ListedFollowUp, today: string): Text {
  const overdue = due !== null && due < today && md`*overdue*`;
  return join([md`• ${fit(text, 250)}`, (ownerId ?? due) !== null && join([ownerLine(ownerId, due), overdue], " · ")]);
}

/** By incident, in the order of their most urgent items. */
export function followUpList(
  items: readonly ListedFollowUp[],
  today: string,
  page = 1,
  command = "followups",
  readerId = "",
): Message {
  if (items.length === 0) return say("There are no open action items.");
  const heading = pluralize(items.length, "open action item");
  const [shown, later] = [items.slice((page - 1) * PAGE, page * PAGE), items.length - page * PAGE];
  if (shown.length === 0) return say(`There is no page ${page}: the list has ${heading}.`);
  const byIncident = groupsOf(shown, ({ incidentId }) => incidentId);
  return message(heading, [
    header(heading),
    ...byIncident.flatMap(({ first: { title, channelId }, rows }) => [
      context(join([md`*${fit(title, 60)}*`, channelId !== null && channel(channelId)], " · ")),
      ...rows.flatMap((item) => [
        section(listedItem(item, today)),
        followUpButtons(
          item.incidentId,
          item.id,
          item.ownerId ? (item.ownerId === readerId ? "you" : "someone") : undefined,
        ),
      ]),
    ]),
    later > 0 && context(`And ${later} more: \`/incident ${command} ${page + 1}\``),
  ]);
}
