// What Sitrep owes an incident as time passes.
import { isInFlight } from "../actions/state.ts";
import { after, isOpen, MINUTE, type Severity } from "../basics.ts";
import { accept, type Decider } from "../decision.ts";
import type { FactOf } from "../events.ts";
import type { Incident } from "../state.ts";
import { isUrgent } from "./severity.ts";

export interface Timetable {
  escalateAfterMinutes: number;
  /** Whom to call at each step, by Slack id. */
  escalationSteps(service: string | undefined): readonly (readonly string[])[];
  updateEveryMinutes: Partial<Record<Severity, number>>;
  archiveAfterHours: number | null;
}

export interface Duty {
  at: Date;
  fact: FactOf<"escalated" | "update_due" | "channel_archived">;
}

const latest = (...times: (Date | string | undefined)[]): Date =>
  new Date(Math.max(...times.map((time) => new Date(time ?? 0).getTime())));

function escalation(incident: Incident, timetable: Timetable): Duty | undefined {
  const { severity, service, invited = [], escalation: last } = incident;
  if (!isUrgent(severity)) return undefined;
  // Calling anyone else would tell them of a private incident.
  const steps = incident.private ? [invited] : timetable.escalationSteps(service);
  const taken = last?.step ?? 0;
  const people = steps[taken]?.map((id) => ({ id }));
  if (!people?.length) return undefined;
  const since = latest(incident.openedAt, incident.reopenedAt, incident.becameUrgentAt, last?.at);
  const at = after(since, timetable.escalateAfterMinutes * MINUTE);
  return { at, fact: { type: "escalated", step: taken + 1, people } };
}

function reminder(incident: Incident, timetable: Timetable): Duty | undefined {
  const { lead, severity, openedAt, reopenedAt, lastUpdate, remindedAt } = incident;
  const minutes = timetable.updateEveryMinutes[severity];
  if (!lead || !minutes) return undefined;
  const at = after(latest(openedAt, reopenedAt, lastUpdate?.at, remindedAt), minutes * MINUTE);
  return { at, fact: { type: "update_due", lead } };
}

function archiving(incident: Incident, { archiveAfterHours }: Timetable, now: Date): Duty | undefined {
  const since = incident.status === "aborted" ? incident.endedAt : incident.postmortemAt;
  if (!since || archiveAfterHours === null || incident.archived || !incident.channel) return undefined;
  // An undo or a follow-up may still need its buttons.
  const notBefore = incident.actions.some(isInFlight) ? after(now, 10 * MINUTE) : undefined;
  return { at: latest(after(since, archiveAfterHours * 60 * MINUTE), notBefore), fact: { type: "channel_archived" } };
}

export function nextDuty(incident: Incident, timetable: Timetable, now: Date): Duty | undefined {
  if (!isOpen(incident)) return archiving(incident, timetable, now);
  const duty = incident.lead ? reminder(incident, timetable) : escalation(incident, timetable);
  return duty && { ...duty, at: latest(duty.at, incident.snoozedUntil) };
}

export const nudgeIfDue =
  (timetable: Timetable): Decider =>
  (incident, { now }) => {
    const duty = nextDuty(incident, timetable, now);
    return accept(duty && duty.at <= now && isOpen(incident) ? [duty.fact] : []);
  };
