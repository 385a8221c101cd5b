import type { ModalView } from "@slack/types";
import { describeResult } from "../src/incident/actions/events.ts";
import { type Action, findAction } from "../src/incident/actions/state.ts";
import { describeGoal } from "../src/incident/recovery/criteria.ts";
import type { Incident } from "../src/incident/state.ts";
import { form, textField } from "./form.ts";
import { type Block, buttons, code, context, type Maybe, message, section } from "./kit.ts";
import { fit, join, type Mrkdwn, md, mention, user } from "./mrkdwn.ts";
import { detail, line, type MessagePost, type Presenters, post, type Team } from "./post.ts";

export const APPROVE = "approve";
export const REJECT = "reject";
export const RUN_FORM = "propose_command";

function outcome({ status, decidedBy, result, lapseReason }: Action): Mrkdwn {
  const who = decidedBy ? mention(decidedBy) : "";
  if (status === "lapsed") return md`⌛ Not run: ${lapseReason ?? ""}.`;
  if (status === "rejected") return md`🚫 Rejected by ${who}. Nothing was run.`;
  if (status === "unknown") return md`❓ Approved by ${who}. *Outcome unknown:* Sitrep stopped while it ran.`;
  if (!result) return md`⏳ Approved by ${who}. Running…`;
  return md`${status === "executed" ? "✅" : "❌"} Approved by ${who}. It ${describeResult(result)}.`;
}

function request(incidentId: string, action: Action, approvers: readonly string[]): Maybe<Block>[] {
  const about = { incidentId, ref: action.id };
  const confirm = { title: "Run this command?", text: action.description, confirm: "Run it" };
  return [
    buttons(
      { ...about, id: APPROVE, label: "Approve", style: "primary", confirm },
      { ...about, id: REJECT, label: "Reject", style: "danger" },
    ),
    context(
      approvers.length > 0
        ? md`Proposed by ${mention(action.proposedBy)} · approvers: ${join(approvers.slice(0, 10).map(user), ", ")}`
        : md`⚠️ Nobody can approve this yet. Add \`approvers: [U012AB3CD]\` with your Slack user ids to sitrep.yml and restart.`,
    ),
  ];
}

export function actionCard(incidentId: string, action: Action, team: Team): MessagePost {
  const { id, description, reasoning, target, command, inverse, criteria } = action;
  const waiting = action.status === "proposed";
  const heading = waiting ? `Approval needed for ${id}` : `Action ${id}`;
  return post(
    `action-${id}`,
    message(`${heading}: ${description}`, [
      section(md`*${heading}*${target ? md` · ${fit(target, 100)}` : ""}\n${fit(description, 300)}`),
      code(command),
      reasoning !== "" && section(md`*Why*\n${fit(reasoning, 700)}`),
      section(md`*Undo*\n${fit(inverse.description, 400)}`),
      inverse.command !== undefined && code(inverse.command),
      section(
        criteria
          ? md`*Recovered when*\n${fit(criteria.metricName, 600)} stays ${describeGoal(criteria)}`
          : md`*Recovered when*\nNo recovery criteria come with this action.`,
      ),
      ...(waiting ? request(incidentId, action, team.approversFor(target)) : [section(outcome(action))]),
    ]),
  );
}

export const actionCards = ({ id, actions }: Incident, team: Team): MessagePost[] =>
  actions.map((action) => actionCard(id, action, team));

export const actionPresenters: Presenters = {
  action_proposed({ actionId }, { id, actions }, team) {
    const action = findAction(actions, actionId);
    return [action && actionCard(id, action, team)];
  },
  action_finished: (event) => [
    line(event),
    event.result.output.trim() !== "" &&
      detail(event, message(`Output of ${event.actionId}`, [code(event.result.output)])),
  ],
};

export const runForm = (): ModalView =>
  form(RUN_FORM, "Propose a command", "Propose", [
    textField({ name: "command", label: "Command", hint: "Runs under sh -c, once approved.", multiline: true }),
    textField({ name: "undo", label: "Command that undoes it", multiline: true }),
    textField({ name: "reason", label: "Why", optional: true }),
  ]);
