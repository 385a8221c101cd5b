import type { Actor } from "../../src/incident/basics.ts";
import { record } from "../../src/incident/decision.ts";
import type { IncidentLog } from "../../src/incident/ports.ts";

export const DEPLOYER: Actor = { kind: "deployer" };

export async function notify(incidents: IncidentLog, incidentId: string, text: string): Promise<void> {
  await incidents.decide(incidentId, DEPLOYER, record({ type: "notice", text }));
}
