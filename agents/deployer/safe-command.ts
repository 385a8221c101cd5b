import type { CommandResult } from "../../src/incident/actions/events.ts";
import { record } from "../../src/incident/decision.ts";
import type { ExecutionLocks, IncidentLog, Shell } from "../../src/incident/ports.ts";
import type { Job, JobHandler } from "../../src/incident/work.ts";
import { DEPLOYER, notify } from "./actor.ts";

export interface SafeDeps {
  incidents: IncidentLog;
  shell: Shell;
  locks: ExecutionLocks;
}

/** Runs a read-only command and records its result, once for each `requestId`; or says why it may not. */
export async function runAndRecord(
  { incidents, shell, locks }: SafeDeps,
  { incidentId, signal }: Job,
  command: string,
  requestId: string,
): Promise<{ ok: true; result: CommandResult } | { ok: false; reason: string }> {
  const earlier = (await incidents.events(incidentId)).find(
    (event) => event.type === "safe_command_ran" && event.requestId === requestId,
  );
  if (earlier?.type === "safe_command_ran") return { ok: true, result: earlier.result };
  if (await locks.pausedBy()) return { ok: false, reason: "Execution is paused." };

  const run = await shell.runSafe(command, signal);
  if (run.ok)
    await incidents.decide(
      incidentId,
      DEPLOYER,
      record({ type: "safe_command_ran", command, result: run.result, requestId }),
    );
  return run;
}

export async function runOrSuggest(deps: SafeDeps, job: Job, command: string, requestId: string): Promise<void> {
  const run = await runAndRecord(deps, job, command, requestId);
  if (!run.ok) await notify(deps.incidents, job.incidentId, `Not run: ${command} · ${run.reason}`);
}

export const safeCommandJob =
  (deps: SafeDeps): JobHandler =>
  async (job) => {
    const [request] = await deps.incidents.events(job.incidentId, Number(job.ref) - 1);
    if (request?.type === "safe_command_requested") await runOrSuggest(deps, job, request.command, job.ref);
  };
