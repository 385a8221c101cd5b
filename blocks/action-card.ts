import { CHECK_WORDS, checkText } from "../src/incident/actions/check.ts";
import { describeResult } from "../src/incident/actions/events.ts";
import { checksOf, commandChecksum, describeCommand, escapeInvisible } from "../src/incident/actions/proposal.ts";
import { type Action, isRemedy, isSettling } from "../src/incident/actions/state.ts";
import { describeGoal, limitOf } from "../src/incident/recovery/criteria.ts";
import { pluralize, truncate } from "../src/lib/text.ts";
import { type Block, buttons, code, context, type Maybe, message, present, section } from "./kit.ts";
import { clock, fit, join, type Mrkdwn, md, mention, user } from "./mrkdwn.ts";
import { type MessagePost, post, type Team } from "./post.ts";

export const APPROVE = "approve";
export const REJECT = "reject";
export const CALL_OFF = "call_off_action";
export const EDIT = "edit_action";

/** What the card shows of each. The thread has them whole. */
const BRIEF = { why: 240, step: 700, undo: 400, metric: 160 };

export const actionCardKey = (actionId: string): string => `action-${actionId}`;

/** Undefined when there are none. */
export function approversOf(team: Team, service: string | undefined): Mrkdwn | undefined {
  const groups = team.approverGroupsFor(service).map((id) => md`<!subteam^${id}>`);
  const onCall = team.approverSchedulesFor(service).map((name) => md`whoever is on call for ${name}`);
  const all = [...groups, ...onCall, ...team.approversFor(service).map(user)];
  return all.length > 0 ? join(all.slice(0, 10), ", ") : undefined;
}

const approvedBy = ({ approvals }: Action): Mrkdwn => join(approvals.map(mention), " and ");

/** Nothing, if it only repeats the command. */
const headline = ({ description, command }: Action): Maybe<string> =>
  description !== describeCommand(command) && description;

const isEditable = (action: Action): boolean => isRemedy(action) && !action.playbookStep;

function outcome(action: Action): Mrkdwn {
  const { status, decidedBy, result, lapseReason = "", rejectionReason, postcondition, clearedBy } = action;
  if (action.lapseCause === "left_to_person") {
    return md`🛠️ *A person must run this:* ${fit(lapseReason, 400)}. Afterwards, say so with \`/incident did\`.`;
  }
  if (status === "lapsed") return md`⌛ Not run: ${fit(lapseReason.replace(/\.$/, ""), 600)}.`;
  if (status === "rejected") {
    const why = rejectionReason && md`Reason: ${fit(rejectionReason, 400)}`;
    return join([md`🚫 Rejected by ${decidedBy ? mention(decidedBy) : ""}. Nothing was run.`, why]);
  }
  const approved = md`Approved by ${approvedBy(action)}${action.approvedWithId ? `, with ${action.approvedWithId}` : ""}.`;
  if (status === "unknown") return md`❓ ${approved} *Outcome unknown:* Sitrep stopped while it ran.`;
  if (action.heldFor) return md`⏸️ ${approved} Waiting: ${action.heldFor}.`;

  const ending = result
    ? md`It ${describeResult(result)}.`
    : clearedBy && md`${mention(clearedBy)} found that it ${status === "executed" ? "took" : "did not take"} effect.`;
  if (!ending) return md`⏳ ${approved} Running…`;
  if (isSettling(action)) return md`⏳ ${approved} ${ending} Checking the postcondition…`;
  const caveat =
    postcondition && postcondition.status !== "pass" && `Its postcondition ${CHECK_WORDS[postcondition.status]}.`;
  const sign = action.undone ? "↩️" : status === "failed" ? "❌" : caveat ? "⚠️" : "✅";
  return join([sign, approved, ending, caveat, action.undone && "It has been undone."], " ");
}

const warn = (notes: string[]): Maybe<Block> => notes.length > 0 && section(join(notes.map((note) => `⚠️ ${note}`)));

function warnings(action: Action): Maybe<Block> {
  const { command, inverse, preconditions = [], postconditions = [], criteria } = action;
  const commands = command + (inverse.command ?? "");
  const missing = present([
    preconditions.length === 0 && "precondition",
    postconditions.length === 0 && "postcondition",
  ]);
  const notes = present([
    action.heldFor && `It will not run yet: ${action.heldFor}.`,
    ...(action.cautions ?? []),
    escapeInvisible(commands) !== commands
      ? "It holds hidden characters, shown as ⟨U+…⟩."
      : /\P{ASCII}/u.test(commands) && "It holds characters that are not ASCII, and may only look like others.",
    isRemedy(action) && missing.length > 0 && `No checks: it has no ${missing.join(" or ")}.`,
    isRemedy(action) && !criteria && "No recovery criteria: nothing will prove that it helped.",
    criteria?.unreadable && `The recovery metric cannot be read now: ${truncate(criteria.unreadable, 200)}.`,
    criteria && limitOf(criteria) === undefined && "No baseline could be read, so recovery may be impossible to prove.",
    criteria?.alreadyHold && "The recovery criteria already hold, so they cannot show that it helped.",
  ]);
  return warn(notes);
}

