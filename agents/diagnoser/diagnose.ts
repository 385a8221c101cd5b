import { readFile } from "node:fs/promises";
import { z } from "zod";
import type { Actor } from "../../src/incident/basics.ts";
import { endDiagnosis, startDiagnosis } from "../../src/incident/diagnosis/decide.ts";
import { Findings } from "../../src/incident/diagnosis/findings.ts";
import { enforceEvidence } from "../../src/incident/diagnosis/rules.ts";
import type { Artifacts, IncidentLog, Instrument, Model, Redact, Telemetry } from "../../src/incident/ports.ts";
import type { JobHandler } from "../../src/incident/work.ts";
import { briefing, timelineText } from "../shared/briefing.ts";
import { openNotebook } from "../shared/notebook.ts";

const DIAGNOSER: Actor = { kind: "diagnoser" };
const NO_MODEL = "no ANTHROPIC_API_KEY is set. The timeline, approvals and the postmortem work without one.";

export interface DiagnoserParts {
  incidents: IncidentLog;
  artifacts: Artifacts;
  telemetry: Telemetry;
  model: Model | undefined;
  redact: Redact;
}

const timeline = (incidents: IncidentLog, incidentId: string): Instrument => ({
  name: "read_timeline",
  description: "The incident's timeline, newest last.",
  input: z.object({}),
  signal: "record",
  provider: "sitrep",
  read: async () => ({ query: "timeline", output: timelineText((await incidents.events(incidentId)).slice(-200)) }),
});

export const diagnoseJob =
  ({ incidents, artifacts, telemetry, model, redact }: DiagnoserParts): JobHandler =>
  async ({ incidentId, signal }) => {
    const started = await incidents.decide(incidentId, DIAGNOSER, startDiagnosis);
    if (!started.ok) return;
    const run = started.incident.investigation.runs;
    const notebook = openNotebook(artifacts, redact, incidentId, `d${run}`);

    const outcome = await model?.perform({
      prompt: await readFile(new URL("./prompt.md", import.meta.url), "utf8"),
      brief: briefing(started.incident, { metricProviders: [...telemetry.metrics.keys()] }),
      tools: [timeline(incidents, incidentId), ...telemetry.instruments].map(notebook.tool),
      submit: { name: "submit_diagnosis", description: "Ends the investigation with its findings.", input: Findings },
      signal,
    });
    if (!outcome?.ok) {
      const reason = outcome?.reason ?? NO_MODEL;
      await incidents.decide(incidentId, DIAGNOSER, endDiagnosis({ type: "diagnosis_failed", run, reason }));
      return;
    }

    const timestamp = new Date().toISOString();
    const diagnosis = {
      diagnosisId: `diagnosis-${incidentId}-${timestamp}`,
      incidentId,
      timestamp,
      ...enforceEvidence(outcome.result, notebook.results),
    };
    await incidents.decide(incidentId, DIAGNOSER, endDiagnosis({ type: "diagnosis_completed", run, diagnosis }));
  };
