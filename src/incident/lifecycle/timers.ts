// What Sitrep owes an incident as time passes.

import { after, MINUTE } from "../../lib/time.ts";
import { isInFlight } from "../actions/state.ts";
import { isOpen, type Severity } from "../basics.ts";
import { accept, type Decider } from "../decision.ts";
import type { NewEventOf } from "../events.ts";
import type { Incident } from "../state.ts";
import { isUrgent } from "./severity.ts";

export interface TimerSettings {
  escalateAfterMinutes: number;
  /** Whom to call at each step, by Slack id. */
  escalationSteps(service: string | undefined): readonly (readonly string[])[];
  updateEveryMinutes: Partial<Record<Severity, number>>;
  archiveAfterHours: number | null;
}

export interface Timer {
  at: Date;
  fact: NewEventOf<"escalated" | "update_due" | "channel_archived">;
}

const latest = (...times: (Date | string | undefined)[]): Date =>
  new Date(Math.max(...times.map((time) => new Date(time ?? 0).getTime())));

function escalation(incident: Incident, timerSettings: TimerSettings): Timer | undefined {
  const { severity, service, invited = [], escalation: last } = incident;
  if (!isUrgent(severity)) return undefined;
  // Calling anyone else would tell them of a private incident.
  const steps = incident.private ? [invited] : timerSettings.escalationSteps(service);
  const taken = last?.step ?? 0;
  const people = steps[taken]?.map((id) => ({ id }));
  if (!people?.length) return undefined;
  const since = latest(incident.openedAt, incident.reopenedAt, incident.becameUrgentAt, last?.at);
  const at = after(since, timerSettings.escalateAfterMinutes * MINUTE);
  return { at, fact: { type: "escalated", step: taken + 1, people } };
}

function reminder(incident: Incident, timerSettings: TimerSettings): Timer | undefined {
  const { lead, severity, openedAt, reopenedAt, lastUpdate, remindedAt } = incident;
  const minutes = timerSettings.updateEveryMinutes[severity];
  if (!lead || !minutes) return undefined;
  const at = after(latest(openedAt, reopenedAt, lastUpdate?.at, remindedAt), minutes * MINUTE);
  return { at, fact: { type: "update_due", lead } };
}

function archiving(incident: Incident, { archiveAfterHours }: TimerSettings, now: Date): Timer | undefined {
  const since = incident.status === "aborted" ? incident.endedAt : incident.postmortemAt;
  if (!since || archiveAfterHours === null || incident.archived || !incident.channel) return undefined;
  // An undo or a follow-up may still need its buttons.
  const notBefore = incident.actions.some(isInFlight) ? after(now, 10 * MINUTE) : undefined;
  return { at: latest(after(since, archiveAfterHours * 60 * MINUTE), notBefore), fact: { type: "channel_archived" } };
}

export function nextTimer(incident: Incident, timerSettings: TimerSettings, now: Date): Timer | undefined {
  if (!isOpen(incident)) return archiving(incident, timerSettings, now);
  const timer = incident.lead ? reminder(incident, timerSettings) : escalation(incident, timerSettings);
  return timer && { ...timer, at: latest(timer.at, incident.snoozedUntil) };
}

export const nudgeIfDue =
  (timerSettings: TimerSettings): Decider =>
  (incident, { now }) => {
    const timer = nextTimer(incident, timerSettings, now);
    return accept(timer && timer.at <= now && isOpen(incident) ? [timer.fact] : []);
  };
