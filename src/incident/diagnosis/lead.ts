// Which cause leads: the one on the pinned card, and the only one that a remedy is proposed for.
import { type Cause, Confidence, causesIn, type DiagnosisResult, type Hypothesis } from "./result.ts";
import { blamesAnother, isSameCause } from "./same-cause.ts";
import { type Answer, type Investigation, isRuledOut, type Ruling, ruledOutCauses } from "./state.ts";

export interface LeadingCause {
  diagnosis: DiagnosisResult;
  hypothesis: Hypothesis;
  confirmed: boolean;
}

interface Candidate {
  answer: Answer;
  hypothesis: Hypothesis;
}

export const strength = ({ confidence }: Hypothesis): number => Confidence.options.indexOf(confidence);

/** A run that finds less never displaces a cause that nobody ruled out. */
function displaces(next: Candidate, current: Candidate, { remedyFailedSeq = 0 }: Investigation): boolean {
  const { answer, hypothesis } = next;
  const gain = strength(hypothesis) - strength(current.hypothesis);
  if (answer.repeats) return gain > 0;
  if (gain >= 0) return true;
  if (hypothesis.confidence === "low") return false;
  const isAnother = blamesAnother(hypothesis, current.hypothesis);
  // Claude has weighed triage's answer, and a remedy that failed speaks against the cause that it was for.
  if (answer.by === "claude" && (isAnother || answer.run === current.answer.run)) return true;
  return isAnother && current.answer.seq < remedyFailedSeq && remedyFailedSeq < answer.seq;
}

function bestSupported(investigation: Investigation): Candidate | undefined {
  const { answers } = investigation;
  const triaged = answers.flatMap(({ by, diagnosis }) => (by === "triage" ? diagnosis.hypotheses : []));
  const fallen = ruledOutCauses(investigation, triaged);
  const stands = (cause: Cause): boolean => !fallen.some((other) => isSameCause(other, cause));
  let current: Candidate | undefined;
  for (const answer of answers) {
    const hypothesis = causesIn(answer.diagnosis).find(stands);
    if (hypothesis && (!current || displaces({ answer, hypothesis }, current, investigation))) {
      current = { answer, hypothesis };
    }
  }
  return current;
}

/** The last confirmation, unless a remedy has failed since and another cause was then found. */
function currentConfirmation(investigation: Investigation): Ruling | undefined {
  const { answers, rulings, remedyFailedSeq = 0 } = investigation;
  const confirmed = rulings.findLast(
    (ruling) => ruling.type === "hypothesis_confirmed" && !isRuledOut(investigation, ruling),
  );
  if (!confirmed || confirmed.seq > remedyFailedSeq) return confirmed;
  const overturns = ({ seq, diagnosis: { hypotheses } }: Answer): boolean => {
    const [found] = hypotheses;
    if (!found || seq < remedyFailedSeq || isRuledOut(investigation, found)) return false;
    return found.confidence !== "low" && blamesAnother(found, confirmed);
  };
  return answers.some(overturns) ? undefined : confirmed;
}

/** The hypothesis that a person confirmed last; or else the best supported that nobody has ruled out. */
export function leadingCauseOf(investigation: Investigation): LeadingCause | undefined {
  const ruling = currentConfirmation(investigation);
  const diagnosis = ruling && investigation.diagnoses.find(({ diagnosisId }) => diagnosisId === ruling.diagnosisId);
  const hypothesis = diagnosis?.hypotheses.find(({ id }) => id === ruling?.hypothesisId);
  if (diagnosis && hypothesis) return { diagnosis, hypothesis, confirmed: true };
  const best = bestSupported(investigation);
  return best && { diagnosis: best.answer.diagnosis, hypothesis: best.hypothesis, confirmed: false };
}

export const leadingHypothesis = (investigation: Investigation): Hypothesis | undefined =>
  leadingCauseOf(investigation)?.hypothesis;

/** Triage and Claude word one cause differently, so it is enough that nothing else is blamed. */
export const backs = (lead: Cause, other: Cause): boolean =>
  isSameCause(lead, other) || (!blamesAnother(lead, other) && (!other.change || lead.change !== undefined));

/** The latest diagnosis that names a remedy for the leading cause. */
export function diagnosisToActOn(investigation: Investigation): DiagnosisResult | undefined {
  const lead = leadingCauseOf(investigation);
  if (!lead) return undefined;
  const since = investigation.diagnoses.slice(investigation.diagnoses.indexOf(lead.diagnosis));
  return since.findLast(({ hypotheses: [basis], nextActions }) => {
    const isForLead = basis && backs(lead.hypothesis, basis) && !isRuledOut(investigation, basis);
    return isForLead && nextActions.some(({ requiresApproval }) => requiresApproval);
  });
}
