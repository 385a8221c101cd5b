import type { ModalView } from "@slack/types";
import { groupedBy } from "../src/incident/groups.ts";
import type { FollowUp } from "../src/incident/postmortem/events.ts";
import type { Incident } from "../src/incident/state.ts";
import { count, cut } from "../src/incident/text.ts";
import { form } from "./form.ts";
import { buttons, context, header, type Message, message, plain, say, section } from "./kit.ts";
import { channel, fit, join, md, type Text, user } from "./mrkdwn.ts";
import { type MessagePost, type Presenters, post } from "./post.ts";

export const TAKE_FOLLOW_UP = "take_follow_up";
export const DATE_FOLLOW_UP = "date_follow_up";
export const FINISH_FOLLOW_UP = "finish_follow_up";
export const REOPEN_FOLLOW_UP = "reopen_follow_up";
export const DUE_FORM = "follow_up_due";

const MOST_LISTED = 20;

const standing = (ownerId: string | null | undefined, due: string | null | undefined): Text =>
  md`Owner: ${ownerId ? user(ownerId) : "TBD"} · Due: ${due ?? "TBD"}`;

function followUpCard(incidentId: string, { id, text, owner, due, done }: FollowUp): MessagePost {
  const button = (action: string, label: string) => ({ id: action, label, incidentId, ref: id });
  return post(
    `follow-up-${id}`,
    message(`Action item: ${text}`, [
      section(done ? md`:white_check_mark: *Done:* ${text}` : md`*Action item:* ${text}`),
      context(standing(owner?.id, due)),
      done
        ? buttons(button(REOPEN_FOLLOW_UP, "Not done"))
        : buttons(
            button(TAKE_FOLLOW_UP, "Take it"),
            button(DATE_FOLLOW_UP, "Set date"),
            button(FINISH_FOLLOW_UP, "Mark done"),
          ),
    ]),
  );
}

export const followUpCards = ({ id, postmortem }: Incident): MessagePost[] =>
  (postmortem?.followUps ?? []).map((item) => followUpCard(id, item));

export const postmortemPresenters: Presenters = {
  changes_noted: () => [],
  postmortem_requested: () => [],
  follow_up_changed: () => [],
  correction_edited: () => [],
  correction_deleted: () => [],
  postmortem_corrected: ({ messageTs }) => [{ kind: "reaction", messageTs, emoji: "memo" }],
  postmortem_written({ revision, summary, notes, path, followUps }, incident) {
    const title = `Postmortem${revision > 1 ? `, version ${revision}` : ""}: ${incident.title}`;
    const prose = summary.flatMap(({ topic, text }) => (topic ? [] : text));
    const facts = summary.map(({ topic, text }) => topic !== undefined && md`*${topic}:* ${text}`);
    const listed = new Set(followUps.map(({ id }) => `follow-up-${id}`));
    return [
      post(
        `postmortem-${revision}`,
        message(title, [
          header(cut(title, 80)),
          section(join([prose.length > 0 && join(prose, " "), ...facts], "\n\n")),
          notes.length > 0 && context(notes.join("\n")),
          context("The full text is in the file below. To correct it, reply in this thread."),
        ]),
      ),
      {
        kind: "file",
        key: `postmortem-file-${revision}`,
        name: `${incident.id}-postmortem.md`,
        title: "Postmortem",
        path,
      },
      ...followUpCards(incident).filter(({ key }) => listed.has(key)),
    ];
  },
};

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
  text: string;
  ownerId: string | null;
  due: string | null;
}

function listedItem({ text, ownerId, due }: ListedFollowUp, today: string): Text {
  const overdue = due !== null && due < today && md`*overdue*`;
  return join([md`• ${fit(text, 250)}`, (ownerId ?? due) !== null && join([standing(ownerId, due), overdue], " · ")]);
}

/** By incident, in the order of their most urgent items. */
export function followUpList(items: readonly ListedFollowUp[], today: string): Message {
  if (items.length === 0) return say("There are no open action items.");
  const heading = count(items.length, "open action item");
  const byIncident = groupedBy(items.slice(0, MOST_LISTED), ({ incidentId }) => incidentId);
  return message(heading, [
    header(heading),
    ...byIncident.flatMap(({ first: { title, channelId }, rows }) => [
      context(join([md`*${fit(title, 60)}*`, channelId !== null && channel(channelId)], " · ")),
      ...rows.map((item) => section(listedItem(item, today))),
    ]),
    items.length > MOST_LISTED &&
      context(`And ${items.length - MOST_LISTED} more. \`/incident followups mine\` lists yours.`),
  ]);
}