function request(incidentId: string, action: Action, team: Team): Maybe<Block>[] {
  const { id, target, approvals, lacking = [], request: asked, proposedBy } = action;
  const about = { incidentId, ref: id };
  const command = escapeInvisible(action.command);
  // A dialog holds 300 characters, and a command is never cut.
  const lines = [
    truncate(headline(action) || "", 120),
    command.length <= 170 ? command : "The command is on the card.",
  ];
  const text = present(lines).join("\n\n");
  const confirm = { title: target ? `Change ${target}?` : "Run this command?", text, confirm: "Run it" };
  const approvers = approversOf(team, target);
  const others = lacking.filter(({ service }) => service !== (target ?? ""));
  const own = lacking.find(({ service }) => service === (target ?? ""));
  const quorum =
    approvals.length > 0
      ? md`*Approved by ${approvedBy(action)}${own ? "; needs one more" : ""}*`
      : own?.approvalsNeeded === 2 && md`*Needs two approvers*`;
  const alsoNeeded = others.map(
    ({ service, approvalsNeeded }) =>
      md`• ${fit(service, 100)}: ${pluralize(approvalsNeeded, "approval")} from ${approversOf(team, service) ?? "nobody"}`,
  );
  return [
    others.length > 0 &&
      section(join([md`🔒 *Sitrep cannot be sure which service this changes, so it also needs:*`, ...alsoNeeded])),
    buttons(
      { incidentId, ref: `${id}:${commandChecksum(action)}`, id: APPROVE, label: "Approve", style: "primary", confirm },
      { ...about, id: REJECT, label: "Reject", style: "danger" },
      isEditable(action) && { ...about, id: EDIT, label: "Edit" },
    ),
    context(
      approvers
        ? join(
            [
              quorum,
              md`From ${mention(proposedBy)}`,
              own && md`for ${approvers}`,
              asked && md`expires ${clock(asked.expiresAt)}`,
            ],
            " · ",
          )
        : md`⚠️ Nobody can approve this yet. Add \`approvers: [U012AB3CD]\` with your Slack user ids to sitrep.yml and restart.`,
    ),
  ];
}

export function actionCard(incidentId: string, action: Action, team: Team): MessagePost {
  const { id, description, reasoning, target, command, inverse, criteria } = action;
  const waiting = action.status === "proposed";
  const isForPerson = action.lapseCause === "left_to_person";
  const heading = waiting ? `Approval needed for ${id}` : `${isForPerson ? "Suggested action" : "Action"} ${id}`;
  const automatic =
    inverse.command && action.postconditions?.length && !isForPerson
      ? " (runs by itself if the postcondition fails)"
      : "";
  return post(
    actionCardKey(id),
    message(`${heading}: ${description}`, [
      section(
        join([
          md`${waiting ? "✋ " : ""}*${heading}${target ? md` · ${fit(target, 100)}` : ""}*`,
          headline(action) && fit(description, 200),
        ]),
      ),
      code(escapeInvisible(command)),
      section(
        join(
          [
            reasoning !== "" && md`*Why:* ${fit(reasoning, action.playbookStep ? BRIEF.step : BRIEF.why)}`,
            md`*Undo${inverse.command ? "" : ", by hand"}*${automatic}: ${fit(inverse.description, BRIEF.undo)}`,
          ],
          "\n\n",
        ),
      ),
      inverse.command !== undefined && code(escapeInvisible(inverse.command)),
      criteria &&
        section(md`*Recovered when* ${fit(criteria.metricName, BRIEF.metric)} stays ${describeGoal(criteria)}`),
      waiting ? warnings(action) : isForPerson && warn(action.cautions ?? []),
      ...(waiting ? request(incidentId, action, team) : [section(outcome(action))]),
      action.status === "approved" &&
        action.heldFor !== undefined &&
        buttons({ incidentId, ref: id, id: CALL_OFF, label: "Call it off" }),
      action.status === "rejected" && isEditable(action) && buttons({ incidentId, ref: id, id: EDIT, label: "Edit" }),
    ]),
  );
}

/** What an approver may want to read, and need not: it goes in the card's thread. */
export function actionDetail(action: Action): Maybe<MessagePost> {
  const { id, reasoning, inverse, preconditions = [], postconditions = [], criteria } = action;
  const quoted = (title: string, texts: (string | undefined)[]): Block[] =>
    present(texts).flatMap((text) => [section(md`*${title}*`), code(escapeInvisible(text))]);
  const longQuery = criteria && criteria.metricName.length > BRIEF.metric;
  const isLong = longQuery || reasoning.length > BRIEF.why || inverse.description.length > BRIEF.undo;
  if (!isLong && checksOf(action).length === 0) return false;
  const blocks = [
    ...quoted("Precondition: passed, and is checked again before it runs", preconditions.map(checkText)),
    ...quoted("Postcondition", postconditions.map(checkText)),
    ...quoted(`Recovery is read from ${criteria?.provider}`, [criteria?.metricName]),
    ...quoted("Traffic must not stop", [criteria?.trafficQuery]),
    reasoning.length > BRIEF.why && section(md`*Why*\n${reasoning}`),
    inverse.description.length > BRIEF.undo && section(md`*Undo*\n${inverse.description}`),
  ];
  return post(`${actionCardKey(id)}-detail`, message(`Details of ${id}`, blocks), actionCardKey(id));
}
