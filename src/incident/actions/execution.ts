import { accept, type Decider, inTurn, record, refuse } from "../decision.ts";
import { shiftTo } from "../lifecycle/transition.ts";
import { watchRecovery } from "../recovery/decide.ts";
import { FINISH_CLOSING } from "../work.ts";
import { type CommandResult, succeeded } from "./events.ts";
import { type Action, findAction, runningAction } from "./state.ts";

/** Rule 3: the command may start only once this is stored, and only one worker can store it. */
export const begin =
  (actionId: string): Decider =>
  (incident, occasion) => {
    const action = findAction(incident.actions, actionId);
    if (action?.status !== "approved") return refuse("not_approved", `Action ${actionId} is not waiting to run.`);
    if (runningAction(incident.actions)) return refuse("busy", "Another action is running.");
    if (incident.closeRequest) return refuse("closing", "The incident is being closed.");
    const { command, inverse } = action;
    return inTurn(record({ type: "action_started", actionId, command, inverse }), shiftTo("remediating"))(
      incident,
      occasion,
    );
  };

const resumeClosing: Decider = ({ closeRequest }) => accept([], closeRequest ? [FINISH_CLOSING] : []);

export const finish = ({ id, criteria }: Action, result: CommandResult): Decider =>
  inTurn(
    record({ type: "action_finished", actionId: id, result }),
    succeeded(result) ? watchRecovery(criteria) : shiftTo("investigating", `action ${id} failed`),
    resumeClosing,
  );

/** For an action found running by a worker that did not start it. */
export const giveUpOn =
  (actionId: string): Decider =>
  (incident, occasion) =>
    findAction(incident.actions, actionId)?.status === "running"
      ? inTurn(
          record({ type: "action_outcome_unknown", actionId }),
          shiftTo("investigating"),
          resumeClosing,
        )(incident, occasion)
      : accept();
