import { isQuiet } from "../alerts/events.ts";
import { after } from "../basics.ts";
import type { EventType, IncidentEvent } from "../events.ts";
import { DELIVER, type JobKind, type Work } from "../work.ts";

/** Invitations, the topic and bookmarks. */
export const FURNISH: JobKind = { kind: "furnish-channel", lane: "delivery" };
/** The live line in the announcements channel; with an update's `seq` as its ref, that update. */
export const ANNOUNCE: JobKind = { kind: "announce", lane: "delivery" };
/** As its ref: bring every announced update level with the log. */
export const EVERY_UPDATE = "every-update";
/** Escalation, reminders and archiving. */
export const KEEP_TIME: JobKind = { kind: "keep-time", lane: "delivery" };

const CALLS_FOR: Partial<Record<EventType, JobKind[]>> = {
  incident_opened: [KEEP_TIME],
  channel_opened: [FURNISH, ANNOUNCE],
  lead_assigned: [FURNISH, ANNOUNCE, KEEP_TIME],
  severity_changed: [FURNISH, ANNOUNCE, KEEP_TIME],
  status_changed: [FURNISH, ANNOUNCE, KEEP_TIME],
  alert_fired: [FURNISH],
  invited: [FURNISH],
  escalated: [FURNISH],
  update_posted: [KEEP_TIME],
  record_scrubbed: [FURNISH, ANNOUNCE],
  snoozed: [KEEP_TIME],
  postmortem_written: [KEEP_TIME],
};

// Nobody waits for an announcement or a timer, so they stand back while the first card is posted.
const UNHURRIED_MS = 500;
// In a storm the severity can rise several times within seconds, and one edit does for all.
const SETTLING_MS = 5000;

function upkeepAfter(event: IncidentEvent): Work[] {
  const settling = event.type === "severity_changed" && event.actor.kind === "monitoring";
  const at = after(event.at, settling ? SETTLING_MS : UNHURRIED_MS);
  const isPrompt = (job: JobKind): boolean => job === FURNISH && !settling;
  const work = (CALLS_FOR[event.type] ?? []).map((job): Work => (isPrompt(job) ? job : { ...job, at }));
  if (event.type === "record_scrubbed") return [...work, { ...ANNOUNCE, ref: EVERY_UPDATE }];
  return event.type === "update_posted" ? [...work, { ...ANNOUNCE, ref: String(event.seq) }] : work;
}

/** A decision's own work, with what its events call for, whoever decided them. Quiet events may put delivery off. */
export function workOwed(events: readonly IncidentEvent[], asked: Work[]): Work[] {
  if (events.length === 0) return asked;
  if (asked.some(({ kind }) => kind === DELIVER.kind) && events.every(isQuiet)) return asked;
  const opening = events[0]?.type === "incident_opened";
  // There is no channel to furnish yet. Its own event will ask.
  const upkeep = events.flatMap(upkeepAfter).filter(({ kind }) => !opening || kind === KEEP_TIME.kind);
  return [DELIVER, ...asked, ...upkeep];
}
