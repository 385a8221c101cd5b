import { z } from "zod";
import { APPROVE, REJECT, RUN_FORM, runForm } from "../../../blocks/actions.ts";
import type { Team } from "../../../blocks/post.ts";
import { approve, propose, reject } from "../../incident/actions/approval.ts";
import { findAction } from "../../incident/actions/state.ts";
import type { Redact } from "../../incident/ports.ts";
import type { Incidents } from "../../store/incidents.ts";
import {
  type Answer,
  answerFor,
  type Click,
  type Controls,
  defineForm,
  incidentHere,
  type Request,
} from "../controls.ts";
import { unwrap } from "../typed-text.ts";

const required = z.string("This is required.").trim().min(1, "This is required.");
const Typed = z.object({ command: required, undo: required, reason: z.string().optional() });

export function actionControls(incidents: Incidents, team: Team, redact: Redact): Controls {
  async function proposeTyped(typed: z.infer<typeof Typed>, asker: Omit<Request, "openForm">): Promise<Answer> {
    const { id, service } = await incidentHere(incidents, asker);
    const proposal = {
      description: `A command from ${asker.user.name}`,
      reasoning: typed.reason ?? "",
      target: service,
      command: typed.command,
      inverse: { description: "Run this command", command: typed.undo },
    };
    const outcome = await incidents.decide(id, asker.user, propose(proposal, redact));
    return answerFor(outcome, "Proposed. It runs once an approver approves it.");
  }

  const deciding =
    (verdict: typeof approve, done: string) =>
    async ({ incidentId, ref, user }: Click): Promise<Answer> => {
      const target = findAction((await incidents.load(incidentId)).actions, ref)?.target;
      return answerFor(await incidents.decide(incidentId, user, verdict(ref, team.approversFor(target))), done);
    };

  return {
    subcommands: [
      {
        name: "run",
        usage: "run <command> --undo <command>",
        purpose: "Propose a command, which waits for approval",
        async run(text, request) {
          if (!text) return request.openForm(runForm());
          const [command, undo, ...more] = text.split(/(?:^|\s)--undo(?:[\s=]|$)/).map(unwrap);
          if (more.length > 0) return "That has more than one `--undo`. Plain `/incident run` opens a form.";
          if (!command || !undo) return "Every change needs a way back: `/incident run <command> --undo <command>`.";
          return proposeTyped({ command, undo }, request);
        },
      },
    ],
    buttons: {
      [APPROVE]: deciding(approve, "Approved. The card will show what happens."),
      [REJECT]: deciding(reject, "Rejected. Nothing was run."),
    },
    forms: { [RUN_FORM]: defineForm({ values: Typed, submit: proposeTyped }) },
  };
}
