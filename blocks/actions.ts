import { CHECK_WORDS } from "../src/incident/actions/check.ts";
import { type CommandResult, describeResult } from "../src/incident/actions/events.ts";
import { awaitsJudgement } from "../src/incident/actions/execution.ts";
import { type Action, findAction } from "../src/incident/actions/state.ts";
import { type EventOf, type IncidentEvent, summarise } from "../src/incident/events.ts";
import type { Incident } from "../src/incident/state.ts";
import { truncate } from "../src/lib/text.ts";
import { actionCard, actionCardKey, actionDetail, approversOf } from "./action-card.ts";
import { buttons, code, type Maybe, message, present, say, section } from "./kit.ts";
import { clock, fit, join, md } from "./mrkdwn.ts";
import { detail, line, type MessagePost, type Presenters, post, type Team } from "./post.ts";

export const TOOK_EFFECT = "action_took_effect";
export const NO_EFFECT = "action_had_no_effect";
export const UNDO = "undo_action";
export const KEEP = "keep_action";
export const UNDO_DONE = "undo_done";
export const UNDO_STOP = "undo_stop";
export const STEP_DONE = "step_done";
export const STEP_STOP = "step_stop";

const OUTPUT_SHOWN = 2900;

function unknownCard(incidentId: string, action: Action, team: Team): MessagePost {
  const { id, target, status, presentState } = action;
  const about = { incidentId, ref: id };
  const confirm = { title: "Have you checked?", text: "This lets other changes to it run.", confirm: "Yes" };
  const now = presentState
    ? md`Right now its postcondition *${CHECK_WORDS[presentState.status]}*: ${fit(presentState.detail, 400)}`
    : "It has no postcondition to go by.";
  const ask = md`${approversOf(team, target) ?? "An approver"}: check what it did. Until then, ${target ?? "this incident"} stays locked.`;
  return post(
    `unknown-${id}`,
    message(`Action ${id}: outcome unknown`, [
      section(md`❓ *Action ${id}: outcome unknown.* Sitrep stopped while it ran, and will not run it again.\n${now}`),
      section(status === "unknown" ? ask : `Since settled: it ${status === "executed" ? "took effect" : "failed"}.`),
      status === "unknown" &&
        buttons(
          { ...about, id: TOOK_EFFECT, label: "It took effect", confirm },
          { ...about, id: NO_EFFECT, label: "It did not", confirm },
        ),
    ]),
  );
}

function escalationCard(
  incident: Incident,
  action: Action,
  { seq, reason }: NonNullable<Action["escalation"]>,
  team: Team,
): MessagePost {
  const about = { incidentId: incident.id, ref: action.id };
  const text = md`🚨 ${approversOf(team, action.target) ?? ""} *Action ${action.id} needs a person:* ${reason}`;
  return post(
    `event-${seq}`,
    message(text, [
      section(text),
      awaitsJudgement(action, incident) &&
        buttons({ ...about, id: UNDO, label: "Propose the undo" }, { ...about, id: KEEP, label: "Keep it and watch" }),
    ]),
  );
}

function undoTask({ seq, actionId, description }: EventOf<"undo_assigned">, { id, procedures }: Incident): MessagePost {
  const about = { incidentId: id, ref: actionId };
  return post(
    `task-${seq}`,
    message(`A person must undo ${actionId}`, [
      section(
        md`🛠️ *A person must undo ${actionId}.* It has no undo command to run, so Sitrep cannot.\n${fit(description, 2000)}`,
      ),
      procedures.rollback?.task?.seq === seq &&
        buttons(
          { ...about, id: UNDO_DONE, label: "I have undone it" },
          { ...about, id: UNDO_STOP, label: "Stop the rollback" },
        ),
    ]),
  );
}

