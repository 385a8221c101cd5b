import {
  type Confidence,
  causesIn,
  DEGRADED,
  type DiagnosisResult,
  type Evidence,
  type Hypothesis,
  type NextAction,
} from "../src/incident/diagnosis/result.ts";
import { similarity } from "../src/incident/diagnosis/similarity.ts";
import { rulingOn } from "../src/incident/diagnosis/state.ts";
import type { EventOf } from "../src/incident/events.ts";
import type { Incident } from "../src/incident/state.ts";
import { groupsOf } from "../src/lib/collections.ts";
import { pluralize } from "../src/lib/text.ts";
import { evidenceBlocks, OPEN_EVIDENCE, quote } from "./evidence.ts";
import { type ButtonSpec, buttons, context, type Maybe, message, present, section } from "./kit.ts";
import { fit, join, type Mrkdwn, md, mention } from "./mrkdwn.ts";
import { type FilePost, line, type MessagePost, type Presenters, post } from "./post.ts";

export const CONFIRM = "confirm_hypothesis";
export const RULE_OUT = "rule_out_hypothesis";
export const INVESTIGATE_AGAIN = "investigate_again";

type Answer = EventOf<"diagnosis_completed">;

const SHOWN = { sources: 2, corrections: 2, threadHypotheses: 4, threadEvidence: 6 };
const RESTATES = 0.3;
const MARKS: Record<Confidence, string> = { high: "●●●", medium: "●●○", low: "●○○" };

export const diagnosisCardKey = ({ seq }: Answer): string => `diagnosis-${seq}`;

/** One quote from each source, since their agreement earns the confidence. One that restates the headline goes last. */
function strongest({ supportingEvidence, statement }: Hypothesis): Evidence[] {
  const restates = ({ snippet }: Evidence): number => Number(similarity(snippet, statement) >= RESTATES);
  const counted = supportingEvidence.filter(({ discounted }) => !discounted);
  return groupsOf(counted.length > 0 ? counted : supportingEvidence, ({ source }) => source)
    .map(({ first }) => first)
    .sort((a, b) => restates(a) - restates(b))
    .slice(0, SHOWN.sources);
}

function against({ contradictingEvidence: [first], doubted, disproofAttempt }: Hypothesis): Mrkdwn {
  if (first) return md`*Against:* ${quote(first)}`;
  if (doubted) return md`*Against:* a quote that is in no stored result`;
  return disproofAttempt ? md`*Against:* none found` : md`*Against:* not looked for`;
}

/** The query is the record of what was done. Whatever the model says of it is only its own account. */
function disproof({ check, query = "", source = "", byModel }: NonNullable<Hypothesis["disproofAttempt"]>): Mrkdwn {
  if (!byModel) return md`*Tried to disprove it:* ${fit(check, 400)}`;
  return join([
    md`*Tried to disprove it with:* ${fit(query, 300)} (${source.replace(":", ", ")})`,
    md`*In Claude's words, unverified:* ${fit(check, 300)}`,
  ]);
}

function headline({ investigation }: Incident, hypothesis: Hypothesis, title: string): Mrkdwn {
  const { confidence, statement } = hypothesis;
  const ruling = rulingOn(investigation, hypothesis);
  const verdict = ruling?.type === "hypothesis_confirmed" ? "✅ Confirmed" : "🚫 Ruled out";
  return join([
    md`*${title}* · ${MARKS[confidence]} ${confidence} confidence`,
    fit(statement, 400),
    ruling && md`${verdict} by ${mention(ruling.actor)}`,
  ]);
}

function rulingButtons(
  incident: Incident,
  { diagnosisId }: DiagnosisResult,
  hypothesis: Hypothesis,
): Maybe<ButtonSpec>[] {
  const ruled = rulingOn(incident.investigation, hypothesis)?.type;
  const target = { incidentId: incident.id, ref: `${diagnosisId} ${hypothesis.id}` };
  return [
    ruled !== "hypothesis_confirmed" && { id: CONFIRM, label: "Confirm", ...target },
    ruled !== "hypothesis_ruled_out" && { id: RULE_OUT, label: "Rule out", ...target },
  ];
}

/** Only a step's command was judged safe, and not the words for it. */
function nextStep({ action, command, requiresApproval }: NextAction): Mrkdwn {
  if (requiresApproval) return md`${fit(action, 360)} (needs approval)`;
  return join([fit(action, 360), Boolean(command) && md`(only reads: ${fit(command ?? "", 200)})`], " ");
}

