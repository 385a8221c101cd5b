import { accept, type Decider, inTurn } from "../decision.ts";
import { FINISH_CLOSING } from "../work.ts";
import { FOLLOW_PLAYBOOK } from "./jobs.ts";
import { advanceRollback } from "./rollback.ts";
import { endRunIfIdle } from "./run.ts";
import { isInFlight } from "./state.ts";

const wakeWaiters: Decider = ({ procedures, closeRequest, actions }) => {
  const reverting = actions.some((action) => action.approvedWithId && isInFlight(action));
  return accept(
    [],
    [...(procedures.playbook ? [FOLLOW_PLAYBOOK] : []), ...(closeRequest && !reverting ? [FINISH_CLOSING] : [])],
  );
};

/** Follows every step that can end an action, so that whatever waited for it goes on. */
export const sequel: Decider = inTurn(advanceRollback, endRunIfIdle, wakeWaiters);
