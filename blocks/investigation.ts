import type { Precedent } from "../src/incident/diagnosis/precedent.ts";
import { type RootCauseReport, reportParts } from "../src/incident/diagnosis/report.ts";
import { type EventOf, summarise } from "../src/incident/events.ts";
import type { Incident } from "../src/incident/state.ts";
import { chunk } from "../src/lib/collections.ts";
import { diagnosisCardKey } from "./diagnosis.ts";
import { evidenceBlocks, queryBlocks } from "./evidence.ts";
import { fixThread } from "./fix.ts";
import { context, type Message, message, section } from "./kit.ts";
import { channel, fit, join, type Mrkdwn, md, user } from "./mrkdwn.ts";
import { line, type MessagePost, type Presenters, post, type Team } from "./post.ts";

const QUOTES_SHOWN = 3;
const QUERIES_IN_A_MESSAGE = 20;

const loopKey = ({ run, loop }: { run: number; loop: number }): string => `loop-${run}-${loop}`;

const precedent = ({ title, channelId, resolvedAt, cause, whatWorked, lessons }: Precedent): Mrkdwn =>
  join(
    [
      md`*${fit(title, 100)}*, ${resolvedAt.slice(0, 10)}`,
      channelId !== undefined && channel(channelId),
      md`Cause: ${fit(cause ?? "never established", 200)}`,
      whatWorked.length > 0 && md`What worked: ${fit(whatWorked.join("; "), 150)}`,
      ...lessons.slice(0, 2).map((lesson) => fit(lesson, 200)),
    ],
    " · ",
  );

const reportMessage = (report: RootCauseReport): Message =>
  message("Root cause report", [
    section(md`*Root cause report* · ${report.ending}, confidence ${String(report.confidence)}`),
    ...reportParts(report).map(({ heading, lines }) => context(join([md`*${heading}*`, ...lines]))),
  ]);

function escalation({ run, report }: EventOf<"investigation_ended">, incident: Incident, team: Team): MessagePost {
  // Approvers are not invited to a private incident, and a mention would tell them nothing.
  const people = incident.lead ? [incident.lead.id] : incident.private ? [] : team.approversFor(incident.service);
  const ruledOut = report.ruledOut.map((statement) => md`• ${fit(statement, 200)}`);
  return post(
    `escalation-${run}`,
    message(`Cause unknown: ${incident.title}`, [
      section(join([md`🙋 *Cause unknown.* This needs a person.`, ...people.slice(0, 10).map(user)], " ")),
      ruledOut.length > 0 && context(join([md`*Ruled out*`, ...ruledOut])),
      context("Reply in a thread with what you see, and I will look again."),
    ]),
  );
}

export const investigationPresenters: Presenters = {
  playbook_searched(event) {
    const { match } = event;
    return [line(event, match?.advice === "suggest" ? md`\`/incident playbook ${match.name}\` follows it` : undefined)];
  },

  precedents_found: ({ seq, precedents }) => [
    post(
      `event-${seq}`,
      message("Similar incidents", [
        context(md`🗂 *Similar incidents* (leads, not evidence)`),
        ...precedents.map((found) => context(precedent(found))),
      ]),
    ),
  ],

  model_queried(event, { id, investigation }) {
    const { seq, queries, questionId, duringFixId } = event;
    const threadTs = investigation.questions.find((asked) => asked.questionId === questionId)?.threadTs;
    const card = investigation.answers.findLast((answer) => answer.seq < seq && !answer.repeats);
    return chunk(queries, QUERIES_IN_A_MESSAGE).map((some, part) => ({
      ...post(
        `queries-${seq}-${part}`,
        message(summarise(event), [context(summarise(event)), ...queryBlocks(id, some)]),
      ),
      ...(threadTs
        ? { threadTs }
        : { threadOf: duringFixId ? fixThread(duringFixId) : card && diagnosisCardKey(card) }),
    }));
  },

  loop_started: (event) => [{ ...line(event), key: loopKey(event) }],

  loop_ended(event, { id }) {
    const { verdict, plan, finding, evidence } = event;
    const blocks = [
      section(md`*Check, in Claude's words:* ${fit(plan, 600)}\n*Result, ${verdict}:* ${fit(finding, 600)}`),
      ...evidenceBlocks(id, "Evidence", evidence, QUOTES_SHOWN),
    ];
    return [post(`${loopKey(event)}-end`, message(`Loop ${event.loop} ${verdict}`, blocks), loopKey(event))];
  },

  investigation_ended(event, incident, team) {
    const { seq, run, report, cutShort, repeats } = event;
    const stopped = `Claude stopped early: ${cutShort}. What is above is all that is known.`;
    const notice = cutShort !== undefined && post(`event-${seq}`, message(stopped, [context(stopped)]));
    const shown = incident.investigation.answers.findLast((answer) => answer.seq < seq && !answer.repeats);
    if (repeats) return [notice];
    const unknown = report.ending === "unknown" && escalation(event, incident, team);
    return [
      notice,
      unknown,
      post(`report-${run}`, reportMessage(report), unknown ? unknown.key : shown && diagnosisCardKey(shown)),
    ];
  },

  question_asked: () => [],

  question_answered({ seq, questionId, answer, caveat }, { id, investigation }) {
    const question = investigation.questions.find((asked) => asked.questionId === questionId);
    const blocks = answer.flatMap(({ text, evidence }) => [
      section(fit(text, 600)),
      ...evidenceBlocks(id, "Source", evidence, 2),
    ]);
    const reply = message(answer[0]?.text ?? caveat ?? "", [...blocks, caveat !== undefined && context(caveat)]);
    return [{ ...post(`event-${seq}`, reply), threadTs: question?.threadTs }];
  },
};
