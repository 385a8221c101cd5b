import { cancelRequest, hasExpired, recordPrecondition, remindOrExpire } from "../../src/incident/actions/approval.ts";
import type { CommandResult } from "../../src/incident/actions/events.ts";
import {
  describePause,
  finishAction,
  holdAction,
  markOutcomeUnknown,
  recordPostcondition,
  startAction,
} from "../../src/incident/actions/execution.ts";
import { isAltered } from "../../src/incident/actions/proposal.ts";
import { type Action, runningAction } from "../../src/incident/actions/state.ts";
import type { Decider } from "../../src/incident/decision.ts";
import type { ExecutionLocks, IncidentLog } from "../../src/incident/ports.ts";
import type { Job, JobHandler } from "../../src/incident/work.ts";
import { withDeadline } from "../../src/lib/deadline.ts";
import { doubling } from "../../src/lib/retry.ts";
import { after } from "../../src/lib/time.ts";
import { DEPLOYER } from "./actor.ts";
import type { Evaluate } from "./checks.ts";

const LOOK_AGAIN_MS = 1000;
/** Keeps "outcome unknown" prompt even when the postcondition hangs. */
const ORPHAN_CHECK_MS = 15_000;
/** How long a bot that is stopping still waits for its store, to save a result. */
const SAVING_AT_SHUTDOWN_MS = 20_000;
/** Of the attempts to save one, which is about once a minute. */
const WARN_EVERY = 30;

export interface ExecutorDeps {
  incidents: IncidentLog;
  locks: ExecutionLocks;
  evaluate: Evaluate;
  run(command: string): Promise<CommandResult>;
  /** Told when a result cannot be stored yet. */
  warn(error: unknown): void;
  settleSeconds: number;
  pollSeconds: number;
}

/** Each step answers whether things have moved on. If not, the job looks again later. */
type Step = (action: Action, job: Job) => Promise<boolean>;

/** Runs the incident's approved actions, one at a time. Shutdown waits for the one that is running. */
export function executeJob(deps: ExecutorDeps): JobHandler {
  const { incidents, locks, evaluate, run, settleSeconds, pollSeconds } = deps;
  /** The incidents for which this process has a command running, or a result not yet stored. */
  const busy = new Set<string>();

  const decide = async ({ incidentId }: Job, decider: Decider): Promise<boolean> =>
    (await incidents.decide(incidentId, DEPLOYER, decider)).ok;

  /** The result exists nowhere else, and the job's own retry would find only an unknown outcome. */
  async function save(job: Job, decider: Decider): Promise<void> {
    let giveUpAt = Number.POSITIVE_INFINITY;
    for (let attempt = 0; ; attempt++) {
      try {
        await decide(job, decider);
        return;
      } catch (error) {
        if (attempt % WARN_EVERY === 0) deps.warn(error);
        if (job.signal.aborted) giveUpAt = Math.min(giveUpAt, Date.now() + SAVING_AT_SHUTDOWN_MS);
        if (Date.now() > giveUpAt) throw error;
        await new Promise((resolve) => setTimeout(resolve, doubling(attempt, 100, 2000)));
      }
    }
  }

  const abandon: Step = async (action, job) => {
    const present = await withDeadline(ORPHAN_CHECK_MS, (signal) => evaluate(action.postconditions, signal), {
      signal: job.signal,
      graceful: true,
    });
    job.signal.throwIfAborted();
    return decide(job, markOutcomeUnknown(action.id, present));
  };

  const settle: Step = async (action, job) => {
    const { id, postconditions, finishedAt = "" } = action;
    const dueAt = after(finishedAt, (action.settleSeconds ?? settleSeconds) * 1000);
    const lastChance = new Date() >= dueAt;
    const result = await evaluate(postconditions, job.signal, finishedAt);
    job.signal.throwIfAborted();
    if (!result || (result.status !== "pass" && !lastChance)) return false;
    return decide(job, recordPostcondition(id, result, dueAt));
  };

  async function obstacleTo(action: Action, { incidentId }: Job): Promise<string | undefined> {
    const { id, target = incidentId, alsoLocked = [], followUp, approvedWithId } = action;
    const pausedBy = await locks.pausedBy();
    if (pausedBy) return describePause(pausedBy);
    // Always in the same order, so that no two actions each hold what the other waits for.
    for (const service of followUp ? [] : [target, ...alsoLocked].sort()) {
      // A revert runs under the claims of the action that it reverts.
      const holder = await locks.claim(service, incidentId, approvedWithId ?? id);
      if (holder) return holder;
    }
    return undefined;
  }

  const start: Step = async (action, job) => {
    if (hasExpired(action, new Date())) return decide(job, remindOrExpire(action.id));
    if (isAltered(action))
      return decide(job, cancelRequest(action, "refused", "its commands were scrubbed after approval"));
    const obstacle = await obstacleTo(action, job);
    if (obstacle) {
      await decide(job, holdAction(action.id, obstacle));
      return false;
    }
    const precondition = await evaluate(action.preconditions, job.signal);
    job.signal.throwIfAborted();
    if (precondition) {
      await decide(job, recordPrecondition(action.id, precondition));
      if (precondition.status !== "pass" || (await locks.pausedBy())) return true;
    }

    if (!(await decide(job, startAction(action.id)))) return false;
    busy.add(job.incidentId);
    try {
      await save(job, finishAction(action.id, await run(action.command)));
    } finally {
      busy.delete(job.incidentId);
    }
    return true;
  };

  return async (job) => {
    for (;;) {
      job.signal.throwIfAborted();
      if (busy.has(job.incidentId)) return after(new Date(), LOOK_AGAIN_MS);
      const { actions } = await incidents.load(job.incidentId);

      // Only this job starts commands, so one found running belongs to a run that died or lost its lease.
      const current = runningAction(actions);
      if (current) {
        const step = current.status === "running" ? abandon : settle;
        if (await step(current, job)) continue;
        return after(new Date(), pollSeconds * 1000);
      }

      const approved = actions.filter(({ status }) => status === "approved");
      if (approved.length === 0) return undefined;
      // One that waits for its target must not hold up the others: two incidents could wait for each other.
      let moved = false;
      for (const action of approved) moved ||= await start(action, job);
      if (!moved) return after(new Date(), LOOK_AGAIN_MS);
    }
  };
}
