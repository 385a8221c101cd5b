import { after } from "../../lib/time.ts";
import { isQuiet } from "../alerts/events.ts";
import type { EventType, IncidentEvent } from "../events.ts";
import { DELIVER, type JobKind, type Work } from "../work.ts";

/** Invitations, the topic and bookmarks. */
export const SYNC_CHANNEL_SETUP: JobKind = { kind: "furnish-channel", lane: "delivery" };
/** The live line in the announcements channel; with an update's `seq` as its ref, that update. */
export const ANNOUNCE: JobKind = { kind: "announce", lane: "delivery" };
/** As its ref: bring every announced update level with the log. */
export const EVERY_UPDATE = "every-update";
/** Escalation, reminders and archiving. */
export const RUN_TIMERS: JobKind = { kind: "keep-time", lane: "delivery" };

const JOBS_BY_EVENT: Partial<Record<EventType, JobKind[]>> = {
  incident_opened: [RUN_TIMERS],
  channel_opened: [SYNC_CHANNEL_SETUP, ANNOUNCE],
  lead_assigned: [SYNC_CHANNEL_SETUP, ANNOUNCE, RUN_TIMERS],
  severity_changed: [SYNC_CHANNEL_SETUP, ANNOUNCE, RUN_TIMERS],
  status_changed: [SYNC_CHANNEL_SETUP, ANNOUNCE, RUN_TIMERS],
  alert_fired: [SYNC_CHANNEL_SETUP],
  invited: [SYNC_CHANNEL_SETUP],
  escalated: [SYNC_CHANNEL_SETUP],
  on_call_found: [SYNC_CHANNEL_SETUP],
  page_sent: [SYNC_CHANNEL_SETUP],
  update_posted: [RUN_TIMERS],
  record_scrubbed: [SYNC_CHANNEL_SETUP, ANNOUNCE],
  snoozed: [RUN_TIMERS],
  postmortem_written: [RUN_TIMERS],
};

// Nobody waits for an announcement or a timer, so they stand back while the first card is posted.
const LOW_PRIORITY_MS = 500;
// In a storm the severity can rise several times within seconds, and one edit does for all.
const SETTLING_MS = 5000;

function jobsAfter(event: IncidentEvent): Work[] {
  const settling = event.type === "severity_changed" && event.actor.kind === "monitoring";
  const at = after(event.at, settling ? SETTLING_MS : LOW_PRIORITY_MS);
  const isPrompt = (job: JobKind): boolean => job === SYNC_CHANNEL_SETUP && !settling;
  const work = (JOBS_BY_EVENT[event.type] ?? []).map((job): Work => (isPrompt(job) ? job : { ...job, at }));
  if (event.type === "record_scrubbed") return [...work, { ...ANNOUNCE, ref: EVERY_UPDATE }];
  return event.type === "update_posted" ? [...work, { ...ANNOUNCE, ref: String(event.seq) }] : work;
}

/** A decision's own work, with what its events call for, whoever decided them. Quiet events may put delivery off. */
export function jobsFor(events: readonly IncidentEvent[], asked: Work[]): Work[] {
  if (events.length === 0) return asked;
  if (asked.some(({ kind }) => kind === DELIVER.kind) && events.every(isQuiet)) return asked;
  const opening = events[0]?.type === "incident_opened";
  // There is no channel to set up yet. Its own event will ask.
  const triggered = events.flatMap(jobsAfter).filter(({ kind }) => !opening || kind === RUN_TIMERS.kind);
  return [DELIVER, ...asked, ...triggered];
}
