import { Severity } from "../basics.ts";

export const SEVERITY_SCALE = "The severities are 1 (a full outage) to 4 (minor)";

const rank = (severity: Severity): number => Severity.options.indexOf(severity);

export const isMoreSevere = (a: Severity, b: Severity): boolean => rank(a) < rank(b);

export const worstFirst = (a: { severity: Severity }, b: { severity: Severity }): number =>
  rank(a.severity) - rank(b.severity);

/** Urgent enough to call people when nobody has taken it. */
export const isUrgent = (severity: Severity): boolean => isMoreSevere(severity, "sev3");
