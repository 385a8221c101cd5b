import { isBlank } from "../../lib/text.ts";
import { after, MINUTE } from "../../lib/time.ts";
import { accept, type Decider, refuse, sequence } from "../decision.ts";
import type { NewEventOf } from "../events.ts";
import type { Change } from "../snapshot.ts";
import type { Incident } from "../state.ts";
import { type JobKind, WRITE_POSTMORTEM } from "../work.ts";
import { readReply } from "./corrections.ts";
import { type Correction, NO_POSTMORTEM } from "./state.ts";

/** A version that brings the owners and dates of action items up to date. */
export const REFRESH_POSTMORTEM: JobKind = { kind: "refresh-postmortem", lane: "agents" };

/** How far back the postmortem looks for a change that may have caused the incident. */
export const CHANGE_WINDOW_MS = 30 * MINUTE;
const MOST_CHANGES = 50;
/** Starts the id of a correction that has no message. */
export const FROM_FORM = "form-";
const UNKNOWN_ITEM = refuse("unknown_item", "That action item is not in the latest postmortem.");
/** A meeting shares out the action items in one go, which should make one version. */
const FOLLOW_UP_BATCH_MS = 10 * MINUTE;

/** An aborted incident gets a postmortem only if it has one that is now out of date. */
export function isPostmortemDue({ status, postmortem = NO_POSTMORTEM }: Incident): boolean {
  const needsOne = status === "resolved" || (status === "aborted" && postmortem.revision > 0);
  return postmortem.requested || (needsOne && !postmortem.current);
}

/** The time of a rollout depends on who saw it, and on when they looked. */
const isSameChange = (a: Change, b: Change): boolean =>
  a.service === b.service &&
  a.ref === b.ref &&
  Math.abs(Date.parse(a.timestamp) - Date.parse(b.timestamp)) <= (a.rollout || b.rollout ? CHANGE_WINDOW_MS : 0) &&
  (a.kind === b.kind || Boolean(a.rollout));

/** Copies into the incident's log the changes from before its latest episode, so that their lines in the export never move. */
export const noteChanges =
  (found: readonly Change[]): Decider =>
  ({ openedAt, episodes, postmortem }) => {
    const noticedAt = episodes.at(-1)?.relapsedAt ?? openedAt;
    const noted = postmortem?.notedChanges ?? [];
    const changes = found
      .filter(({ timestamp }) => Date.parse(timestamp) <= Date.parse(noticedAt))
      .toSorted((a, b) => Date.parse(a.timestamp) - Date.parse(b.timestamp))
      .slice(-MOST_CHANGES)
      .filter((change) => !noted.some((known) => isSameChange(known, change)));
    return accept(changes.length > 0 ? [{ type: "changes_noted", changes }] : []);
  };

export const requestPostmortem: Decider = ({ postmortem }) =>
  accept(postmortem?.requested ? [] : [{ type: "postmortem_requested" }], [WRITE_POSTMORTEM]);

export const correctionFrom = ({ postmortem }: Incident, ts: string): Correction | undefined =>
  postmortem?.corrections.find(({ messageTs }) => messageTs === ts);

const NOT_YET = refuse("wrong_status", "There is no postmortem yet. `/incident postmortem` writes a draft.");

export const correctPostmortem =
  (text: string, messageTs?: string): Decider =>
  (incident) => {
    if (!incident.postmortem?.revision) return NOT_YET;
    const id = messageTs ?? `${FROM_FORM}${incident.version}`;
    return isBlank(text) || correctionFrom(incident, id)
      ? accept()
      : accept([{ type: "postmortem_corrected", text, messageTs: id }], [WRITE_POSTMORTEM]);
  };

export const addFollowUp =
  (text: string, messageTs?: string): Decider =>
  ({ postmortem, version }) => {
    if (!postmortem?.revision) return NOT_YET;
    const isKnown = postmortem.followUps.some((item) => item.text.toLowerCase() === text.toLowerCase());
    if (isKnown) return accept();
    const added = { type: "follow_up_edited", id: `added-${version}`, text, change: "added", messageTs } as const;
    return accept([added], [WRITE_POSTMORTEM]);
  };

/** With no text, the item is dropped. */
export const editFollowUp =
  (id: string, text?: string): Decider =>
  ({ postmortem }) => {
    const item = postmortem?.followUps.find((known) => known.id === id);
    if (!item) return UNKNOWN_ITEM;
    if (text === item.text) return accept();
    const change = text === undefined ? "dropped" : "reworded";
    return accept([{ type: "follow_up_edited", id, text: text ?? item.text, change }], [WRITE_POSTMORTEM]);
  };

/** A reply under the postmortem adds action items, corrects the document, or is only talk. */
export const replyToPostmortem =
  (text: string, messageTs: string): Decider =>
  (incident, context) => {
    if (incident.postmortem?.addedFrom.includes(messageTs)) return accept();
    const steps = readReply(text).map((part) =>
      part.field === "action" ? addFollowUp(part.text, messageTs) : correctPostmortem(text, messageTs),
    );
    return sequence(...steps)(incident, context);
  };

/** With no edit, or one that leaves no text, it is deleted. An event that is redelivered or late changes nothing. */
export const amendCorrection =
  (messageTs: string, edit?: { text: string; editTs: string }): Decider =>
  (incident) => {
    const known = correctionFrom(incident, messageTs);
    if (!known?.text || known.text === edit?.text || Number(known.editTs) >= Number(edit?.editTs)) return accept();
    return accept(
      [
        edit && !isBlank(edit.text)
          ? { type: "correction_edited", messageTs, ...edit }
          : { type: "correction_deleted", messageTs },
      ],
      [WRITE_POSTMORTEM],
    );
  };

export const changeFollowUp =
  (id: string, change: NewEventOf<"follow_up_changed">["change"], due?: string): Decider =>
  ({ postmortem }, { actor, now }) => {
    const item = postmortem?.followUps.find((known) => known.id === id);
    if (!item) return UNKNOWN_ITEM;
    if (actor.kind !== "person") return refuse("not_a_person", "Only a person can change an action item.");
    if (Boolean(item.done) !== (change === "reopened")) {
      return refuse("wrong_status", `That action item is ${item.done ? "already done" : "still open"}.`);
    }
    if (change === "taken" && item.owner?.id === actor.id) return accept();
    const changed = {
      taken: { owner: actor },
      dated: { due },
      done: { done: true, owner: item.owner ?? actor },
      reopened: { done: false },
    }[change];
    const work =
      change === "taken" || change === "dated" ? [{ ...REFRESH_POSTMORTEM, at: after(now, FOLLOW_UP_BATCH_MS) }] : [];
    return accept([{ type: "follow_up_changed", ...item, ...changed, change }], work);
  };

export const noteScrub =
  (replacements: number, paths: string[]): Decider =>
  () =>
    accept([{ type: "record_scrubbed", replacements, files: paths.map((path) => ({ path })) }], [WRITE_POSTMORTEM]);
