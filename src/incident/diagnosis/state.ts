import type { EventOf, IncidentEvent } from "../events.ts";
import type { Precedent } from "./precedent.ts";
import { disprovedBy, type Loop, type RootCauseReport } from "./report.ts";
import { type Cause, causeOf, type DiagnosisResult } from "./result.ts";
import { isSameCause } from "./same-cause.ts";

export type Ruling = EventOf<"hypothesis_confirmed" | "hypothesis_ruled_out">;

/** One from a merged incident belongs to no run, and counts as a repeat: its card is in the other channel. */
export type Answer = EventOf<"diagnosis_completed">;

/** Of one episode. Runs are numbered through the whole incident. */
export interface Investigation {
  runs: number;
  firstRun: number;
  running: boolean;
  diagnoses: readonly DiagnosisResult[];
  /** The event behind each diagnosis. */
  answers: readonly Answer[];
  loops: readonly (Loop & { run: number })[];
  reports: readonly RootCauseReport[];
  /** What people have confirmed or ruled out. Of two rulings on one cause, the later stands. */
  rulings: readonly Ruling[];
  /** Of the last verdict that the metric had not recovered, or of a reopening. */
  remedyFailedSeq?: number;
  questions: readonly (EventOf<"question_asked"> & { answered: boolean })[];
  precedents: readonly Precedent[];
  searchedPlaybooks: boolean;
  saidModelMissing: boolean;
}

export const NO_INVESTIGATION: Investigation = {
  runs: 0,
  firstRun: 1,
  running: false,
  diagnoses: [],
  answers: [],
  loops: [],
  reports: [],
  rulings: [],
  questions: [],
  precedents: [],
  searchedPlaybooks: false,
  saidModelMissing: false,
};

export const rulingOn = ({ rulings }: Investigation, cause: Cause): Ruling | undefined =>
  rulings.findLast((ruling) => isSameCause(ruling, cause));

export const isRuledOut = (investigation: Investigation, cause: Cause): boolean =>
  rulingOn(investigation, cause)?.type === "hypothesis_ruled_out";

/**
 * What people have ruled out, and what a loop has disproved unless a person has confirmed it. Triage makes one claim
 * about a service and words it by the latest figures, so of `triaged`, any that blames what a ruled-out one blamed is out too.
 */
export function ruledOutCauses(investigation: Investigation, triaged: readonly Cause[] = []): Cause[] {
  const { rulings, loops, answers } = investigation;
  const byPeople = rulings.filter((ruling) => isRuledOut(investigation, ruling));
  const ofTriage = byPeople.filter(({ diagnosisId }) =>
    answers.some(({ by, diagnosis }) => by === "triage" && diagnosis.diagnosisId === diagnosisId),
  );
  const disproved = loops.flatMap(disprovedBy).filter((cause) => !rulingOn(investigation, cause));
  const fallen = [...ofTriage, ...disproved.filter((cause) => loops.some(({ standsFor }) => standsFor === cause))];
  const reworded = triaged.filter(
    (claim) =>
      !rulingOn(investigation, claim) &&
      fallen.some(({ service, change }) => service && service === claim.service && change === claim.change),
  );
  return [...byPeople, ...reworded, ...disproved];
}

export const hasDiagnosis = ({ diagnoses }: Investigation, diagnosisId: string): boolean =>
  diagnoses.some((known) => known.diagnosisId === diagnosisId);

/** Whether the episode's first answer, or a newer one, is on its way. */
export const isLooking = ({ running, runs, firstRun }: Investigation): boolean => running || runs < firstRun;

/** A new episode may have another cause, so nothing that was found or ruled out carries over. */
export const forNextEpisode = (last: Investigation): Investigation => ({
  ...NO_INVESTIGATION,
  runs: last.runs,
  firstRun: last.runs + 1,
  questions: last.questions,
  precedents: last.precedents,
  searchedPlaybooks: last.searchedPlaybooks,
  saidModelMissing: last.saidModelMissing,
});

/** The other incident's cause and rulings join this one's. Where people disagreed, this incident's ruling stands. */
function afterMerge(current: Investigation, { episodes, seq, at, actor }: EventOf<"merged_from">): Investigation {
  const [source] = episodes ?? [];
  if (!source) return current;
  const stamp = { seq, at, actor };
  const { cause, ruledOut, attempts } = source;
  const rulings = ruledOut.map(
    (one): Ruling => ({ type: "hypothesis_ruled_out", diagnosisId: "", hypothesisId: "", ...one, ...stamp }),
  );
  const hypothesis = cause?.diagnosis.hypotheses.find(({ id }) => id === cause.hypothesisId);
  if (!cause || !hypothesis) return { ...current, rulings: [...rulings, ...current.rulings] };

  const { diagnosisId, hypotheses, nextActions } = cause.diagnosis;
  // The merge ended the other incident's requests, so a remedy that has not been tried is asked for again here.
  const isUntried = attempts.length === 0 && hypotheses[0] === hypothesis;
  const diagnosis = { ...cause.diagnosis, hypotheses: [hypothesis], nextActions: isUntried ? nextActions : [] };
  if (cause.confirmed) {
    rulings.push({
      type: "hypothesis_confirmed",
      diagnosisId,
      hypothesisId: hypothesis.id,
      ...causeOf(hypothesis),
      ...stamp,
    });
  }
  return {
    ...current,
    diagnoses: [...current.diagnoses, diagnosis],
    answers: [...current.answers, { type: "diagnosis_completed", run: 0, diagnosis, repeats: true, ...stamp }],
    rulings: [...rulings, ...current.rulings],
  };
}

export function evolveInvestigation(current: Investigation, event: IncidentEvent): Investigation {
  switch (event.type) {
    case "recovery_checked":
      return event.verdict === "failing" ? { ...current, remedyFailedSeq: event.seq } : current;
    case "status_changed":
      return event.from === "resolved" ? { ...current, remedyFailedSeq: event.seq } : current;
    case "merged_from":
      return afterMerge(current, event);
    case "diagnosis_started":
      return { ...current, runs: event.run, running: true };
    case "playbook_searched":
      return { ...current, searchedPlaybooks: true };
    case "precedents_found":
      return { ...current, precedents: event.precedents };
    case "model_missing":
      return { ...current, saidModelMissing: true };
    case "diagnosis_completed":
      return { ...current, diagnoses: [...current.diagnoses, event.diagnosis], answers: [...current.answers, event] };
    case "loop_ended":
      return { ...current, loops: [...current.loops, event] };
    case "investigation_ended":
      return { ...current, running: false, reports: [...current.reports, event.report] };
    case "diagnosis_failed":
      return { ...current, running: false };
    case "hypothesis_confirmed":
    case "hypothesis_ruled_out":
      return hasDiagnosis(current, event.diagnosisId) ? { ...current, rulings: [...current.rulings, event] } : current;
    case "question_asked":
      return { ...current, questions: [...current.questions, { ...event, answered: false }] };
    case "question_answered": {
      const questions = current.questions.map((asked) =>
        asked.questionId === event.questionId ? { ...asked, answered: true } : asked,
      );
      return { ...current, questions };
    }
    default:
      return current;
  }
}
