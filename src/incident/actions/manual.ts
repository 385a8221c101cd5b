// What people do by hand, beside approving.
import { isOpen } from "../basics.ts";
import { accept, type Decider, refuse } from "../decision.ts";
import { ended } from "../lifecycle/decide.ts";
import { RUN_SAFE, WATCH } from "./jobs.ts";

export const recordManualChange =
  (description: string): Decider =>
  (incident) => {
    if (!description.trim()) return refuse("empty", "Say what you changed: `/incident did <text>`.");
    return isOpen(incident) ? accept([{ type: "manual_change_recorded", description }], [WATCH]) : ended(incident);
  };

export const requestSafeCommand =
  (command: string): Decider =>
  ({ version }) =>
    accept([{ type: "safe_command_requested", command }], [{ ...RUN_SAFE, ref: String(version + 1) }]);