function stepTask(task: EventOf<"playbook_step_assigned">, { id, procedures }: Incident): MessagePost {
  const { seq, name, stepNumber, title, risky, tasks } = task;
  const about = { incidentId: id, ref: String(seq) };
  const current = procedures.playbook?.task;
  return post(
    `task-${seq}`,
    message(summarise(task), [
      section(
        md`📖 *Step ${String(stepNumber)} of ${name}: ${fit(title, 200)}*\nFor ${risky ? "an approver, as it changes something" : "a person"}:`,
      ),
      section(join(tasks.map((text) => `• ${text}`))),
      current?.seq === seq &&
        !current.confirmed &&
        buttons({ ...about, id: STEP_DONE, label: "Done" }, { ...about, id: STEP_STOP, label: "Stop the playbook" }),
    ]),
  );
}

/** A failure is usually explained at the end of the output, so both ends are kept. */
function output(event: IncidentEvent, { output: text }: CommandResult): Maybe<MessagePost> {
  const half = OUTPUT_SHOWN / 2;
  const shown = text.length > OUTPUT_SHOWN ? `${text.slice(0, half)}\n… (cut short) …\n${text.slice(-half)}` : text;
  return text.trim() !== "" && detail(event, message("Output", [code(shown.replace(/\p{Cs}/gu, ""))]));
}

export const actionCards = (incident: Incident, team: Team): MessagePost[] => [
  ...incident.actions.flatMap((action) =>
    present([
      actionCard(incident.id, action, team),
      action.interrupted && unknownCard(incident.id, action, team),
      action.escalation && escalationCard(incident, action, action.escalation, team),
    ]),
  ),
  ...incident.procedures.tasks.map((task) =>
    task.type === "undo_assigned" ? undoTask(task, incident) : stepTask(task, incident),
  ),
];

/** For a step that the card itself shows. */
const underCard = (event: IncidentEvent & { actionId: string }): MessagePost => ({
  ...line(event),
  threadOf: actionCardKey(event.actionId),
});

/** Presents an event that concerns one action. */
const ofAction =
  <Event extends { actionId: string }>(
    show: (action: Action, event: Event, incident: Incident, team: Team) => Maybe<MessagePost>[],
  ) =>
  (event: Event, incident: Incident, team: Team): Maybe<MessagePost>[] => {
    const action = findAction(incident.actions, event.actionId);
    return action ? show(action, event, incident, team) : [];
  };

export const actionPresenters: Presenters = {
  // Any other proposal gets its card once it has been screened.
  action_proposed: ofAction((action, _event, { id }, team) => [
    action.approvedWithId !== undefined && actionCard(id, action, team),
  ]),
  approval_requested: ofAction((action, _event, { id }, team) => [actionCard(id, action, team), actionDetail(action)]),
  action_lapsed: ofAction((action, event, { id }, team) => [
    action.request ? line(event) : actionCard(id, action, team),
  ]),
  action_approved: (event) => [underCard(event)],
  action_released: (event) => [underCard(event)],
  action_started: (event) => [underCard(event)],
  action_checked: (event) => [
    // A precondition that fails is told by the lapse that follows it.
    event.stage === "postcondition" && (event.status === "pass" ? underCard(event) : line(event)),
  ],
  approval_reminded: ofAction(({ id, target, description }, { seq, expiresAt }, _incident, team) => [
    post(
      `event-${seq}`,
      say(
        md`⏰ ${approversOf(team, target) ?? ""} Action ${id} (${fit(description, 100)}) is still waiting, and expires at ${clock(expiresAt)}.`,
      ),
    ),
  ]),
  action_finished: ofAction(({ id, description }, event) => [
    line(event, undefined, `“${truncate(description, 100)}” (action ${id}) ${describeResult(event.result)}`),
    output(event, event.result),
  ]),
  safe_command_requested: () => [],
  safe_command_ran: (event) => [line(event), output(event, event.result)],
  action_outcome_unknown: ofAction((action, _event, { id }, team) => [unknownCard(id, action, team)]),

  action_escalated: ofAction((action, event, incident, team) => [escalationCard(incident, action, event, team)]),

  // The card of a lone action has said it all.
  deploy_ended: (event) => [event.result.executed.length + event.result.aborted.length > 1 && line(event)],
  // The search that starts one has said so, with its score.
  playbook_started: (event) => [event.actor.kind === "person" && line(event)],
  undo_assigned: (event, incident) => [undoTask(event, incident)],
  playbook_step_assigned: (event, incident) => [stepTask(event, incident)],
};
