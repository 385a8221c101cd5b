import { partition } from "../../lib/collections.ts";
import { abridge } from "../../lib/text.ts";
import { afterActionEnded } from "../actions/after-action.ts";
import { cancelRequests } from "../actions/run.ts";
import { type Action, isPending } from "../actions/state.ts";
import { isOpen } from "../basics.ts";
import { accept, type Decider, record, refuse, sequence, stamp } from "../decision.ts";
import { currentEpisode } from "../episodes/state.ts";
import type { NewEventOf } from "../events.ts";
import { ended } from "../lifecycle/transition.ts";
import type { Incident } from "../state.ts";
import { DIAGNOSE, PLAN } from "../work.ts";
import { backs, type LeadingCause, leadingCauseOf, leadingHypothesis, strength } from "./lead.ts";
import { disprovedBy } from "./report.ts";
import { type Cause, causesIn, type DiagnosisResult, type Hypothesis } from "./result.ts";
import { blamesAnother, isSameCause } from "./same-cause.ts";
import { evolveInvestigation, isRuledOut } from "./state.ts";

export const requestDiagnosis: Decider = (incident) => (isOpen(incident) ? accept([], [DIAGNOSE]) : ended(incident));

export const startDiagnosis: Decider = (incident) =>
  isOpen(incident) ? accept([{ type: "diagnosis_started", run: incident.investigation.runs + 1 }]) : ended(incident);

/** A run may add to the log only while it is the latest of this episode, and the incident is open. */
export const duringRun =
  (run: number, step: Decider): Decider =>
  (incident, context) => {
    if (!isOpen(incident)) return ended(incident);
    const { runs, firstRun } = incident.investigation;
    return run === runs && run >= firstRun
      ? step(incident, context)
      : refuse("superseded", "A later run has taken over.");
  };

/** Takes back the actions that have not started and that rest on a cause which no longer stands. */
export const withdrawProposals =
  (fell: (cause: Cause) => boolean, reason: string): Decider =>
  (incident, context) => {
    function isUnfounded(action: Action): boolean {
      const diagnosis = incident.investigation.diagnoses.find(({ diagnosisId }) => diagnosisId === action.diagnosisId);
      const [basis] = diagnosis?.hypotheses ?? [];
      return isPending(action) && !action.undoesId && basis !== undefined && fell(basis);
    }
    if (!incident.actions.some(isUnfounded)) return accept();
    return sequence(cancelRequests(isUnfounded, "stopped", reason), afterActionEnded)(incident, context);
  };

export const endLoop = (loop: NewEventOf<"loop_ended">): Decider =>
  sequence(
    record(loop),
    withdrawProposals(
      (cause) => disprovedBy(loop).some((fallen) => isSameCause(cause, fallen)),
      "its hypothesis was disproved",
    ),
  );

/** What a reader would act on. Figures are left out: they move between any two looks. */
const gist = ({ hypotheses, nextActions, corrections }: DiagnosisResult): string =>
  JSON.stringify([
    hypotheses.map(({ statement, confidence, service, change }) => [
      statement.replace(/[\d.]+/g, ""),
      confidence,
      service,
      change,
    ]),
    nextActions.map(({ action, command }) => command ?? action),
    corrections.length,
  ]);

/** Takes back what was proposed for any cause but the one that leads now. */
export const withdrawOthers =
  (reason: string): Decider =>
  (incident, context) => {
    const lead = leadingHypothesis(incident.investigation);
    return withdrawProposals((cause) => lead !== undefined && blamesAnother(cause, lead), reason)(incident, context);
  };

type Completed = Omit<NewEventOf<"diagnosis_completed">, "type" | "repeats" | "stands">;

/** The earlier cause, if this answer finds less of the same, or only what is left of it after a repair. */
function earlierCause(incident: Incident, answer: Completed, lead: LeadingCause | undefined): Hypothesis | undefined {
  const { investigation } = incident;
  const before = leadingCauseOf(investigation);
  const from = investigation.answers.find(({ diagnosis }) => diagnosis === before?.diagnosis);
  if (!before || from?.run === answer.run) return undefined;
  const [found] = causesIn(answer.diagnosis);
  if (!found) return before.hypothesis;
  if (!isSameCause(found, before.hypothesis) && !(answer.by === "triage" && backs(before.hypothesis, found))) {
    return undefined;
  }
  const gain = strength(found) - strength(before.hypothesis);
  const { repairedAt, quietSince } = currentEpisode(incident);
  const isOver = (repairedAt ?? quietSince) !== undefined;
  return (gain < 0 && lead?.diagnosis === before.diagnosis) || (gain === 0 && isOver) ? before.hypothesis : undefined;
}

function withoutRemedies(diagnosis: DiagnosisResult): DiagnosisResult {
  const [remedies, probes] = partition(diagnosis.nextActions, ({ requiresApproval }) => requiresApproval);
  const held = remedies.map(({ action }) => `Held back “${abridge(action, 80)}”: another cause leads.`);
  return { ...diagnosis, nextActions: probes, corrections: [...diagnosis.corrections, ...held] };
}

export const completeDiagnosis =
  (answer: Completed): Decider =>
  (incident, context) => {
    const { investigation, actions } = incident;
    const [found] = causesIn(answer.diagnosis);
    // It was ruled out while this run was under way, and the ruling has asked for another.
    if (found && isRuledOut(investigation, found)) return refuse("ruled_out", "That has been ruled out.");

    const trial = stamp([{ type: "diagnosis_completed", ...answer }], incident, context);
    const lead = leadingCauseOf(trial.reduce(evolveInvestigation, investigation));
    const isOutranked = found && lead && !backs(lead.hypothesis, found);
    const diagnosis = isOutranked ? withoutRemedies(answer.diagnosis) : answer.diagnosis;
    const stands = earlierCause(incident, answer, lead)?.statement;
    const previous = investigation.answers.findLast((known) => known.by === answer.by && !known.stands);
    const repeats = stands !== undefined || (previous !== undefined && gist(previous.diagnosis) === gist(diagnosis));

    // Saying it again asks for approval again only if nothing is waiting, and never over Claude's later word.
    const claudeSpokeLast = answer.by === "triage" && investigation.answers.at(-1)?.by === "claude";
    const settled = repeats && (actions.some(isPending) || claudeSpokeLast);
    const needsPlan = !settled && diagnosis.nextActions.some((next) => next.requiresApproval || next.command);
    return sequence(
      () => accept([{ type: "diagnosis_completed", ...answer, diagnosis, repeats, stands }], needsPlan ? [PLAN] : []),
      withdrawOthers("a later diagnosis found another cause"),
    )(incident, context);
  };

export const endInvestigation =
  (ending: Omit<NewEventOf<"investigation_ended">, "type" | "repeats">): Decider =>
  ({ investigation: { answers, reports } }) => {
    const last = answers.at(-1);
    const isOutdone = last?.stands !== undefined;
    const repeats = isOutdone || (last?.repeats === true && reports.at(-1)?.ending === ending.report.ending);
    return accept([{ type: "investigation_ended", ...ending, repeats }]);
  };

export const noteModelMissing: Decider = ({ investigation }) =>
  accept(investigation.saidModelMissing ? [] : [{ type: "model_missing" }]);
