import { z } from "zod";
import {
  CORRECT_POSTMORTEM,
  CORRECTION_FORM,
  correctionForm,
  DATE_FOLLOW_UP,
  DROP_FOLLOW_UP,
  DUE_FORM,
  dueForm,
  FINISH_FOLLOW_UP,
  followUpCard,
  followUpList,
  REOPEN_FOLLOW_UP,
  REWORD_FOLLOW_UP,
  REWORD_FORM,
  rewordForm,
  TAKE_FOLLOW_UP,
} from "../../../blocks/postmortem.ts";
import { isOpen } from "../../incident/basics.ts";
import { type Decider, sequence } from "../../incident/decision.ts";
import {
  addFollowUp,
  changeFollowUp,
  correctPostmortem,
  editFollowUp,
  replyToPostmortem,
  requestPostmortem,
} from "../../incident/postmortem/decide.ts";
import { after, HOUR, utcDay } from "../../lib/time.ts";
import { isPostmortemThread } from "../../postmortem/threads.ts";
import type { People } from "../channel/people.ts";
import { PersonsReply } from "../input/messages.ts";
import { ownFilesIn } from "../input/thread-files.ts";
import { decodeMarkup } from "../input/typed-text.ts";
import { type Answer, answerFor, type Click, type Controls, defineForm, incidentHere, required } from "./define.ts";
import { followUpsFor, type OverviewDeps, showHome } from "./overview.ts";

export interface PostmortemControlDeps extends OverviewDeps {
  people: People;
}

const RECORDED = "Recorded. A new version is on its way.";

const optional = z.string().trim().nullish();
const Corrections = z.object({ cause: optional, summary: optional, action: optional });

const corrected = ({ cause, summary, action }: z.infer<typeof Corrections>): Decider =>
  sequence(
    ...(cause ? [correctPostmortem(`Cause: ${cause}`)] : []),
    ...(summary ? [correctPostmortem(`Summary: ${summary}`)] : []),
    ...(action ? [addFollowUp(action)] : []),
  );

async function recordReply({ incidents, sql, slack, people }: PostmortemControlDeps, event: unknown): Promise<void> {
  const reply = PersonsReply.safeParse(event).data;
  const incident = reply && (await incidents.inChannel(reply.channel));
  if (
    !reply ||
    !incident ||
    !(await isPostmortemThread(sql, incident, reply.thread_ts, ownFilesIn(slack, reply.channel)))
  )
    return;
  await incidents.decide(incident.id, await people(reply.user), replyToPostmortem(decodeMarkup(reply.text), reply.ts));
}

export function postmortemControls(deps: PostmortemControlDeps): Controls {
  const { incidents, visibility } = deps;

  /** Away from the item's card, which is edited in place, the answer is a copy of it. */
  async function update(
    { incidentId, ref, user, channelId }: Omit<Click, "openForm">,
    rule: Decider,
    done: string,
  ): Promise<Answer> {
    const incident = await incidents.load(incidentId);
    const isAtCard = incident.channel?.id === channelId;
    // A list or a Home may be older than the person's leaving.
    if (!isAtCard && !(await visibility.maySee(user.id, { ...incident, channelId: incident.channel?.id }))) {
      return "I know no such action item.";
    }
    const outcome = await incidents.decide(incidentId, user, rule);
    // The change stands, whether or not Slack takes the Home.
    if (channelId === user.id) await showHome(deps, user.id).catch(() => {});
    const item = outcome.ok && outcome.incident.postmortem?.followUps.find(({ id }) => id === ref);
    return item && !isAtCard ? followUpCard(incidentId, item) : answerFor(outcome, done);
  }
  const change =
    (kind: "taken" | "done" | "reopened", done: string) =>
    (click: Click): Promise<Answer> =>
      update(click, changeFollowUp(click.ref, kind), done);

  return {
    subcommands: [
      {
        name: "postmortem",
        usage: "postmortem [cause|summary|action <text>]",
        purpose: "Post the postmortem as the record now stands, or correct it",
        async run(text, request) {
          const incident = await incidentHere(incidents, request);
          if (text) {
            const [, field, given] = /^(cause|summary|action):?\s+(\S.*)$/is.exec(text) ?? [];
            if (!field)
              return "Use `/incident postmortem`, or follow it with `cause`, `summary` or `action` and your text.";
            return answerFor(
              await incidents.decide(incident.id, request.user, corrected({ [field.toLowerCase()]: given })),
              RECORDED,
            );
          }
          const outcome = await incidents.decide(incident.id, request.user, requestPostmortem);
          return answerFor(
            outcome,
            isOpen(incident)
              ? "The incident is still open, so this will be a draft. It is on its way."
              : "The postmortem is on its way.",
          );
        },
      },
      {
        name: "followups",
        usage: "followups [mine] [<page>]",
        purpose: "List the open action items",
        async run(text, { user }) {
          const [valid, mine, page = "1"] = /^(mine)? *([1-9]\d{0,3})?$/i.exec(text) ?? [];
          if (valid === undefined) return "Use `/incident followups`, with `mine` or a page's number if you like.";
          const items = (await followUpsFor(deps, user.id)).filter(({ ownerId }) => !mine || ownerId === user.id);
          return followUpList(items, utcDay(new Date()), Number(page), mine && "followups mine", user.id);
        },
      },
    ],
    buttons: {
      [TAKE_FOLLOW_UP]: change("taken", "It is yours."),
      [FINISH_FOLLOW_UP]: change("done", "Marked as done."),
      [REOPEN_FOLLOW_UP]: change("reopened", "It is open again."),
      [DROP_FOLLOW_UP]: (click) => update(click, editFollowUp(click.ref), "Dropped."),
      async [REWORD_FOLLOW_UP]({ incidentId, ref, openForm }) {
        const item = (await incidents.load(incidentId)).postmortem?.followUps.find(({ id }) => id === ref);
        return openForm(rewordForm(item?.text), `${incidentId} ${ref}`);
      },
      [CORRECT_POSTMORTEM]: ({ incidentId, openForm }) => openForm(correctionForm(), incidentId),
      [DATE_FOLLOW_UP]: ({ incidentId, ref, openForm }) => openForm(dueForm(), `${incidentId} ${ref}`),
    },
    forms: {
      [CORRECTION_FORM]: defineForm({
        values: Corrections,
        problems: (values) => (Object.values(values).some(Boolean) ? {} : { cause: "Fill in at least one." }),
        submit: async (values, { user, subject }) =>
          answerFor(await incidents.decide(subject, user, corrected(values)), RECORDED),
      }),
      [REWORD_FORM]: defineForm({
        values: z.object({ text: required }),
        async submit({ text }, { user, channelId, subject }) {
          const [incidentId = "", ref = ""] = subject.split(" ");
          return update({ incidentId, ref, user, channelId }, editFollowUp(ref, text), RECORDED);
        },
      }),
      [DUE_FORM]: defineForm({
        values: z.object({ due: z.iso.date("Pick a date.") }),
        // It is still yesterday somewhere.
        problems: ({ due }) =>
          due <
          after(new Date(), -12 * HOUR)
            .toISOString()
            .slice(0, 10)
            ? { due: "That date has passed." }
            : {},
        async submit({ due }, { user, channelId, subject }) {
          const [incidentId = "", ref = ""] = subject.split(" ");
          return update({ incidentId, ref, user, channelId }, changeFollowUp(ref, "dated", due), `Due on ${due}.`);
        },
      }),
    },
    events: { message: (event) => recordReply(deps, event) },
  };
}
