import type { DiagnosisResult, Evidence, Hypothesis, NextAction } from "../src/incident/diagnosis/result.ts";
import { type Block, context, type Message, message, section } from "./kit.ts";
import { fit, join, type Mrkdwn, md } from "./mrkdwn.ts";
import { type MessagePost, type Presenters, post } from "./post.ts";

const SHOWN = { hypotheses: 3, evidence: 2 };

const quote = ({ snippet, source }: Evidence): Mrkdwn => md`“${snippet}” (${source})`;

function side(label: string, evidence: Evidence[], limit: number): Mrkdwn {
  if (evidence.length === 0) return md`*${label}:* none found`;
  const more = evidence.length > limit && md`…and ${String(evidence.length - limit)} more in the thread`;
  return join([...evidence.slice(0, limit).map((item) => md`*${label}:* ${quote(item)}`), more]);
}

const hypothesisBlocks = (hypothesis: Hypothesis): Block[] => [
  section(md`*${hypothesis.id} · ${hypothesis.confidence} confidence*\n${fit(hypothesis.statement, 600)}`),
  context(
    join([
      side("For", hypothesis.supportingEvidence, SHOWN.evidence),
      side("Against", hypothesis.contradictingEvidence, SHOWN.evidence),
    ]),
  ),
];

const nextStep = ({ action, requiresApproval }: NextAction): Mrkdwn =>
  md`• ${fit(action, 200)}${requiresApproval ? " (needs approval)" : ""}`;

export function diagnosisCard({ summary, hypotheses, nextActions, corrections }: DiagnosisResult): Message {
  const hidden = hypotheses.length - SHOWN.hypotheses;
  return message(`Diagnosis: ${hypotheses[0]?.statement ?? summary}`, [
    section(md`🔍 *Diagnosis*\n${fit(summary, 1000)}`),
    ...hypotheses.slice(0, SHOWN.hypotheses).flatMap(hypothesisBlocks),
    hidden > 0 && context(`…and ${hidden} more in the thread`),
    nextActions.length > 0 && section(join([md`*Next*`, ...nextActions.map(nextStep)])),
    corrections.length > 0 && context(join(corrections.map((correction) => `⚠️ ${correction}`))),
  ]);
}

function evidenceThread(
  { id, statement, supportingEvidence, contradictingEvidence }: Hypothesis,
  key: string,
): MessagePost {
  const item = (label: string) => (evidence: Evidence) => context(md`*${label}:* ${quote(evidence)} ${evidence.path}`);
  const blocks = [
    section(md`*${id}* ${statement}`),
    ...contradictingEvidence.map(item("Against")),
    ...supportingEvidence.map(item("For")),
  ];
  return post(`${key}-${id}`, message(`Evidence for ${id}`, blocks), key);
}

export const diagnosisPresenters: Presenters = {
  diagnosis_completed({ run, diagnosis }) {
    const key = `diagnosis-${run}`;
    return [post(key, diagnosisCard(diagnosis)), ...diagnosis.hypotheses.map((found) => evidenceThread(found, key))];
  },
};
