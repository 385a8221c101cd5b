import type { JobKind } from "../work.ts";

/** These two take an action's id as their ref. */
export const SCREEN: JobKind = { kind: "screen-action", lane: "actions" };
export const EXPIRE: JobKind = { kind: "expire-request", lane: "actions" };
/** Its ref is the `seq` of the request. */
export const RUN_SAFE: JobKind = { kind: "run-safe-command", lane: "actions" };
export const FOLLOW_PLAYBOOK: JobKind = { kind: "follow-playbook", lane: "actions" };
/** Starts watching for recovery on the incident's criteria, or else the service's. */
export const WATCH: JobKind = { kind: "watch-recovery", lane: "actions" };