function card(answer: Answer, incident: Incident): MessagePost {
  const { diagnosis, by, fellBack } = answer;
  const { summary, nextActions, corrections } = diagnosis;
  const [leading, ...others] = causesIn(diagnosis);
  const title = fellBack
    ? "Claude proved no cause of its own"
    : `Diagnosis by ${by === "claude" ? "Claude" : "triage"}`;
  const next = nextActions.find(({ requiresApproval }) => requiresApproval) ?? nextActions[0];
  const degraded = diagnosis.hypotheses.find(({ id }) => id === DEGRADED);
  const warnings = [
    ...corrections.slice(0, SHOWN.corrections),
    corrections.length > SHOWN.corrections &&
      `${pluralize(corrections.length - SHOWN.corrections, "more correction")} in the thread`,
    degraded && `${degraded.statement} (low confidence)`,
  ];

  return post(
    diagnosisCardKey(answer),
    message(`Diagnosis: ${leading?.statement ?? summary}`, [
      section(leading ? md`🔍 ${headline(incident, leading, title)}` : md`🔍 *${title}*\n${fit(summary, 400)}`),
      leading && context(join([...strongest(leading).map((item) => md`*For:* ${quote(item)}`), against(leading)])),
      leading?.disproofAttempt?.byModel &&
        context(md`*Checked with:* ${fit(leading.disproofAttempt.query ?? "", 200)}`),
      next && section(md`*Next:* ${nextStep(next)}`),
      warnings.some(Boolean) && context(join(present(warnings).map((warning) => md`⚠️ ${fit(warning, 250)}`))),
      others.length > 0 && context(`${pluralize(others.length, "other hypothesis", "other hypotheses")} in the thread`),
      buttons(...(leading ? rulingButtons(incident, diagnosis, leading) : []), {
        id: INVESTIGATE_AGAIN,
        label: "Investigate again",
        incidentId: incident.id,
      }),
    ]),
  );
}

function hypothesisPosts(answer: Answer, incident: Incident): MessagePost[] {
  const key = diagnosisCardKey(answer);
  return causesIn(answer.diagnosis)
    .slice(0, SHOWN.threadHypotheses)
    .map((hypothesis) => {
      const { id, supportingEvidence, contradictingEvidence, disproofAttempt } = hypothesis;
      const blocks = [
        section(headline(incident, hypothesis, id)),
        ...evidenceBlocks(incident.id, "For", supportingEvidence, SHOWN.threadEvidence),
        ...evidenceBlocks(incident.id, "Against", contradictingEvidence, SHOWN.threadEvidence),
        disproofAttempt && context(disproof(disproofAttempt)),
        disproofAttempt &&
          buttons({ id: OPEN_EVIDENCE, label: "Open the check", incidentId: incident.id, ref: disproofAttempt.path }),
        buttons(...rulingButtons(incident, answer.diagnosis, hypothesis)),
      ];
      return post(`${key}-${id}`, message(`Evidence for ${id}`, blocks), key);
    });
}

const chart = ({ seq, chartPath: path }: Answer): Maybe<FilePost> =>
  path !== undefined && {
    kind: "file",
    key: `chart-${seq}`,
    name: "diagnosis.png",
    title: "The leading signal, with its onset and changes",
    path,
    encoding: "base64",
  };

/** All that the card had no room for. */
function remainder(answer: Answer): Maybe<MessagePost> {
  const { summary, nextActions, corrections, advice = [] } = answer.diagnosis;
  const causes = causesIn(answer.diagnosis);
  const fitsCard = nextActions.length <= 1 && corrections.length <= SHOWN.corrections;
  if (causes.length === 0 && advice.length === 0 && fitsCard) return false;
  const steps = nextActions.map((next) =>
    join([md`• ${nextStep(next)}`, next.justification !== causes[0]?.statement && fit(next.justification, 300)]),
  );
  const rest = causes.slice(SHOWN.threadHypotheses).map(({ id, statement }) => md`*${id}* ${fit(statement, 200)}`);
  const blocks = [
    section(md`*Summary*\n${summary}`),
    rest.length > 0 && context(join(rest)),
    steps.length > 0 && section(join([md`*Next actions*`, ...steps])),
    advice.length > 0 &&
      section(
        join([
          md`*Claude's advice* · nothing has checked that it is safe`,
          ...advice.map((text) => md`• ${fit(text, 360)}`),
        ]),
      ),
    corrections.length > SHOWN.corrections && context(join(corrections.map((correction) => `⚠️ ${correction}`))),
  ];
  return post(
    `${diagnosisCardKey(answer)}-summary`,
    message("Summary and next actions", blocks),
    diagnosisCardKey(answer),
  );
}

/** These show who confirmed or ruled out what, so they change only once someone has. */
export const diagnosisCards = (incident: Incident): MessagePost[] =>
  incident.investigation.rulings.length === 0
    ? []
    : incident.investigation.answers
        .filter(({ repeats }) => !repeats)
        .flatMap((answer) => [card(answer, incident), ...hypothesisPosts(answer, incident)]);

export const diagnosisPresenters: Presenters = {
  // The pinned card already says that the first one is under way.
  diagnosis_started: (event) => [event.run > 1 && line(event)],
  diagnosis_completed: (answer, incident) =>
    answer.repeats
      ? [line(answer)]
      : [card(answer, incident), chart(answer), remainder(answer), ...hypothesisPosts(answer, incident)],
};
