// Each step of a fix, in the thread of its card.
import { type EventOf, type IncidentEvent, summarise } from "../src/incident/events.ts";
import { bugReportPath, describeReference } from "../src/incident/fix/brief.ts";
import { verdictOf } from "../src/incident/fix/events.ts";
import type { Quote } from "../src/incident/fix/findings.ts";
import { describeRun, isAsRequired, type Proof } from "../src/incident/fix/proof.ts";
import { type Asked, type Fix, findFix } from "../src/incident/fix/state.ts";
import type { Incident } from "../src/incident/state.ts";
import { truncate } from "../src/lib/text.ts";
import { fixCard, fixThread } from "./fix.ts";
import { type Block, buttons, code, context, type Maybe, message, section } from "./kit.ts";
import { fit, join, md, mention } from "./mrkdwn.ts";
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

const quoted = ({ quote, source }: Quote): string => `“${truncate(quote, 1200)}” (${source})`;

function ledger(proof: Proof): Maybe<Block>[] {
  const output = proof.runs.at(-1)?.output;
  const results = proof.runs.map((run) => `${isAsRequired(run) ? "✓" : "✗"} ${describeRun(run)}`);
  const rows = [...new Set(results)].map((result) => {
    const times = results.filter((other) => other === result).length;
    return times > 1 ? `${result} (${times} runs)` : result;
  });
  return [
    heading(`${proof.proven ? "✅" : "❌"} Regression gate: ${verdictOf(proof)}`, proof.reason),
    section(join(rows)),
    output ? code(output) : undefined,
  ];
}

/** It is edited once it is answered, so that no dead button stays in the thread. */
function question(incidentId: string, fix: Fix, { seq, question: text, guess, retry }: Asked): MessagePost {
  const isOpen = fix.asking?.seq === seq;
  const button = { id: CONFIRM_GUESS, incidentId, ref: `${fix.id} ${seq}` };
  const blocks = [
    heading("❓ I need help", text),
    guess ? heading("My best guess", guess) : undefined,
    isOpen && buttons(guess ? { ...button, label: "Confirm the guess" } : retry && { ...button, label: "Try again" }),
    isOpen && context(md`${mention(fix.requestedBy)}, reply in this thread and I will go on. I read text files too.`),
  ];
  return post(`event-${seq}`, message(`Fix ${fix.id} needs help: ${text}`, blocks), fixThread(fix.id));
}

export const questionCards = ({ id, fixes }: Incident): MessagePost[] =>
  fixes.flatMap((fix) => fix.questions.map((asked) => question(id, fix, asked)));

/** A card's edits notify nobody, so whoever asked for the fix is named when it ends. */
function forRequester({ fixId }: Step, { fixes }: Incident): Maybe<Block> {
  const fix = findFix(fixes, fixId);
  return fix && context(md`For ${mention(fix.requestedBy)}.`);
}

function report(event: EventOf<"fix_reported">, incident: Incident): MessagePost {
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
    forRequester(event, incident),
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
      heading("Symptom", quoted(event.brief.symptom)),
      heading("Expected", event.brief.expected ? quoted(event.brief.expected) : "No source says."),
      bullets("Missing", event.brief.missing),
    ),
    bugFile(event),
  ],
  fix_asked(event, { id, fixes }) {
    const fix = findFix(fixes, event.fixId);
    return [fix && question(id, fix, event)];
  },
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
  fix_checked: (event, incident) => [inThread(event, ...ledger(event), forRequester(event, incident))],
  fix_reported: (event, incident) => [
    report(event, incident),
    bugFile(event),
    file(event, "fix.patch", event.report.patchPath),
  ],
  fix_stopped(event, incident) {
    if (event.actor.kind === "person") return aside(event);
    // What was learned is worth having, even with no patch.
    const hasFindings = findFix(incident.fixes, event.fixId)?.reproduction !== undefined;
    return [
      inThread(event, heading("🛑 Stopped", event.reason), forRequester(event, incident)),
      hasFindings && bugFile(event),
    ];
  },
};
