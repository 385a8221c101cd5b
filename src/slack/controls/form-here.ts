import type { ModalView } from "@slack/types";
import type { Incident } from "../../incident/state.ts";
import { ignoreTimeout, withDeadline } from "../../lib/deadline.ts";
import type { Incidents } from "../../store/incidents.ts";
import { incidentHere, type Request } from "./define.ts";

// Slack's trigger lasts three seconds.
const TIMEOUT_MS = 500;

/** Nobody should fill in a form only to learn that the channel is wrong. A slow store does not keep it shut. */
export async function openFormHere(
  incidents: Incidents,
  request: Request,
  view: (incident?: Incident) => ModalView,
): Promise<undefined> {
  const incident = await withDeadline(TIMEOUT_MS, () => incidentHere(incidents, request)).catch(ignoreTimeout);
  return request.openForm(view(incident));
}
