import { after, MINUTE } from "../../lib/time.ts";
import { NOT_APPROVER } from "../actions/approval.ts";
import { problemWithText } from "../actions/proposal.ts";
import { nameOf } from "../basics.ts";
import { accept, type Decider, type Decision, type DecisionContext, refuse } from "../decision.ts";
import type { NewEvent } from "../events.ts";
import type { Redact } from "../ports.ts";
import type { Incident } from "../state.ts";
import { type JobKind, type Work, WRITE_POSTMORTEM } from "../work.ts";
import type { Answer, FixRequest } from "./events.ts";
import { checkEdit } from "./guard.ts";
import { type Fix, findFix, isUnderWay, type Phase, TRY_AGAIN } from "./state.ts";

export const FIX: JobKind = { kind: "fix", lane: "agents" };
export const EXPIRE_FIX: JobKind = { kind: "expire-fix", lane: "actions" };

const resume = ({ id }: Fix): Work[] => [{ ...FIX, ref: id }];

export const commandsOf = ({ test, suite, lint, check }: FixRequest): string[] =>
  (check ? [check.reproduction, ...check.keep, suite] : [test, suite, lint]).filter((command) => command !== undefined);

/** People often fix after closing, so a resolved incident takes a fix too, and stays resolved. */
export const requestFix =
  (request: FixRequest, redact: Redact, expiryMinutes: number): Decider =>
  ({ status, fixes }, { now }) => {
    if (status === "aborted") return refuse("wrong_status", "This incident is aborted.");
    const busy = fixes.find(isUnderWay);
    if (busy) return refuse("busy", `Fix ${busy.id} is under way. \`/incident fix stop\` ends it.`);
    const problem = problemWithText(commandsOf(request).join("\n"), redact);
    if (problem) return refuse("flawed", problem);
    const [fixId, at] = [`f${fixes.length + 1}`, after(now, expiryMinutes * MINUTE)];
    return accept(
      [{ type: "fix_requested", fixId, request, expiresAt: at.toISOString() }],
      [{ ...EXPIRE_FIX, ref: fixId, at }],
    );
  };

const underWay =
  (fixId: string, rule: (fix: Fix, context: DecisionContext, incident: Incident) => Decision): Decider =>
  (incident, context) => {
    const fix = findFix(incident.fixes, fixId);
    if (!fix) return refuse("no_fix", `There is no fix ${fixId} in this incident.`);
    return isUnderWay(fix) ? rule(fix, context, incident) : refuse("late", `Fix ${fixId} has ended.`);
  };

export const approveFix = (fixId: string, isApprover: boolean): Decider =>
  underWay(fixId, (fix, { actor, now }, { status }) => {
    if (fix.approvedBy) return refuse("late", `Fix ${fixId} was already approved by ${nameOf(fix.approvedBy)}.`);
    if (actor.kind !== "person" || !isApprover) return NOT_APPROVER;
    if (now >= new Date(fix.expiresAt)) return refuse("late", `The request for fix ${fixId} has expired.`);
    if (status === "aborted") return refuse("wrong_status", "This incident is aborted.");
    return accept([{ type: "fix_approved", fixId }], resume(fix));
  });

export const rejectFix = (fixId: string, isApprover: boolean): Decider =>
  underWay(fixId, (fix, { actor }) => {
    if (fix.approvedBy) return refuse("late", `Fix ${fixId} was already approved by ${nameOf(fix.approvedBy)}.`);
    if (actor.kind !== "person" || !isApprover) return NOT_APPROVER;
    return accept([{ type: "fix_stopped", fixId, reason: `${actor.name} rejected it, and nothing was run` }]);
  });

/** Stopping changes nothing anywhere, so anyone may. The job runs once more, to clear up. */
export const stopFix = (fixId: string, reason: string): Decider =>
  underWay(fixId, (fix) => accept([{ type: "fix_stopped", fixId, reason }], resume(fix)));

/** An approval that a pause has kept from being used expires too. */
export const expireFix = (fixId: string, isPaused: boolean): Decider =>
  underWay(fixId, (fix, context, incident) => {
    const isUnused = fix.phase === "approval" || (isPaused && !fix.brief);
    return isUnused ? stopFix(fixId, "the request expired")(incident, context) : accept();
  });

export const answerFix = (fixId: string, answer: Answer): Decider =>
  underWay(fixId, (fix) => {
    const isRepeat = fix.answers.some(({ messageTs }) => messageTs !== undefined && messageTs === answer.messageTs);
    if (!fix.asking || isRepeat) return refuse("late", "That question has been answered.");
    return accept([{ type: "fix_answered", fixId, ...answer }], resume(fix));
  });

/** `seq` is that of the question, so that an old button confirms no newer guess. */
export const confirmGuess = (fixId: string, seq: number): Decider =>
  underWay(fixId, (fix, context, incident) => {
    if (fix.asking?.seq !== seq) return refuse("late", "That question has been answered.");
    const guess = fix.asking?.guess;
    return answerFix(fixId, { text: guess ? `Confirmed: ${guess}` : TRY_AGAIN, files: [] })(incident, context);
  });

export const recordEdit = (fixId: string, file: string, editPath: string): Decider =>
  underWay(fixId, (fix) => {
    const objection = checkEdit(fix, file);
    return objection ? refuse("guarded", objection) : accept([{ type: "fix_edited", fixId, file, editPath }]);
  });

/** What a phase came to counts only while the fix is still in that phase. */
export const concludePhase = (fixId: string, phase: Phase, facts: NewEvent[]): Decider =>
  underWay(fixId, (fix, _context, { status }) => {
    if (fix.phase !== phase) return refuse("late", `Fix ${fixId} has moved on.`);
    const isResult = facts.some(({ type }) => type === "fix_reported" || type === "fix_checked");
    return accept(facts, isResult && status === "resolved" ? [WRITE_POSTMORTEM] : []);
  });
