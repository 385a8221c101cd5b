import { z } from "zod";
import { OVERRIDE_FORM, overrideForm } from "../../../blocks/closing.ts";
import type { Team } from "../../../blocks/post.ts";
import { close } from "../../incident/lifecycle/decide.ts";
import { moveTo } from "../../incident/lifecycle/transition.ts";
import type { Outcome } from "../../incident/ports.ts";
import type { Incidents } from "../../store/incidents.ts";
import { type Answer, answerFor, type Controls, defineForm, incidentHere, type Request } from "../controls.ts";
import { unwrap } from "../typed-text.ts";

type Asker = Pick<Request, "user" | "channelId">;

function closingAnswer(outcome: Outcome): Answer {
  if (!outcome.ok) return outcome.reason;
  const waiting = outcome.incident.closeRequest;
  if (!waiting) return "Resolved. The postmortem is on its way.";
  return waiting.overrideReason
    ? "A command is still running. The incident will close when it ends."
    : "Checking the metric once more, then closing.";
}

export function closingControls(incidents: Incidents, team: Team): Controls {
  async function standing(asker: Asker): Promise<{ id: string; byApprover: boolean }> {
    const { id, service } = await incidentHere(incidents, asker);
    return { id, byApprover: team.approversFor(service).includes(asker.user.id) };
  }

  async function closeHere(asker: Asker, overrideReason?: string): Promise<Outcome> {
    const { id, byApprover } = await standing(asker);
    return incidents.decide(id, asker.user, close({ overrideReason, byApprover }));
  }

  return {
    subcommands: [
      {
        name: "close",
        usage: "close [--override <reason>]",
        purpose: "Resolve the incident and post the postmortem",
        async run(text, request) {
          const override = /^--override(?:[\s=]+(.*))?$/s.exec(text);
          if (text && !override) return "Use `/incident close`, or `/incident close --override <reason>`.";
          const outcome = await closeHere(request, override ? unwrap(override[1] ?? "") : undefined);
          if (outcome.ok || outcome.code !== "unproven") return closingAnswer(outcome);
          return request
            .openForm(overrideForm(outcome.reason))
            .catch(() => `${outcome.reason} To close anyway: \`/incident close --override <reason>\`.`);
        },
      },
      {
        name: "abort",
        usage: "abort <reason>",
        purpose: "End a false alarm",
        async run(text, request) {
          const { id, byApprover } = await standing(request);
          const abort = moveTo({ to: "aborted", reason: unwrap(text), byApprover });
          return answerFor(await incidents.decide(id, request.user, abort), "Aborted.");
        },
      },
    ],
    forms: {
      [OVERRIDE_FORM]: defineForm({
        values: z.object({ reason: z.string("Give a reason.").trim().min(1, "Give a reason.") }),
        submit: async ({ reason }, submission) => closingAnswer(await closeHere(submission, reason)),
      }),
    },
  };
}
