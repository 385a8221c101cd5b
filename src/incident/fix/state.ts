import { after, MINUTE } from "../../lib/time.ts";
import type { Actor } from "../basics.ts";
import type { EventOf, EventType, IncidentEvent } from "../events.ts";
import type { Answer, FixReport, FixRequest, KeptBranch } from "./events.ts";
import type { Account, Brief, Plan, Question, RootCause } from "./findings.ts";
import type { Proof } from "./proof.ts";

export type Phase =
  | "approval"
  | "check"
  | "brief"
  | "reproduce"
  | "cause"
  | "pin"
  | "plan"
  | "edit"
  | "gate"
  | "report"
  | "done"
  | "stopped";

export type FixEvent = EventOf<Extract<EventType, `fix_${string}`>>;

export interface RecordedEdit {
  file: string;
  editPath: string;
  afterPins: boolean;
}

export type Asked = Question & { seq: number; at: string; retry?: boolean };

export interface Fix extends FixRequest {
  id: string;
  phase: Phase;
  requestedBy: Actor;
  /** Its work must have begun by then. */
  expiresAt: string;
  approvedBy?: Actor;
  /** Replayed on the base, these give the work so far. That is why a clone can be lost. */
  edits: readonly RecordedEdit[];
  /** Why this phase's earlier attempts were refused. */
  setbacks: readonly string[];
  /** Set while it waits for a person. */
  asking?: Asked;
  questions: readonly Asked[];
  answers: readonly (Answer & { question: string; by: Actor })[];
  brief?: Brief;
  reproduction?: { files: string[]; command: string };
  rootCause?: RootCause;
  pins?: { files: string[]; command: string; covers: string[] };
  plan?: Plan;
  account?: Account;
  /** Every run of the gate, the latest last. */
  ledger: readonly Proof[];
  report?: FixReport;
  kept?: KeptBranch;
  stopped?: { phase: Phase; reason: string };
}

export const ATTEMPTS = 3;

/** The answer that the button of that name gives. */
export const TRY_AGAIN = "Try again.";

export const isUnderWay = ({ phase }: Fix): boolean => phase !== "done" && phase !== "stopped";

export const findFix = (fixes: readonly Fix[], fixId: string): Fix | undefined => fixes.find(({ id }) => id === fixId);

/** Only the source can still change, so another attempt helps only when it was the fixed code that failed. */
function afterGate(fix: Fix, proof: Proof): Partial<Fix> {
  const ledger = [...fix.ledger, proof];
  const last = proof.runs.at(-1);
  const again = !proof.proven && last?.side === "after" && ledger.length < ATTEMPTS;
  return { ledger, phase: again ? "edit" : "report", setbacks: again ? [`${proof.reason}\n${last.output}`] : [] };
}

function changeOf(fix: Fix, event: FixEvent): Partial<Fix> {
  const next = (phase: Phase, change: Partial<Fix>): Partial<Fix> => ({ ...change, phase, setbacks: [] });
  switch (event.type) {
    case "fix_approved":
      return next(fix.check ? "check" : "brief", { approvedBy: event.actor });
    case "fix_briefed":
      return next("reproduce", { brief: event.brief });
    case "fix_asked": {
      const { question, guess, retry, seq, at } = event;
      const asking = { question, guess, retry, seq, at };
      return { asking, questions: [...fix.questions, asking] };
    }
    case "fix_answered": {
      const { text, messageTs, files } = event;
      const answer = { question: fix.asking?.question ?? "", text, messageTs, files, by: event.actor };
      return { asking: undefined, setbacks: [], answers: [...fix.answers, answer] };
    }
    case "fix_edited":
      return { edits: [...fix.edits, { file: event.file, editPath: event.editPath, afterPins: Boolean(fix.pins) }] };
    case "fix_step_refused":
      return { setbacks: [...fix.setbacks, `${event.reason}\n${event.output ?? ""}`.trim()] };
    case "fix_reproduced":
      return next("cause", { reproduction: { files: event.files, command: event.command } });
    case "fix_cause_found":
      return next("pin", { rootCause: event.rootCause });
    case "fix_pinned":
      return next("plan", { pins: { files: event.files, command: event.command, covers: event.covers } });
    case "fix_planned":
      return next("edit", { plan: event.plan });
    case "fix_written":
      return next("gate", { account: event.account });
    case "fix_gated":
      return afterGate(fix, event.proof);
    case "fix_reported":
      return next("done", { report: event.report, kept: event.kept });
    case "fix_checked":
      return next("done", { ledger: [{ proven: event.proven, reason: event.reason, runs: event.runs }] });
    case "fix_stopped":
      return next("stopped", { asking: undefined, stopped: { phase: fix.phase, reason: event.reason } });
    default:
      return {};
  }
}

export function evolveFixes(fixes: readonly Fix[], event: IncidentEvent): readonly Fix[] {
  if (!("fixId" in event)) return fixes;
  if (event.type !== "fix_requested") {
    return fixes.map((fix) => (fix.id === event.fixId ? { ...fix, ...changeOf(fix, event) } : fix));
  }
  const blank = { edits: [], setbacks: [], questions: [], answers: [], ledger: [] };
  const { fixId: id, request, actor: requestedBy, expiresAt = after(event.at, 30 * MINUTE).toISOString() } = event;
  return [...fixes, { ...request, ...blank, id, phase: "approval", requestedBy, expiresAt }];
}
