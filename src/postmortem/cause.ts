// Which hypothesis leads, and what its evidence says.

import { causesIn, currentAnswer } from "../incident/diagnosis/result.ts";
import { isHash, isSameCause, isSameRef } from "../incident/diagnosis/same-cause.ts";
import { groupsOf } from "../lib/collections.ts";
import type { Change } from "./changes.ts";
import type { DiagnosisFile } from "./record/format.ts";
import { isAbout } from "./record/notes.ts";
import { type Cited, type IncidentRecord, type Moment, momentsOf } from "./record/record.ts";
import { namesIn } from "./wording.ts";

type Hypothesis = DiagnosisFile["hypotheses"][number];

export interface Leading extends Cited<Hypothesis> {
  confirmation?: Moment;
}

export const latestDiagnosis = ({ diagnoses }: IncidentRecord): Cited<DiagnosisFile> | undefined =>
  currentAnswer(diagnoses, causesIn);

export function leadingOf(record: IncidentRecord): Leading | undefined {
  const rulings = momentsOf(record, "hypothesis_confirmed", "hypothesis_ruled_out");
  const isRuledOut = (cause: Moment["cause"]): boolean =>
    rulings.findLast((ruling) => cause && ruling.cause && isSameCause(ruling.cause, cause))?.kind ===
    "hypothesis_ruled_out";
  const confirmation = rulings.findLast(({ kind, cause }) => kind === "hypothesis_confirmed" && !isRuledOut(cause));
  const confirmedIn = record.diagnoses.find(({ diagnosisId }) => diagnosisId === confirmation?.diagnosisId);
  const diagnosis = confirmedIn ?? latestDiagnosis(record);
  if (!diagnosis) return undefined;

  const ranked = causesIn(diagnosis).filter(
    (one) => !record.disproofs.some(({ statement }) => isAbout(statement, one)),
  );
  const found = ranked.find((one) => (confirmedIn ? one.id === confirmation?.hypothesisId : !isRuledOut(one)));
  return (
    found && { ...found, citation: `${diagnosis.citation}#${found.id}`, confirmation: confirmedIn && confirmation }
  );
}

/** The first quote from each source, with what was measured ahead of what was merely on record. */
export const strongestEvidence = ({ supportingEvidence }: Leading): Hypothesis["supportingEvidence"] =>
  groupsOf(
    supportingEvidence.filter(({ snippet }) => snippet.trim()),
    ({ source }) => source,
  )
    .map(({ first }) => first)
    .sort((a, b) => Number(/changes|record/.test(a.source)) - Number(/changes|record/.test(b.source)))
    .slice(0, 2);

const isVersionOrFlag = (word: string): boolean => /^v\d|^\d+\.\d+\.\d|[a-z]_[a-z]/.test(word) || isHash(word);

/** agent-bober's ids are its own, so evidence knows a change by its description, or by a version or a flag in that. */
function quotes(snippet: string, description: string): boolean {
  const [said, words] = [namesIn(snippet.toLowerCase()), namesIn(description.toLowerCase())];
  return (
    (words.length > 1 && ` ${said.join(" ")} `.includes(` ${words.join(" ")} `)) ||
    words.filter(isVersionOrFlag).some((name) => said.some((word) => isSameRef(word, name)))
  );
}

/** Whether the leading hypothesis's own evidence names the change. */
export function isTiedIn({ ref, id, description }: Change, leading: Leading): boolean {
  const name = ref ?? id;
  return leading.supportingEvidence.some(({ source, snippet }) => {
    const isBlamed = leading.change !== undefined && isSameRef(leading.change, name) && source.includes("changes");
    const isNamed = !/^\d{1,4}$/.test(name) && namesIn(snippet).some((word) => isSameRef(word, name));
    return isBlamed || isNamed || (ref === undefined && quotes(snippet, description));
  });
}
