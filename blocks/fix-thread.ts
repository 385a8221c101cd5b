// Each step of a fix, in the thread of its card.
import { type EventOf, type IncidentEvent, summarise } from "../src/incident/events.ts";
import { bugReportPath, describeReference } from "../src/incident/fix/brief.ts";
import { verdictOf } from "../src/incident/fix/events.ts";
import { describeRun, isAsRequired, type Proof } from "../src/incident/fix/gate.ts";
import { findFix } from "../src/incident/fix/state.ts";
import type { Incident } from "../src/incident/state.ts";
import { fixCard, fixThread } from "./fix.ts";
import { type Block, buttons, code, context, type Maybe, message, section } from "./kit.ts";
import { fit, join, type Mrkdwn, md } from "./mrkdwn.ts";
import { type FilePost, line, type MessagePost, type Presenters, post } from "./post.ts";

export const CONFIRM_GUESS = "confirm_fix_guess";

type Step = IncidentEvent & { fixId: string };

const inThread = (event: Step, ...blocks: Maybe<Block>[]): MessagePost =>
  post(`event-${event.seq}`, message(summarise(event), blocks), fixThread(event.fixId));

const aside = (event: Step): MessagePost[] => [{ ...line(event), threadOf: fixThread(event.fixId) }];

const file = ({ seq, fixId }: Step, name: string, path: string): FilePost => ({
  kind: "file",
  key: `fix-file-${seq}-${name}`,
  name,
  title: name,
  path,
  threadOf: fixThread(fixId),
});

const bugFile = (event: Step): FilePost => file(event, "BUG.md", bugReportPath({ id: event.fixId }));

const bullets = (label: string, items: readonly string[]): Maybe<Block> =>
  items.length > 0 && section(join([md`*${label}*`, ...items.map((item) => md`• ${fit(item, 400)}`)]));

const heading = (title: string, text: string): Block => section(md`*${title}*\n${fit(text, 1500)}`);

function ledger(proof: Proof): Maybe<Block>[] {
  const output = proof.runs.at(-1)?.output;
  const rows = proof.runs.map((run): Mrkdwn => md`${isAsRequired(run) ? "✓" : "✗"} ${describeRun(run)}`);
  return [
    heading(`${proof.proven ? "✅" : "❌"} Regression gate: ${verdictOf(proof)}`, proof.reason),
    section(join(rows)),
    output ? code(output) : undefined,
  ];
}

function question(event: EventOf<"fix_asked">, { id }: Incident): MessagePost {
  const label = event.guess ? "Confirm the guess" : "Try again";
  return inThread(
    event,
    heading("❓ I need help", event.question),
    event.guess ? heading("My best guess", event.guess) : undefined,
    buttons(
      (event.guess !== undefined || event.retry) && {
        id: CONFIRM_GUESS,
        label,
        incidentId: id,
        ref: `${event.fixId} ${event.seq}`,
      },
    ),
    context("Reply in this thread, and I will go on. Text files are read too."),
  );
}

function report(event: EventOf<"fix_reported">): MessagePost {
  const { proven, confidence, fix, files, risks } = event.report;
  return inThread(
    event,
    heading(`${proven ? "✅" : "⚠️"} Report: ${verdictOf(event.report)} · confidence ${confidence}%`, fix),
    bullets("Files", files),
    bullets("Residual risk", risks),
    context(
      event.kept
        ? "Review the patch. Pushing it is a button on the card, and needs an approval of its own."
        : "The checkout has no remote to push to. Apply the patch with git apply.",
    ),
  );
}

export const fixPresenters: Presenters = {
  fix_requested({ fixId }, { id, fixes }, team) {
    const fix = findFix(fixes, fixId);
    return [fix && fixCard(id, fix, team)];
  },
  fix_approved: aside,
  fix_briefed: (event) => [
    inThread(
      event,
      heading("Brief", event.brief.symptom.quote),
      heading("Expected", event.brief.expected?.behaviour ?? "No source says."),
      bullets("Missing", event.brief.missing),
    ),
    bugFile(event),
  ],
  fix_asked: (event, incident) => [question(event, incident)],
  fix_answered: aside,
  fix_edited: () => [],
  fix_edit_refused: aside,
  fix_step_refused: (event) => [
    inThread(event, heading("Not accepted", event.reason), event.output ? code(event.output) : undefined),
  ],
  fix_reproduced: (event) => [
    inThread(
      event,
      heading("Reproduced", "It failed twice on the old code."),
      code(`$ ${event.command}\n${event.runs.at(-1)?.output ?? ""}`),
    ),
  ],
  fix_cause_found: (event) => [
    inThread(
      event,
      heading("Root cause", event.rootCause.cause),
      bullets("From the failure to the cause", event.rootCause.chain.map(describeReference)),
      bullets("Callers affected", event.rootCause.callers.map(describeReference)),
      context(md`By ${event.model}. Each file and line was checked to exist.`),
    ),
  ],
  fix_pinned: (event) => [
    inThread(
      event,
      heading("Pinned", `These pass before the fix, and depend on ${event.covers.join(", ")}.`),
      code(event.command),
    ),
  ],
  fix_planned: (event) => [
    inThread(
      event,
      heading("Plan", `${event.plan.goal}\n${event.plan.approach}`),
      bullets("Only these files may change", event.plan.scope),
      bullets(
        "Tasks",
        event.plan.tasks.map(
          ({ task, edgeCases, done }) => `${task} (edge cases: ${edgeCases.join("; ")}; done: ${done})`,
        ),
      ),
      bullets("Risks", event.plan.risks),
    ),
  ],
  fix_written: aside,
  fix_gated: (event) => [inThread(event, ...ledger(event.proof))],
  fix_checked: (event) => [inThread(event, ...ledger(event))],
  fix_reported: (event) => [report(event), bugFile(event), file(event, "fix.patch", event.report.patchPath)],
  fix_stopped: aside,
};
