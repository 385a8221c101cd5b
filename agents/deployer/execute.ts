import type { CommandResult } from "../../src/incident/actions/events.ts";
import { begin, finish, giveUpOn } from "../../src/incident/actions/execution.ts";
import { runningAction } from "../../src/incident/actions/state.ts";
import type { IncidentLog } from "../../src/incident/ports.ts";
import type { JobHandler } from "../../src/incident/work.ts";
import { DEPLOYER } from "./plan.ts";

export interface ExecutorParts {
  incidents: IncidentLog;
  run(command: string): Promise<CommandResult>;
}

/** Runs the incident's approved actions, one at a time. Shutdown waits for the one that is running. */
export const executeJob =
  ({ incidents, run }: ExecutorParts): JobHandler =>
  async ({ incidentId, signal }) => {
    // This job is the only one that starts commands, so one found running belongs to a run that died.
    const orphan = runningAction((await incidents.load(incidentId)).actions);
    if (orphan) await incidents.decide(incidentId, DEPLOYER, giveUpOn(orphan.id));

    for (;;) {
      signal.throwIfAborted();
      const action = (await incidents.load(incidentId)).actions.find(({ status }) => status === "approved");
      if (!action || !(await incidents.decide(incidentId, DEPLOYER, begin(action.id))).ok) return;
      const result = await run(action.command);
      await incidents.decide(incidentId, DEPLOYER, finish(action, result));
    }
  };
