import type { ModalView } from "@slack/types";
import { escapeInvisible } from "../src/incident/actions/proposal.ts";
import type { IncidentEvent } from "../src/incident/events.ts";
import { commandsOf } from "../src/incident/fix/decide.ts";
import { verdictOf } from "../src/incident/fix/events.ts";
import { shouldOffer } from "../src/incident/fix/offer.ts";
import { type Fix, isUnderWay, type Phase } from "../src/incident/fix/state.ts";
import type { Incident } from "../src/incident/state.ts";
import { approversOf } from "./action-card.ts";
import { choiceField, form, textField } from "./form.ts";
import { type Block, buttons, code, context, type Maybe, message, section } from "./kit.ts";
import { clock, fit, join, type Mrkdwn, md, mention } from "./mrkdwn.ts";
import { type MessagePost, post, type Team } from "./post.ts";

export const START_FIX = "start_fix";
export const APPROVE_FIX = "approve_fix";
export const REJECT_FIX = "reject_fix";
export const STOP_FIX = "stop_fix";
export const PUSH_FIX = "push_fix";
export const OPEN_PULL_REQUEST = "open_pull_request";
export const FIX_FORM = "request_fix";

export const fixThread = (fixId: string): string => `fix-${fixId}`;

const PHASES: [Phase, string][] = [
  ["brief", "Brief"],
  ["reproduce", "Reproduce"],
  ["cause", "Root cause"],
  ["pin", "Pin"],
  ["plan", "Plan"],
  ["edit", "Fix"],
  ["gate", "Gate"],
  ["report", "Report"],
];

const SANDBOXES: Record<Fix["sandbox"], string> = {
  bubblewrap: "They run under bubblewrap, with no network and none of Sitrep's secrets.",
  custom: "They run in the sandbox that the config names.",
  none: "⚠️ The sandbox is turned off: they can reach the network, and every file that Sitrep can.",
};

function progress({ phase }: Fix): string {
  const at = PHASES.findIndex(([name]) => name === phase);
  return PHASES.map(([, label], index) => (index < at ? `✓ ${label}` : index === at ? `▶ ${label}` : label)).join(
    " · ",
  );
}

function statusLine(fix: Fix): Mrkdwn {
  const proof = fix.ledger.at(-1);
  if (fix.stopped) return md`🛑 Stopped: ${fit(fix.stopped.reason, 900)}`;
  if (fix.phase === "done" && proof) {
    const confidence = fix.report ? ` Confidence ${fix.report.confidence}%.` : "";
    return md`${proof.proven ? "✅" : "⚠️"} *The fix is ${verdictOf(proof)}.* ${fit(proof.reason, 900)}${confidence}`;
  }
  if (fix.asking) return md`❓ *Waiting for an answer in the thread.* ${fit(fix.asking.question, 500)}`;
  return fix.check ? md`⏳ Running the regression gate…` : md`${progress(fix)}`;
}

function approval(incidentId: string, fix: Fix, team: Team): Maybe<Block>[] {
  const about = { incidentId, ref: fix.id };
  const approvers = approversOf(team, fix.service);
  const whose = fix.check ? "the branch's code" : "the repository's code, and tests that the model writes";
  return [
    section(md`These commands run ${whose}, in a throwaway clone. ${SANDBOXES[fix.sandbox]} Nothing is pushed.`),
    buttons(
      { ...about, id: APPROVE_FIX, label: "Approve", style: "primary" },
      { ...about, id: REJECT_FIX, label: "Reject", style: "danger" },
    ),
    context(
      approvers
        ? md`Asked for by ${mention(fix.requestedBy)}. Waiting for ${approvers}. Expires at ${clock(fix.expiresAt)}.`
        : md`⚠️ Nobody can approve this yet. Add \`approvers: [U012AB3CD]\` to sitrep.yml and restart.`,
    ),
  ];
}

function status(incidentId: string, fix: Fix, team: Team): Maybe<Block>[] {
  const about = { incidentId, ref: fix.id };
  const canOpen = team.fixes?.withPullRequests.includes(fix.service);
  return [
    section(statusLine(fix)),
    buttons(
      isUnderWay(fix) && { ...about, id: STOP_FIX, label: "Stop" },
      fix.kept && { ...about, id: PUSH_FIX, label: "Push the branch" },
      fix.kept && canOpen && { ...about, id: OPEN_PULL_REQUEST, label: "Open a pull request" },
    ),
    fix.approvedBy && context(md`Approved by ${mention(fix.approvedBy)}. Each step is in the thread.`),
  ];
}

export function fixCard(incidentId: string, fix: Fix, team: Team): MessagePost {
  const waiting = fix.phase === "approval";
  const heading = `${waiting ? "✋ Approval needed for fix" : "Fix"} ${fix.id}`;
  const commit = (ref: string, id: string): Mrkdwn => md`${fit(ref, 200)} (${id.slice(0, 10)})`;
  return post(
    fixThread(fix.id),
    message(`${heading}: ${fix.service}`, [
      section(
        join([
          md`*${heading}* · ${fit(fix.service, 100)}`,
          md`*Repository* ${fit([fix.repositoryPath, fix.folder].filter(Boolean).join("/"), 500)}`,
          md`*${fix.check ? "Base" : "Ref"}* ${commit(fix.ref, fix.baseId)}`,
          fix.check && md`*Branch to check* ${commit(fix.check.branch, fix.check.headId)}`,
          fix.note !== "" && md`*Reported* ${fit(fix.note, 300)}`,
        ]),
      ),
      code(commandsOf(fix).map(escapeInvisible).join("\n")),
      ...(waiting ? approval(incidentId, fix, team) : status(incidentId, fix, team)),
    ]),
  );
}

export const fixCards = ({ id, fixes }: Incident, team: Team): MessagePost[] =>
  fixes.map((fix) => fixCard(id, fix, team));

const OCCASIONS = new Set(["diagnosis_completed", "diagnosis_failed", "observation_recorded", "status_changed"]);

/** Its key is the same each time, so it is posted once. */
export function fixOffer({ type }: Pick<IncidentEvent, "type">, incident: Incident, { fixes }: Team): MessagePost[] {
  if (!OCCASIONS.has(type) || !fixes || !shouldOffer(incident, fixes)) return [];
  const offer = message("I can work on a fix", [
    section("If the cause is in the code, I can reproduce it with a test, fix it and prove the fix. Mitigate first."),
    buttons({ id: START_FIX, label: "Fix the bug", incidentId: incident.id }),
  ]);
  return [post("fix-offer", offer)];
}

export const fixForm = (services: readonly string[], given: Record<string, string | undefined>): ModalView =>
  form(FIX_FORM, "Fix the bug", "Ask for approval", [
    choiceField(
      { name: "service", label: "Service", initial: given.service },
      Object.fromEntries(services.map((name) => [name, name])),
    ),
    textField({ name: "test", label: "Test command", hint: "Like: node --test {tests}", initial: given.test }),
    textField({ name: "ref", label: "Branch or commit", optional: true, initial: given.ref }),
    textField({
      name: "note",
      label: "What happens, and what should",
      multiline: true,
      optional: true,
      initial: given.note,
    }),
  ]);
