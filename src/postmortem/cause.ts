// Which hypothesis leads, and what its evidence says.
import { isSameCause, isSameRef } from "../incident/diagnosis/likeness.ts";
import { Confidence, causesIn, standingAnswer } from "../incident/diagnosis/result.ts";
import { groupedBy } from "../incident/groups.ts";
import type { Change } from "./changes.ts";
import type { DiagnosisFile } from "./format.ts";
import { type Cited, type IncidentRecord, type Moment, momentsOf } from "./record.ts";

type Hypothesis = DiagnosisFile["hypotheses"][number];

export interface Leading extends Cited<Hypothesis> {
  confirmation?: Moment;
}

export const latestDiagnosis = ({ diagnoses }: IncidentRecord): Cited<DiagnosisFile> | undefined =>
  standingAnswer(diagnoses, causesIn);

const LEVELS: readonly string[] = Confidence.options;
const strength = ({ confidence }: Hypothesis): number => LEVELS.indexOf(confidence);

export function leadingOf(record: IncidentRecord): Leading | undefined {
  const rulings = momentsOf(record, "hypothesis_confirmed", "hypothesis_ruled_out");
  const isRuledOut = (cause: Moment["cause"]): boolean =>
    rulings.findLast((ruling) => cause && ruling.cause && isSameCause(ruling.cause, cause))?.kind ===
    "hypothesis_ruled_out";
  const confirmation = rulings.findLast(({ kind, cause }) => kind === "hypothesis_confirmed" && !isRuledOut(cause));
  const confirmedIn = record.diagnoses.find(({ diagnosisId }) => diagnosisId === confirmation?.diagnosisId);
  const diagnosis = confirmedIn ?? latestDiagnosis(record);
  if (!diagnosis) return undefined;

  // Sitrep lists the leading hypothesis first; agent-bober promises no order.
  const ranked = causesIn(diagnosis).sort((a, b) => (record.isNative ? 0 : strength(b) - strength(a)));
  const found = ranked.find((one) => (confirmedIn ? one.id === confirmation?.hypothesisId : !isRuledOut(one)));
  return (
    found && { ...found, citation: `${diagnosis.citation}#${found.id}`, confirmation: confirmedIn && confirmation }
  );
}

/** The first quote from each source, with what was measured ahead of what was merely on record. */
export const strongestEvidence = ({ supportingEvidence }: Leading): Hypothesis["supportingEvidence"] =>
  groupedBy(
    supportingEvidence.filter(({ snippet }) => snippet.trim()),
    ({ source }) => source,
  )
    .map(({ first }) => first)
    .sort((a, b) => Number(/changes|record/.test(a.source)) - Number(/changes|record/.test(b.source)))
    .slice(0, 2);

/** Whether the leading hypothesis's own evidence names the change. */
export function isTiedIn({ ref, id }: Change, leading: Leading): boolean {
  const name = ref ?? id;
  return leading.supportingEvidence.some(({ source, snippet }) => {
    const words = snippet.split(/[\s,;:()"'“”]+/).map((word) => word.replace(/\.$/, ""));
    const isBlamed = leading.change !== undefined && isSameRef(leading.change, name) && source.includes("changes");
    return isBlamed || (!/^\d{1,4}$/.test(name) && words.some((word) => isSameRef(word, name)));
  });
}
