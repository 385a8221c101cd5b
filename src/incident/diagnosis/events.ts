import { z } from "zod";
import { pluralize } from "../../lib/text.ts";
import { event, type Summaries } from "../basics.ts";
import { Precedent } from "./precedent.ts";
import { Loop, LoopPlan, loopName, RootCauseReport } from "./report.ts";
import { Cause, causesIn, DiagnosisResult, Evidence, ModelQuery } from "./result.ts";

const run = z.int();
const verdict = { diagnosisId: z.string(), hypothesisId: z.string(), ...Cause.shape };

export const CitedSentence = z.object({ text: z.string(), evidence: z.array(Evidence) });
export type CitedSentence = z.infer<typeof CitedSentence>;

export const diagnosisEvents = [
  event("diagnosis_started", { run }),
  event("playbook_searched", {
    match: z.object({ name: z.string(), score: z.number(), advice: z.enum(["follow", "suggest"]) }).optional(),
  }),
  event("precedents_found", { precedents: z.array(Precedent) }),
  /** A run gives triage's answer first, then Claude's. `repeats` marks one that says what the one before it said. */
  event("diagnosis_completed", {
    run,
    diagnosis: DiagnosisResult,
    by: z.enum(["triage", "claude"]).optional(),
    /** Claude had no hypothesis that passed the rules, so this is what was known without one. */
    fellBack: z.boolean().optional(),
    repeats: z.boolean().optional(),
    /** It found less than an earlier run, whose cause stands. This is that cause's statement. */
    stands: z.string().optional(),
    /** The artifacts that hold the leading signal, as JSON and as a PNG in base64. */
    signalPath: z.string().optional(),
    chartPath: z.string().optional(),
  }),
  event("diagnosis_failed", { run, reason: z.string() }),
  event("model_missing", {}),
  /** For a question, a fix, or else the latest diagnosis. */
  event("model_queried", {
    queries: z.array(ModelQuery),
    questionId: z.string().optional(),
    duringFixId: z.string().optional(),
  }),
  event("loop_started", { run, ...LoopPlan.shape }),
  event("loop_ended", { run, ...Loop.shape }),
  event("investigation_ended", {
    run,
    report: RootCauseReport,
    /** The artifact that holds the report as Markdown. */
    path: z.string(),
    usage: z.object({ steps: z.int(), inputTokens: z.int(), outputTokens: z.int() }),
    /** Why Claude did not finish, if it did not. */
    cutShort: z.string().optional(),
    repeats: z.boolean().optional(),
  }),
  event("hypothesis_confirmed", verdict),
  event("hypothesis_ruled_out", verdict),
  event("question_asked", {
    questionId: z.string(),
    text: z.string(),
    messageTs: z.string(),
    threadTs: z.string(),
    byApprover: z.boolean().optional(),
  }),
  event("question_answered", { questionId: z.string(), answer: z.array(CitedSentence), caveat: z.string().optional() }),
] as const;

export const diagnosisSummaries: Summaries<typeof diagnosisEvents> = {
  diagnosis_started: ({ run }) => (run === 1 ? "Started investigating" : "Investigating again"),
  playbook_searched({ match }) {
    if (!match) return "No playbook matches this incident";
    const named = `playbook ${match.name} (match ${match.score.toFixed(2)})`;
    return match.advice === "follow" ? `Following the ${named}` : `The ${named} may help`;
  },
  precedents_found: ({ precedents }) =>
    `Found ${pluralize(precedents.length, "similar incident")}: ${precedents.map(({ incidentId }) => incidentId).join(", ")}`,
  diagnosis_completed({ diagnosis, repeats, stands }) {
    if (stands) return `Nothing new was found. The cause stands: ${stands}`;
    const [leading] = causesIn(diagnosis);
    const answer = leading ? `Diagnosis, ${leading.confidence} confidence: ${leading.statement}` : diagnosis.summary;
    return repeats ? `Unchanged. ${answer}` : answer;
  },
  diagnosis_failed: ({ reason }) => `No diagnosis: ${reason}`,
  model_missing: () => "Claude is not set up, so triage diagnoses alone. All else works without the model",
  model_queried: ({ queries }) => `Claude ran ${pluralize(queries.length, "query or command", "queries and commands")}`,
  loop_started: ({ loop, hypothesis }) => `Started ${loopName(loop)}, testing: ${hypothesis.statement}`,
  loop_ended: ({ loop, verdict, hypothesis }) => `Ended loop ${loop}, ${verdict}: ${hypothesis.statement}`,
  investigation_ended: ({ report: { ending, cause } }) =>
    cause ? `Investigation ended as ${ending}: ${cause.statement}` : "Cause unknown: escalated to people",
  hypothesis_confirmed: ({ statement }) => `Confirmed: ${statement}`,
  hypothesis_ruled_out: ({ statement }) => `Ruled out: ${statement}`,
  question_asked: ({ text }) => `Asked: ${text}`,
  question_answered: ({ answer, caveat }) => `Answered: ${[...answer.map(({ text }) => text), caveat ?? ""].join(" ")}`,
};
