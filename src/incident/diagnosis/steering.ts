import { isOpen } from "../basics.ts";
import { accept, type Decider, refuse, sequence } from "../decision.ts";
import { investigationOf } from "../episodes/state.ts";
import type { NewEventOf } from "../events.ts";
import { DIAGNOSE, type JobKind, PLAN } from "../work.ts";
import { withdrawOthers, withdrawProposals } from "./decide.ts";
import { causeOf, causesIn } from "./result.ts";
import { isSameCause } from "./same-cause.ts";
import { type Ruling, rulingOn } from "./state.ts";

export const ANSWER: JobKind = { kind: "answer", lane: "agents" };

/** A ruling decides which hypothesis leads. It never raises a confidence: only evidence does. */
export const ruleOnHypothesis =
  (type: Ruling["type"], diagnosisId: string, hypothesisId: string): Decider =>
  (incident, context) => {
    const investigation = investigationOf(incident, diagnosisId);
    if (context.actor.kind !== "person") return refuse("not_a_person", "Only a person can rule on a hypothesis.");
    const diagnosis = investigation.diagnoses.find((known) => known.diagnosisId === diagnosisId);
    const hypothesis = diagnosis && causesIn(diagnosis).find(({ id }) => id === hypothesisId);
    if (!hypothesis) return refuse("unknown_hypothesis", "This incident has no such hypothesis.");
    const confirming = type === "hypothesis_confirmed";
    if (rulingOn(investigation, hypothesis)?.type === type) {
      return refuse("duplicate", `That is already ${confirming ? "confirmed" : "ruled out"}.`);
    }

    const ruling = { type, diagnosisId, hypothesisId, ...causeOf(hypothesis) };
    if (investigation !== incident.investigation || !isOpen(incident)) return accept([ruling]);
    if (confirming) {
      // Its remedy may have been withdrawn by an earlier ruling.
      const isProposed = incident.actions.some(
        (action) => action.diagnosisId === diagnosisId && action.status !== "lapsed",
      );
      const confirm: Decider = () => accept([ruling], isProposed ? [] : [PLAN]);
      return sequence(confirm, withdrawOthers("another cause was confirmed"))(incident, context);
    }
    return sequence(
      () => accept([ruling], [DIAGNOSE]),
      withdrawProposals((cause) => isSameCause(cause, hypothesis), "its hypothesis was ruled out"),
    )(incident, context);
  };

export const ask =
  (question: Omit<NewEventOf<"question_asked">, "type" | "questionId">): Decider =>
  ({ investigation: { questions } }) => {
    if (questions.some(({ messageTs }) => messageTs === question.messageTs)) {
      return refuse("duplicate", "That has been asked already.");
    }
    const questionId = `q${questions.length + 1}`;
    return accept([{ type: "question_asked", questionId, ...question }], [{ ...ANSWER, ref: questionId }]);
  };

export const giveAnswer =
  (answer: Omit<NewEventOf<"question_answered">, "type">): Decider =>
  ({ investigation: { questions } }) =>
    questions.some(({ questionId, answered }) => questionId === answer.questionId && !answered)
      ? accept([{ type: "question_answered", ...answer }])
      : refuse("duplicate", "That has been answered already.");
