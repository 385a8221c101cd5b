import { z } from "zod";
import { OVERRIDE_FORM, overrideForm } from "../../../blocks/closing.ts";
import { CLOSE } from "../../../blocks/recovery.ts";
import { offerUndo } from "../../incident/actions/rollback.ts";
import type { Catalogue } from "../../incident/actions/template.ts";
import { isOpen, type Person } from "../../incident/basics.ts";
import { inTurn } from "../../incident/decision.ts";
import { InputError } from "../../incident/errors.ts";
import { close } from "../../incident/lifecycle/decide.ts";
import { moveTo } from "../../incident/lifecycle/transition.ts";
import type { Outcome } from "../../incident/ports.ts";
import { describeGoal, type FixedCriteria } from "../../incident/recovery/criteria.ts";
import { frozenCriteria, knownCriteria } from "../../incident/recovery/decide.ts";
import type { Incident } from "../../incident/state.ts";
import type { Incidents } from "../../store/incidents.ts";
import type { IsApprover } from "../approvers.ts";
import { type Answer, answerFor, type Controls, defineForm, incidentHere, type Request } from "../controls.ts";
import { unwrap } from "../typed-text.ts";

export interface ClosingParts {
  incidents: Incidents;
  isApprover: IsApprover;
  catalogue: Catalogue;
  /** Whether the metric's present value misses the criteria. */
  isFailing(criteria: FixedCriteria): Promise<boolean>;
}

function closingAnswer(outcome: Outcome): Answer {
  if (!outcome.ok) return outcome.reason;
  const waiting = outcome.incident.closeRequest;
  if (!waiting) return "Resolved. The postmortem is on its way.";
  return waiting.overrideReason
    ? "A command is still running. The incident will close when it ends."
    : "Checking the metric once more, then closing.";
}

function whatIsMissing({ status, recovery }: Incident): string {
  if (status !== "monitoring" || !recovery) return "/incident verify checks it.";
  const { check, criteria } = recovery;
  return check ? `Cannot verify: ${check.reason}.` : `It must first stay ${describeGoal(criteria)}.`;
}

export function closingControls({ incidents, isApprover, catalogue, isFailing }: ClosingParts): Controls {
  /** Says whether they are an approver. The log knows only finished verdicts, so for others the metric is read now. */
  async function standingToSkipProof(incident: Incident, user: Person): Promise<boolean> {
    if (await isApprover(user.id, incident.service)) return true;
    const criteria = frozenCriteria(incident) ?? knownCriteria(incident, catalogue);
    if (isOpen(incident) && criteria && (await isFailing(criteria))) {
      throw new InputError("The metric is still failing, so only an approver can end this incident.");
    }
    return false;
  }

  async function override(incident: Incident, user: Person, overrideReason: string): Promise<Answer> {
    const byApprover = await standingToSkipProof(incident, user);
    return closingAnswer(await incidents.decide(incident.id, user, close({ overrideReason, byApprover })));
  }

  async function closeOnProof(incident: Incident, request: Request): Promise<Answer> {
    const outcome = await incidents.decide(incident.id, request.user, close({ byApprover: false }));
    if (outcome.ok || outcome.code !== "unproven") return closingAnswer(outcome);
    const objection = `${outcome.reason} ${whatIsMissing(incident)}`;
    return request
      .openForm(overrideForm(objection), incident.id)
      .catch(() => `${objection} To close anyway: \`/incident close --override <reason>\`.`);
  }

  return {
    subcommands: [
      {
        name: "close",
        usage: "close [--override <reason>]",
        purpose: "Resolve the incident and post the postmortem",
        async run(text, request) {
          const flag = /^--override(?:[\s=]+(.*))?$/s.exec(text);
          if (text && !flag) return "Use `/incident close`, or `/incident close --override <reason>`.";
          const incident = await incidentHere(incidents, request);
          return flag ? override(incident, request.user, unwrap(flag[1] ?? "")) : closeOnProof(incident, request);
        },
      },
      {
        name: "abort",
        usage: "abort <reason>",
        purpose: "End a false alarm",
        async run(text, request) {
          const incident = await incidentHere(incidents, request);
          const byApprover = await standingToSkipProof(incident, request.user);
          const abort = inTurn(moveTo({ to: "aborted", reason: unwrap(text), byApprover }), offerUndo);
          const outcome = await incidents.decide(incident.id, request.user, abort);
          const offered = outcome.ok && outcome.incident.procedures.rollback;
          return answerFor(
            outcome,
            offered ? "Aborted. Sitrep's changes stay in effect unless their undo is approved." : "Aborted.",
          );
        },
      },
    ],
    buttons: { [CLOSE]: async (click) => closeOnProof(await incidents.load(click.incidentId), click) },
    forms: {
      [OVERRIDE_FORM]: defineForm({
        values: z.object({ reason: z.string("Give a reason.").trim().min(1, "Give a reason.") }),
        submit: async ({ reason }, { subject, user }) => override(await incidents.load(subject), user, reason),
      }),
    },
  };
}
