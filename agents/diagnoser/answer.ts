import { readFile } from "node:fs/promises";
import { z } from "zod";
import type { CitedSentence } from "../../src/incident/diagnosis/events.ts";
import { Quote } from "../../src/incident/diagnosis/findings.ts";
import { leadingHypothesis } from "../../src/incident/diagnosis/lead.ts";
import { ToolResult } from "../../src/incident/diagnosis/result.ts";
import { sourcesIn } from "../../src/incident/diagnosis/sources.ts";
import { giveAnswer } from "../../src/incident/diagnosis/steering.ts";
import type { EventOf } from "../../src/incident/events.ts";
import type { Artifacts, Model } from "../../src/incident/ports.ts";
import type { Incident } from "../../src/incident/state.ts";
import { AGENT_RETRIES, type JobHandler } from "../../src/incident/work.ts";
import { pluralize } from "../../src/lib/text.ts";
import { briefing } from "../shared/briefing.ts";
import { openEvidenceStore } from "../shared/evidence-store.ts";
import { recordQueries } from "../shared/query-log.ts";
import { readOnlyCommands } from "./commands.ts";
import { DIAGNOSER } from "./diagnose.ts";
import { nextTry } from "./model-slots.ts";
import type { DiagnoserDeps } from "./run.ts";
import { timelineTool } from "./timeline.ts";

const Draft = z.object({
  sentences: z.array(z.object({ text: z.string().min(1), evidence: z.array(Quote) })).max(6),
});

interface Answer {
  answer: CitedSentence[];
  caveat?: string;
}

/** What the record can say with no model. */
function whatIsKnown({ investigation }: Incident, why: string): Answer {
  const leading = leadingHypothesis(investigation);
  const text = `The leading hypothesis, at ${leading?.confidence} confidence: ${leading?.statement}`;
  return {
    answer: leading ? [{ text, evidence: leading.supportingEvidence }] : [],
    caveat: `I cannot look into that question: ${why}.`,
  };
}

/** The results that the latest diagnosis quotes, so that an answer can quote them too. */
async function citedResults(artifacts: Artifacts, { id, investigation }: Incident): Promise<ToolResult[]> {
  const hypotheses = investigation.diagnoses.at(-1)?.hypotheses ?? [];
  const evidence = hypotheses.flatMap((found) => [...found.supportingEvidence, ...found.contradictingEvidence]);
  const texts = await Promise.all(
    [...new Set(evidence.map(({ path }) => path))].map((path) => artifacts.read(id, path)),
  );
  return texts.flatMap((text) => (text ? [ToolResult.parse(JSON.parse(text))] : []));
}

async function research(
  deps: DiagnoserDeps,
  model: Model,
  incident: Incident,
  { questionId, text: question, byApprover }: EventOf<"question_asked">,
  signal: AbortSignal,
): Promise<Answer> {
  const { incidents, artifacts, redact, shell } = deps;
  const evidenceStore = openEvidenceStore(artifacts, redact, incident.id, questionId);
  const tools = [timelineTool(incidents, incident.id), ...(await deps.telemetry.allTools())];
  const brief = briefing(incident, { question });
  evidenceStore.briefed(brief, [incident.service ?? [], Object.keys(deps.catalogue?.serviceActions ?? {})].flat());
  const answering = model.perform({
    incidentId: incident.id,
    prompt: await readFile(new URL("./answer-prompt.md", import.meta.url), "utf8"),
    brief,
    tools: [
      evidenceStore.search,
      ...tools.map(evidenceStore.tool),
      // Otherwise a question would be a way for anyone to run a command by hand.
      ...(shell && byApprover ? [readOnlyCommands(shell, evidenceStore).tool] : []),
    ],
    submit: { name: "submit_answer", description: "Replies to the person who asked.", input: Draft },
    signal,
  });
  const outcome = await answering.finally(() =>
    recordQueries(incidents, incident.id, DIAGNOSER, evidenceStore, { questionId }),
  );
  if (!outcome.ok) return whatIsKnown(incident, outcome.reason);

  const sources = sourcesIn([...(await citedResults(artifacts, incident)), ...evidenceStore.results]);
  const { sentences } = outcome.result;
  const answer = sentences
    .map(({ text, evidence }) => ({ text, evidence: sources.verify(evidence).evidence }))
    .filter(({ evidence }) => evidence.length > 0);
  if (answer.length === 0) return { answer, caveat: "I found nothing in the evidence that answers that." };
  const dropped = sentences.length - answer.length;
  return {
    answer,
    caveat: dropped > 0 ? `Dropped ${pluralize(dropped, "sentence")} that no stored result supports.` : undefined,
  };
}

/** Answers a mention. A sentence stays only if it quotes a stored result. */
export const answerJob =
  (deps: DiagnoserDeps): JobHandler =>
  async ({ incidentId, ref: questionId, failures, signal }) => {
    const { incidents, model, modelSlots } = deps;
    const incident = await incidents.load(incidentId);
    const question = incident.investigation.questions.find((asked) => asked.questionId === questionId);
    if (!question || question.answered) return undefined;
    const answer =
      model && failures <= AGENT_RETRIES
        ? await modelSlots.take(() => research(deps, model, incident, question, signal))
        : whatIsKnown(incident, model ? "my tries keep failing" : "Claude is not set up");
    if (!answer) return nextTry();
    await incidents.decide(incidentId, DIAGNOSER, giveAnswer({ questionId, ...answer }));
    return undefined;
  };
