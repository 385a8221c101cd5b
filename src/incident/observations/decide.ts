import { after } from "../basics.ts";
import { accept, type Decider, refuse } from "../decision.ts";
import { DIAGNOSE } from "../work.ts";
import type { Remark } from "./events.ts";

/** While the cause is open, remarks made within `batchSeconds` of each other start one diagnosis between them. */
export const observe =
  (remark: Remark, batchSeconds: number): Decider =>
  ({ observations, status }, { now }) => {
    if (remark.messageTs && observations.some(({ messageTs }) => messageTs === remark.messageTs)) {
      return refuse("duplicate", "That message is already on the timeline.");
    }
    return accept(
      [{ type: "observation_recorded", observationId: `o${observations.length + 1}`, ...remark }],
      status === "investigating" ? [{ ...DIAGNOSE, at: after(now, batchSeconds * 1000) }] : [],
    );
  };
