import type { CommandResult } from "../../src/incident/actions/events.ts";
import type { Interlock } from "../../src/incident/actions/interlock.ts";
import { record } from "../../src/incident/decision.ts";
import type { IncidentLog, Shell } from "../../src/incident/ports.ts";
import type { Job, JobHandler } from "../../src/incident/work.ts";
import { DEPLOYER, notify } from "./actor.ts";

export interface SafeParts {
  incidents: IncidentLog;
  shell: Shell;
  interlock: Interlock;
}

/** Runs a read-only command and records its result. One that Sitrep may not run is suggested to a person. */
export async function runAndRecord(
  { incidents, shell, interlock }: SafeParts,
  { incidentId, signal }: Job,
  command: string,
  requestId: string,
): Promise<CommandResult | undefined> {
  const earlier = (await incidents.events(incidentId)).find(
    (event) => event.type === "safe_command_ran" && event.requestId === requestId,
  );
  if (earlier?.type === "safe_command_ran") return earlier.result;

  const paused = (await interlock.pausedBy()) && { ok: false as const, reason: "Execution is paused." };
  const run = paused || (await shell.runSafe(command, signal));
  signal.throwIfAborted();
  if (!run.ok) {
    await notify(incidents, incidentId, `Not run, but a person could run it: ${command} (${run.reason})`);
    return undefined;
  }
  await incidents.decide(
    incidentId,
    DEPLOYER,
    record({ type: "safe_command_ran", command, result: run.result, requestId }),
  );
  return run.result;
}

export const safeCommandJob =
  (parts: SafeParts): JobHandler =>
  async (job) => {
    const [request] = await parts.incidents.events(job.incidentId, Number(job.ref) - 1);
    if (request?.type === "safe_command_requested") await runAndRecord(parts, job, request.command, job.ref);
  };
