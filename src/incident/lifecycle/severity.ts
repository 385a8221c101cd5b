import { isOpen, Severity } from "../basics.ts";
import { accept, type Decider, refuse } from "../decision.ts";
import { ended } from "./decide.ts";

export const isMoreSevere = (a: Severity, b: Severity): boolean =>
  Severity.options.indexOf(a) < Severity.options.indexOf(b);

export const setSeverity =
  (to: Severity, reason?: string): Decider =>
  (incident) => {
    if (!isOpen(incident)) return ended(incident);
    if (incident.severity === to) return refuse("unchanged", `This incident is already ${to}.`);
    return accept([{ type: "severity_changed", from: incident.severity, to, reason }]);
  };
