// What the people who run an incident do to it.

import { after, MINUTE } from "../../lib/time.ts";
import { isOpen, type Person, type Severity } from "../basics.ts";
import { accept, type Decider, record, refuse, sequence } from "../decision.ts";
import { requestPostmortem } from "../postmortem/decide.ts";
import { takeLeadIfVacant } from "./decide.ts";
import { ended } from "./transition.ts";

const LONGEST_SNOOZE_MINUTES = 24 * 60;

export const assignLead =
  (lead: Person): Decider =>
  (incident) => {
    if (!isOpen(incident)) return ended(incident);
    if (incident.lead?.id === lead.id) return refuse("unchanged", `${lead.name} is already the lead.`);
    return accept([{ type: "lead_assigned", lead }]);
  };

/** Allowed once resolved, to put the postmortem right. */
export const setSeverity =
  (to: Severity, reason?: string): Decider =>
  (incident, context) => {
    if (incident.status === "aborted") return ended(incident);
    if (incident.severity === to) return refuse("unchanged", `This incident is already ${to}.`);
    const change = record({ type: "severity_changed", from: incident.severity, to, reason });
    return (isOpen(incident) ? change : sequence(change, requestPostmortem))(incident, context);
  };

/** Allowed after the end too, since "it is over" is an update. */
export const postUpdate =
  (text: string): Decider =>
  (incident, context) => {
    const update = record({ type: "update_posted", text });
    return (isOpen(incident) ? sequence(takeLeadIfVacant, update) : update)(incident, context);
  };

export const snooze =
  (minutes: number): Decider =>
  (incident, { now }) => {
    if (!isOpen(incident)) return ended(incident);
    if (minutes > LONGEST_SNOOZE_MINUTES) return refuse("too_long", "A snooze lasts 24 hours at most.");
    return accept([{ type: "snoozed", endsAt: minutes > 0 ? after(now, minutes * MINUTE).toISOString() : undefined }]);
  };
