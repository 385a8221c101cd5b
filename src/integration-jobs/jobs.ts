// Runs each task for each integration as a job of its own, and is the one place that deals with failure.
import { clamp, once } from "es-toolkit";
import { z } from "zod";
import { isOpen, SYSTEM } from "../incident/basics.ts";
import { accept, type Decider, record } from "../incident/decision.ts";
import type { IncidentEvent } from "../incident/events.ts";
import { failureOf } from "../incident/integrations/state.ts";
import type { IncidentLog, Redact } from "../incident/ports.ts";
import type { Incident } from "../incident/state.ts";
import type { JobHandler, Work } from "../incident/work.ts";
import { Refused, Unavailable } from "../integrations/api.ts";
import { messageOf } from "../lib/errors.ts";
import { truncate } from "../lib/text.ts";
import { after, HOUR, MINUTE } from "../lib/time.ts";
import type { Logger } from "../observability/logger.ts";
import { RetryLater } from "../queue/retry-later.ts";
import { redactEventFields } from "../redaction/event-fields.ts";
import type { Sql } from "../store/database.ts";
import { integrationNotes } from "../store/integration-notes.ts";
import type { Connected } from "./connect.ts";
import type { MayReach } from "./privacy.ts";
import type { Run, Task } from "./task.ts";

/** A blip is not worth a message. */
const FAILURES_BEFORE_SAYING = 3;
/** Of the lane's slots, so that an integration that hangs leaves room for the others. */
const RUNS_AT_ONCE = 6;
/** A few minutes' worth: another process may have read a new config first. */
const TRIES_WHEN_UNKNOWN = 15;

/** The jobs that these events call for, to be committed with them. */
export const workFor =
  (tasks: readonly Task[], integrations: readonly Connected[]) =>
  (events: readonly IncidentEvent[], incident: Incident): Work[] =>
    integrations.flatMap((integration) =>
      tasks
        .filter((task) => events.some((event) => task.isWokenBy(event, incident, integration)))
        .map(({ id }): Work => ({ kind: id, lane: "integrations", ref: integration.name })),
    );

export interface IntegrationJobDeps {
  integrations: readonly Connected[];
  incidents: IncidentLog;
  sql: Sql;
  mayReach: MayReach;
  channelUrlOf(incident: Incident): string | undefined;
  redact: Redact;
  log: Logger;
}

const needsAPerson = (error: unknown): boolean =>
  error instanceof Refused ||
  (error instanceof Unavailable &&
    (error.waitMs === undefined ? [401, 403, 404].includes(error.status ?? 0) : error.waitMs > MINUTE));

export function integrationJobs(tasks: readonly Task[], deps: IntegrationJobDeps): Record<string, JobHandler> {
  const { integrations, incidents, sql, mayReach, channelUrlOf, redact, log } = deps;
  const running = new Map<string, number>();
  const countRun = (name: string, change: number): unknown => running.set(name, (running.get(name) ?? 0) + change);

  function prepare(incident: Incident, connected: Connected, signal: AbortSignal): Run {
    const decide = (decider: Decider): Promise<unknown> => incidents.decide(incident.id, SYSTEM, decider);
    return {
      incident,
      events: once(async () => (await incidents.events(incident.id)).slice(0, incident.version)),
      integration: connected.until(signal),
      integrationId: connected.name,
      channelUrl: channelUrlOf(incident),
      notes: integrationNotes(sql, incident.id, connected.name),
      redacted: (value) => redactEventFields(value, redact),
      reasonOf: (error) => truncate(redact(messageOf(error)), 300),
      decide,
      record: (fact) => decide(record(fact)),
    };
  }

  /** Says so once, and resolves with when to try again. */
  async function failed(
    { id: taskId, consequence }: Task,
    run: Run,
    error: unknown,
    tries: number,
  ): Promise<Date | undefined> {
    const { incident, integrationId } = run;
    const isToBeSaid = needsAPerson(error) || tries >= FAILURES_BEFORE_SAYING;
    if (isToBeSaid) {
      const fact = {
        type: "integration_failed",
        integrationId,
        taskId,
        consequence,
        reason: run.reasonOf(error),
      } as const;
      // A receiver that refuses one kind of body would otherwise be announced at each of them.
      const isKnown = ({ integrations }: Incident): boolean =>
        failureOf(integrations, integrationId, taskId) !== undefined ||
        (error instanceof Refused &&
          integrations.failures.some((one) => one.integrationId === integrationId && one.reason === fact.reason));
      await run.decide((current) => accept(isKnown(current) ? [] : [fact]));
    }
    if (error instanceof Unavailable && error.waitMs !== undefined) throw new RetryLater(error.waitMs);
    if (!isToBeSaid) throw error;
    log.warn(
      { err: error, incidentId: incident.id, integration: integrationId, task: taskId },
      "An integration failed",
    );
    if (error instanceof Refused) return undefined;
    // A wait that is returned ends with the next request, so a new page never sits out an old failure's pause.
    const failingMs =
      Date.now() - new Date(failureOf(incident.integrations, integrationId, taskId)?.at ?? Date.now()).getTime();
    return after(new Date(), clamp(failingMs / 2, 1000, isOpen(incident) ? MINUTE / 2 : HOUR));
  }

  async function attempt(task: Task, run: Run, signal: AbortSignal): Promise<Date | undefined> {
    const { incident, integrationId, notes } = run;
    const key = `failures of ${task.id}`;
    const failures = (await notes.read(key, z.int())) ?? 0;
    try {
      await task.always?.(run);
      const againAt = (await mayReach(incident, integrationId)) ? await task.send(run) : undefined;
      if (failures > 0) {
        const fact = { type: "integration_recovered", integrationId, taskId: task.id } as const;
        await run.decide(({ integrations }) => accept(failureOf(integrations, integrationId, task.id) ? [fact] : []));
        await notes.write(key, 0);
      }
      return againAt ?? undefined;
    } catch (error) {
      if (signal.aborted || error instanceof RetryLater) throw error;
      await notes.write(key, failures + 1);
      return failed(task, run, error, failures + 1);
    }
  }

  const jobOf =
    (task: Task): JobHandler =>
    async ({ incidentId, ref: name, failures, signal }) => {
      const connected = integrations.find((known) => known.name === name);
      if (!connected) {
        if (failures < TRIES_WHEN_UNKNOWN) throw new Error(`This process has no integration named ${name}`);
        return void log.warn({ incidentId, integration: name }, "Dropped work for an integration that is gone");
      }
      if ((running.get(name) ?? 0) >= RUNS_AT_ONCE) throw new RetryLater(1000);
      countRun(name, 1);
      try {
        return await attempt(task, prepare(await incidents.load(incidentId), connected, signal), signal);
      } finally {
        countRun(name, -1);
      }
    };

  return Object.fromEntries(tasks.map((task) => [task.id, jobOf(task)]));
}
