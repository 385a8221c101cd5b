import { checkBuiltIn } from "../../src/incident/actions/choose-remedy.ts";
import { checkPolicy, type Policy } from "../../src/incident/actions/proposal.ts";
import { propose } from "../../src/incident/actions/propose.ts";
import type { ServiceActions } from "../../src/incident/actions/service-actions.ts";
import { isOpen } from "../../src/incident/basics.ts";
import { accept, type Decider, refuse, sequence } from "../../src/incident/decision.ts";
import { backs, diagnosisToActOn, leadingHypothesis } from "../../src/incident/diagnosis/lead.ts";
import type { DiagnosisResult, NextAction } from "../../src/incident/diagnosis/result.ts";
import { isRuledOut } from "../../src/incident/diagnosis/state.ts";
import { configuredCriteria } from "../../src/incident/recovery/configured.ts";
import { AGENT_RETRIES, type Job, type JobHandler } from "../../src/incident/work.ts";
import { InputError } from "../../src/lib/errors.ts";
import { DEPLOYER, notify } from "./actor.ts";
import { type DrafterDeps, draft } from "./draft.ts";
import { runOrSuggest, type SafeDeps } from "./safe-command.ts";

export interface PlannerDeps extends DrafterDeps, SafeDeps {
  policy: Policy;
}

/** A draft takes a while, and must not land in the middle of something that a person has begun since. */
const stillWanted =
  ({ diagnosisId, hypotheses: [basis] }: DiagnosisResult): Decider =>
  ({ investigation, procedures, actions }) => {
    const stopped = actions.some(
      (action) =>
        action.diagnosisId === diagnosisId &&
        (action.status === "failed" ||
          action.status === "unknown" ||
          (action.postcondition?.status ?? "pass") !== "pass"),
    );
    if (stopped) return refuse("stopped", "an earlier action of this diagnosis went wrong.");
    if (procedures.rollback) return refuse("stopped", "a rollback is under way.");
    // A newer diagnosis that only repeats this one asks for no plan of its own.
    const lead = leadingHypothesis(investigation);
    const stands = basis && lead && backs(lead, basis) && !isRuledOut(investigation, basis);
    return stands ? accept() : refuse("superseded", "Its cause no longer leads.");
  };

/** A model's own name for a service must not get a change past that service's approvers, so a configured name wins. */
const targetAmong = (names: (string | undefined)[], serviceActions: ServiceActions): string | undefined =>
  names.find((name) => name && Object.hasOwn(serviceActions, name)) ?? names.find(Boolean);

/** Refusals that the channel need not hear of. */
const UNREMARKABLE = new Set(["pending", "superseded", "ended"]);

/** Runs the latest diagnosis's read-only commands, and turns each remedy into a proposal or says why it could not. */
export function planJob(deps: PlannerDeps): JobHandler {
  const { incidents, policy, redact } = deps;
  const { serviceActions } = deps.catalogue;

  async function proposeRemedy(
    job: Job,
    diagnosis: DiagnosisResult,
    remedy: NextAction,
    objection?: string,
  ): Promise<void> {
    const incident = await incidents.load(job.incidentId);
    const drafted = remedy.template
      ? await deps.writeProposal(remedy.template, remedy.justification, incident, job.signal)
      : await draft(deps, { incident, remedy, objection, signal: job.signal });
    const [leading] = diagnosis.hypotheses;
    const target = drafted.target ?? targetAmong([leading?.service, incident.service], serviceActions);
    const proposal = {
      ...drafted,
      target,
      criteria: drafted.criteria ?? configuredCriteria(serviceActions, target),
      diagnosisId: diagnosis.diagnosisId,
    };

    // Only triage's own choice comes with its workload.
    const isClaudes = drafted.template?.workload && !remedy.template?.workload;
    const unfit = isClaudes && drafted.template ? checkBuiltIn(drafted.template, leading) : undefined;
    const fault = unfit ?? checkPolicy(proposal, DEPLOYER, policy);
    if (fault && !objection && !remedy.template) return proposeRemedy(job, diagnosis, remedy, fault);
    if (fault) throw new InputError(fault);
    const outcome = await incidents.decide(
      incident.id,
      DEPLOYER,
      sequence(stillWanted(diagnosis), propose(proposal, redact)),
    );
    if (!outcome.ok && !UNREMARKABLE.has(outcome.code)) throw new InputError(outcome.reason);
  }

  /** Each reply starts a diagnosis, which tends to name the same remedy. */
  async function notifyOnce(incidentId: string, text: string): Promise<void> {
    const events = await incidents.events(incidentId);
    if (!events.some((event) => event.type === "notice" && event.text === redact(text))) {
      await notify(incidents, incidentId, text);
    }
  }

  return async (job) => {
    const incident = await incidents.load(job.incidentId);
    const diagnosis = incident.investigation.diagnoses.at(-1);
    if (!diagnosis || !isOpen(incident)) return;
    if (job.failures > AGENT_RETRIES) {
      return notifyOnce(incident.id, "No proposal: planning keeps failing. Sitrep's log has the error.");
    }

    const basis = diagnosisToActOn(incident.investigation) ?? diagnosis;
    for (const remedy of basis.nextActions.filter(({ requiresApproval }) => requiresApproval)) {
      await proposeRemedy(job, basis, remedy).catch((error: unknown) => {
        if (!(error instanceof InputError)) throw error;
        return notifyOnce(incident.id, `No proposal for “${remedy.action}”: ${error.message}`);
      });
    }
    for (const [index, { command, requiresApproval }] of diagnosis.nextActions.entries()) {
      if (command && !requiresApproval) await runOrSuggest(deps, job, command, `${diagnosis.diagnosisId}/${index}`);
    }
  };
}
