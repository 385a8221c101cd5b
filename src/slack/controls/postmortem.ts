import { z } from "zod";
import {
  DATE_FOLLOW_UP,
  DUE_FORM,
  dueForm,
  FINISH_FOLLOW_UP,
  followUpList,
  REOPEN_FOLLOW_UP,
  TAKE_FOLLOW_UP,
} from "../../../blocks/postmortem.ts";
import { isOpen } from "../../incident/basics.ts";
import { changeFollowUp, correctPostmortem, requestPostmortem } from "../../incident/postmortem/decide.ts";
import { openFollowUps } from "../../record/follow-ups.ts";
import { isPostmortemThread } from "../../record/threads.ts";
import type { Sql } from "../../store/database.ts";
import type { Incidents } from "../../store/incidents.ts";
import { type Answer, answerFor, type Click, type Controls, defineForm, incidentHere } from "../controls.ts";
import { PersonsReply } from "../messages.ts";
import type { People } from "../people.ts";
import { decodeMarkup } from "../typed-text.ts";
import type { Visibility } from "../visibility.ts";

export interface PostmortemControlParts {
  incidents: Incidents;
  sql: Sql;
  people: People;
  visibility: Visibility;
}

/** Records a message as a correction, if it is a person's reply under a postmortem's card and is new. */
async function recordCorrection(
  { incidents, sql, people }: Omit<PostmortemControlParts, "visibility">,
  event: unknown,
): Promise<void> {
  const reply = PersonsReply.safeParse(event).data;
  const incident = reply && (await incidents.inChannel(reply.channel));
  if (!reply || !incident || !(await isPostmortemThread(sql, incident, reply.thread_ts))) return;
  await incidents.decide(incident.id, await people(reply.user), correctPostmortem(decodeMarkup(reply.text), reply.ts));
}

export function postmortemControls(parts: PostmortemControlParts): Controls {
  const { incidents, sql, visibility } = parts;
  const change =
    (kind: "taken" | "done" | "reopened", done: string) =>
    async ({ incidentId, ref, user }: Click): Promise<Answer> =>
      answerFor(await incidents.decide(incidentId, user, changeFollowUp(ref, kind)), done);

  return {
    subcommands: [
      {
        name: "postmortem",
        usage: "postmortem",
        purpose: "Post the postmortem as the record now stands",
        async run(_text, request) {
          const incident = await incidentHere(incidents, request);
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
        usage: "followups [mine]",
        purpose: "List the open action items",
        async run(text, { user }) {
          if (text && text !== "mine") return "Use `/incident followups`, or `/incident followups mine`.";
          const items = await openFollowUps(sql, text ? user.id : undefined);
          const allowed = await Promise.all(items.map((item) => visibility.maySee(user.id, item)));
          const visible = items.filter((_, index) => allowed[index]);
          return followUpList(visible, new Date().toISOString().slice(0, 10));
        },
      },
    ],
    buttons: {
      [TAKE_FOLLOW_UP]: change("taken", "It is yours."),
      [FINISH_FOLLOW_UP]: change("done", "Marked as done."),
      [REOPEN_FOLLOW_UP]: change("reopened", "It is open again."),
      [DATE_FOLLOW_UP]: ({ incidentId, ref, openForm }) => openForm(dueForm(), `${incidentId} ${ref}`),
    },
    forms: {
      [DUE_FORM]: defineForm({
        values: z.object({ due: z.iso.date("Pick a date.") }),
        async submit({ due }, { user, subject }) {
          const [incidentId = "", id = ""] = subject.split(" ");
          return answerFor(
            await incidents.decide(incidentId, user, changeFollowUp(id, "dated", due)),
            `Due on ${due}.`,
          );
        },
      }),
    },
    events: { message: (event) => recordCorrection(parts, event) },
  };
}
