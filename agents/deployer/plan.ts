import { readFile } from "node:fs/promises";
import { z } from "zod";
import { propose } from "../../src/incident/actions/approval.ts";
import { Proposal } from "../../src/incident/actions/proposal.ts";
import { type Actor, isOpen } from "../../src/incident/basics.ts";
import { record } from "../../src/incident/decision.ts";
import type { DiagnosisResult, NextAction } from "../../src/incident/diagnosis/result.ts";
import type { Artifacts, IncidentLog, Model, Redact, Telemetry } from "../../src/incident/ports.ts";
import type { Incident } from "../../src/incident/state.ts";
import type { JobHandler } from "../../src/incident/work.ts";
import { briefing } from "../shared/briefing.ts";
import { openNotebook } from "../shared/notebook.ts";

export const DEPLOYER: Actor = { kind: "deployer" };

const Draft = z.object({
  proposal: Proposal.pick({ description: true, reasoning: true, command: true, inverse: true }).optional(),
  whyNot: z.string().optional(),
});

export interface PlannerParts {
  incidents: IncidentLog;
  artifacts: Artifacts;
  telemetry: Telemetry;
  model: Model | undefined;
  redact: Redact;
}

/** Turns each remedy of the latest diagnosis into a proposal, or says why it could not. */
export function planJob({ incidents, artifacts, telemetry, model, redact }: PlannerParts): JobHandler {
  /** Returns what stood in the way, if anything did. */
  async function tryToPropose(
    incident: Incident,
    diagnosis: DiagnosisResult,
    remedy: NextAction,
    signal: AbortSignal,
  ): Promise<string | undefined> {
    const notebook = openNotebook(artifacts, redact, incident.id, `p${Date.now().toString(36)}`);
    const outcome = await model?.perform({
      prompt: await readFile(new URL("./prompt.md", import.meta.url), "utf8"),
      brief: briefing(incident, { remedy }),
      tools: telemetry.instruments.map(notebook.tool),
      submit: { name: "submit_proposal", description: "Puts the command before an approver.", input: Draft },
      signal,
    });
    if (!outcome?.ok) return outcome?.reason ?? "there is no model to draft it";
    if (!outcome.result.proposal) return outcome.result.whyNot ?? "the model gave no reason";

    const proposal = {
      ...outcome.result.proposal,
      target: diagnosis.hypotheses[0]?.service ?? incident.service,
      criteria: diagnosis.resolutionCriteria,
      diagnosisId: diagnosis.diagnosisId,
    };
    const proposed = await incidents.decide(incident.id, DEPLOYER, propose(proposal, redact));
    return proposed.ok ? undefined : proposed.reason;
  }

  return async ({ incidentId, signal }) => {
    const incident = await incidents.load(incidentId);
    const diagnosis = incident.investigation.diagnoses.at(-1);
    if (!diagnosis || !isOpen(incident)) return;
    for (const remedy of diagnosis.nextActions.filter(({ requiresApproval }) => requiresApproval)) {
      const obstacle = await tryToPropose(incident, diagnosis, remedy, signal);
      if (!obstacle) continue;
      const text = `No proposal for “${remedy.action}”: ${obstacle}`;
      await incidents.decide(incidentId, DEPLOYER, record({ type: "notice", text }));
    }
  };
}
