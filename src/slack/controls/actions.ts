import { z } from "zod";
import { APPROVE, CALL_OFF, REJECT } from "../../../blocks/action-card.ts";
import { REJECTION_FORM, rejectionForm } from "../../../blocks/action-forms.ts";
import {
  KEEP,
  NO_EFFECT,
  STEP_DONE,
  STEP_STOP,
  TOOK_EFFECT,
  UNDO,
  UNDO_DONE,
  UNDO_STOP,
} from "../../../blocks/actions.ts";
import { afterActionEnded } from "../../incident/actions/after-action.ts";
import { approve, cancelApproved, explainRejection, NOT_APPROVER, reject } from "../../incident/actions/approval.ts";
import { acceptChange, settleOutcome } from "../../incident/actions/execution.ts";
import { answerStep } from "../../incident/actions/playbook-run.ts";
import { answerUndoTask, startRollback } from "../../incident/actions/rollback.ts";
import { decidingServices, findAction } from "../../incident/actions/state.ts";
import { type Decider, sequence } from "../../incident/decision.ts";
import type { Outcome } from "../../incident/ports.ts";
import { ignoreTimeout, withDeadline } from "../../lib/deadline.ts";
import type { Incidents } from "../../store/incidents.ts";
import type { IsApprover } from "../channel/approvers.ts";
import { type Answer, answerFor, type Click, type Controls, defineForm } from "./define.ts";

/** A form can be opened only in the three seconds after a click. */
const FORM_TIMEOUT_MS = 1000;

type Rule = (ref: string, byApprover: boolean, approverOf: string[]) => Decider;

const forApprovers =
  (rule: (ref: string) => Decider): Rule =>
  (ref, byApprover) =>
    byApprover ? sequence(rule(ref), afterActionEnded) : () => NOT_APPROVER;

/** The buttons on the gate's cards. Who may press one depends on the service that the action changes. */
export function actionControls(incidents: Incidents, isApprover: IsApprover): Controls {
  async function decide(
    { incidentId, ref, user }: Pick<Click, "incidentId" | "ref" | "user">,
    rule: Rule,
  ): Promise<Outcome> {
    const { actions, service } = await incidents.load(incidentId);
    const action = findAction(actions, ref);
    const approverOf: string[] = [];
    for (const one of action ? decidingServices(action) : [service ?? ""]) {
      if (await isApprover(user.id, one)) approverOf.push(one);
    }
    return incidents.decide(incidentId, user, rule(ref, approverOf.length > 0, approverOf));
  }

  const button =
    (rule: Rule, done: string) =>
    async (click: Click): Promise<Answer> =>
      answerFor(await decide(click, rule), done);

  async function onApprove(click: Click): Promise<Answer> {
    const [ref = "", checksum] = click.ref.split(":");
    const outcome = await decide({ ...click, ref }, (id, _byApprover, approverOf) =>
      approve(id, Number(checksum), approverOf),
    );
    const action = outcome.ok ? findAction(outcome.incident.actions, ref) : undefined;
    if (action?.status !== "proposed") return answerFor(outcome, "Approved. The card will show what happens.");
    return `Approved. It needs ${action.approvals.length === 1 ? "a second" : "another"} approver too.`;
  }

  async function onReject(click: Click): Promise<Answer> {
    const deciding = decide(click, reject);
    const early = await withDeadline(FORM_TIMEOUT_MS, () => deciding).catch(ignoreTimeout);
    if (early?.ok !== false) {
      // The reason is optional, so a form that fails to open costs nothing.
      await click.openForm(rejectionForm(click.ref), `${click.incidentId} ${click.ref}`).catch(() => undefined);
    }
    return answerFor(await deciding, "Rejected. Nothing was run.");
  }

  return {
    buttons: {
      [APPROVE]: onApprove,
      [REJECT]: onReject,
      [CALL_OFF]: button(forApprovers(cancelApproved), "Called off. Nothing was run."),
      [TOOK_EFFECT]: button(
        (id, byApprover) => settleOutcome(id, true, byApprover),
        "Recorded as executed. The lock is released.",
      ),
      [NO_EFFECT]: button(
        (id, byApprover) => settleOutcome(id, false, byApprover),
        "Recorded as failed. The lock is released.",
      ),
      [UNDO]: button(forApprovers(startRollback), "The undo is on its way to the channel."),
      [KEEP]: button(forApprovers(acceptChange), "Kept. Sitrep is watching for recovery."),
      [UNDO_DONE]: button(
        forApprovers((id) => answerUndoTask(id, true)),
        "Recorded as undone by you.",
      ),
      [UNDO_STOP]: button(
        forApprovers((id) => answerUndoTask(id, false)),
        "The rollback has stopped.",
      ),
      [STEP_DONE]: button((seq, byApprover) => answerStep(Number(seq), true, byApprover), "Recorded as done by you."),
      [STEP_STOP]: button((seq, byApprover) => answerStep(Number(seq), false, byApprover), "The playbook has stopped."),
    },
    forms: {
      [REJECTION_FORM]: defineForm({
        values: z.object({ reason: z.string().trim().optional() }),
        async submit({ reason }, { user, subject }) {
          if (!reason) return "No reason was recorded.";
          const [incidentId = "", ref = ""] = subject.split(" ");
          const outcome = await decide({ incidentId, ref, user }, (id, byApprover) =>
            explainRejection(id, reason, byApprover),
          );
          return answerFor(outcome, "Recorded. The next diagnosis will see it.");
        },
      }),
    },
  };
}
