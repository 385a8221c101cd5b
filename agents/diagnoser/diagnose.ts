import { type Actor, after, isOpen } from "../../src/incident/basics.ts";
import { type Decider, inTurn, record } from "../../src/incident/decision.ts";
import { duringRun, startDiagnosis } from "../../src/incident/diagnosis/decide.ts";
import type { Incident } from "../../src/incident/state.ts";
import { cut, messageOf } from "../../src/incident/text.ts";
import type { JobHandler } from "../../src/incident/work.ts";
import { openNotebook } from "../shared/notebook.ts";
import { searchPlaybooks } from "./leads.ts";
import { type DiagnoserParts, performRun } from "./run.ts";

export const DIAGNOSER: Actor = { kind: "diagnoser" };

const SEAT_POLL_MS = 5000;
/** Each retry announces itself and may spend tokens, so they are few. */
const RETRIES = 2;
const BUSY = "Claude is busy with other incidents, and will look at this one when it is free.";

const hasFirstAnswer = ({ investigation: { running, runs, answers } }: Incident): boolean =>
  running && answers.at(-1)?.run === runs;

export const diagnoseJob =
  (parts: DiagnoserParts): JobHandler =>
  async ({ incidentId, failures, signal }) => {
    const { incidents, artifacts, redact, seats } = parts;
    const later = (): Date => after(new Date(), SEAT_POLL_MS);
    const before = await incidents.load(incidentId);
    if (seats.full() && isOpen(before) && hasFirstAnswer(before)) return later();

    const started = await incidents.decide(incidentId, DIAGNOSER, inTurn(startDiagnosis, searchPlaybooks(parts)));
    if (!started.ok) return undefined;
    const { incident } = started;
    const number = incident.investigation.runs;
    const notebook = openNotebook(artifacts, redact, incidentId, `d${number}`);
    const unwanted = new AbortController();

    async function note(step: Decider): Promise<void> {
      const outcome = await incidents.decide(incidentId, DIAGNOSER, duringRun(number, step));
      if (!outcome.ok) unwanted.abort(new Error(outcome.reason));
      unwanted.signal.throwIfAborted();
    }

    try {
      const run = { number, incident, notebook, note, signal: AbortSignal.any([signal, unwanted.signal]) };
      if ((await performRun(parts, run)) === "ended") return undefined;
      if (!hasFirstAnswer(before)) await note(record({ type: "notice", text: BUSY }));
      return later();
    } catch (error) {
      if (unwanted.signal.aborted) return undefined;
      if (signal.aborted || failures < RETRIES) throw error;
      const reason = cut(redact(messageOf(error)), 300);
      await incidents.decide(
        incidentId,
        DIAGNOSER,
        duringRun(number, record({ type: "diagnosis_failed", run: number, reason })),
      );
      return undefined;
    }
  };
