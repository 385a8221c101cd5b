import { type Actor, isOpen } from "../../src/incident/basics.ts";
import { type Decider, record, sequence } from "../../src/incident/decision.ts";
import { duringRun, noteModelMissing, startDiagnosis } from "../../src/incident/diagnosis/decide.ts";
import type { Incident } from "../../src/incident/state.ts";
import type { JobHandler } from "../../src/incident/work.ts";
import { messageOf } from "../../src/lib/errors.ts";
import { truncate } from "../../src/lib/text.ts";
import { openEvidenceStore } from "../shared/evidence-store.ts";
import { recordQueries } from "../shared/query-log.ts";
import { nextTry } from "./model-slots.ts";
import { type DiagnoserDeps, performRun } from "./run.ts";
import { matchPlaybookOnce } from "./suggestions.ts";

export const DIAGNOSER: Actor = { kind: "diagnoser" };

/** Each retry announces itself and may spend tokens, so they are few. */
const RETRIES = 2;
const BUSY = "Claude is busy with other incidents, and will look at this one when it is free.";

const hasFirstAnswer = ({ investigation: { running, runs, answers } }: Incident): boolean =>
  running && answers.at(-1)?.run === runs;

export const diagnoseJob =
  (deps: DiagnoserDeps): JobHandler =>
  async ({ incidentId, failures, signal }) => {
    const { incidents, artifacts, redact, modelSlots } = deps;
    const before = await incidents.load(incidentId);
    if (modelSlots.full() && isOpen(before) && hasFirstAnswer(before)) return nextTry();

    const opening = sequence(startDiagnosis, ...(deps.model ? [] : [noteModelMissing]), matchPlaybookOnce(deps));
    const started = await incidents.decide(incidentId, DIAGNOSER, opening);
    if (!started.ok) return undefined;
    const { incident } = started;
    const number = incident.investigation.runs;
    const evidenceStore = openEvidenceStore(artifacts, redact, incidentId, `d${number}`);
    const [unwanted, broken] = [new AbortController(), new AbortController()];

    // Inside a tool an error would only be shown to the model, so a note that is not stored stops the run by its signal.
    async function note(step: Decider): Promise<void> {
      const outcome = await incidents.decide(incidentId, DIAGNOSER, duringRun(number, step)).catch((error: unknown) => {
        broken.abort(error);
        throw error;
      });
      if (!outcome.ok) unwanted.abort(new Error(outcome.reason));
      unwanted.signal.throwIfAborted();
    }

    try {
      const run = {
        number,
        incident,
        evidenceStore,
        note,
        signal: AbortSignal.any([signal, unwanted.signal, broken.signal]),
      };
      const outcome = await performRun(deps, run).finally(() =>
        recordQueries(incidents, incidentId, DIAGNOSER, evidenceStore),
      );
      if (outcome === "ended") return undefined;
      if (!hasFirstAnswer(before)) await note(record({ type: "notice", text: BUSY }));
      return nextTry();
    } catch (error) {
      if (unwanted.signal.aborted) return undefined;
      if (signal.aborted || failures < RETRIES) throw error;
      const reason = truncate(redact(messageOf(error)), 300);
      await incidents.decide(
        incidentId,
        DIAGNOSER,
        duringRun(number, record({ type: "diagnosis_failed", run: number, reason })),
      );
      return undefined;
    }
  };
