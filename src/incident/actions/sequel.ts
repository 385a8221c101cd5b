import { accept, type Decider, inTurn } from "../decision.ts";
import { FINISH_CLOSING } from "../work.ts";
import { FOLLOW_PLAYBOOK } from "./jobs.ts";
import { advanceRollback } from "./rollback.ts";
import { endRunIfIdle } from "./run.ts";

const wakeWaiters: Decider = ({ procedures, closeRequest }) =>
  accept([], [...(procedures.playbook ? [FOLLOW_PLAYBOOK] : []), ...(closeRequest ? [FINISH_CLOSING] : [])]);

/** Follows every step that can end an action, so that whatever waited for it goes on. */
export const sequel: Decider = inTurn(advanceRollback, endRunIfIdle, wakeWaiters);
