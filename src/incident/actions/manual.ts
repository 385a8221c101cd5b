// What people do by hand, beside approving.
import { isOpen } from "../basics.ts";
import { accept, type Decider, inTurn, record, refuse, schedule } from "../decision.ts";
import { ended } from "../lifecycle/decide.ts";
import { isBlank } from "../text.ts";
import { callOff } from "./approval.ts";
import { RUN_SAFE, WATCH } from "./jobs.ts";
import { waitingReverts } from "./state.ts";

/** A revert that has not started was approved for a system that is now different. */
const callOffReverts: Decider = (incident, occasion) => {
  const waiting = waitingReverts(incident.actions);
  return inTurn(...waiting.map((revert) => callOff(revert, "stopped", "a change was made by hand")))(
    incident,
    occasion,
  );
};

export const recordManualChange =
  (description: string): Decider =>
  (incident, occasion) => {
    if (isBlank(description)) return refuse("empty", "Say what you changed: `/incident did <text>`.");
    if (!isOpen(incident)) return ended(incident);
    const noted = record({ type: "manual_change_recorded", description });
    return inTurn(noted, callOffReverts, schedule(WATCH))(incident, occasion);
  };

export const requestSafeCommand =
  (command: string): Decider =>
  ({ version }) =>
    accept([{ type: "safe_command_requested", command }], [{ ...RUN_SAFE, ref: String(version + 1) }]);
