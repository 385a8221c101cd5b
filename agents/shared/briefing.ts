import { nameOf } from "../../src/incident/basics.ts";
import { type IncidentEvent, summarise } from "../../src/incident/events.ts";
import { remarkText } from "../../src/incident/observations/events.ts";
import type { Incident } from "../../src/incident/state.ts";
import { cut } from "../../src/incident/text.ts";

const RECENT = 60;

export const timelineText = (events: readonly IncidentEvent[]): string =>
  events.map((event) => `${event.at} ${nameOf(event.actor)}: ${cut(summarise(event), 500)}`).join("\n");

/** What an agent is told first. As JSON, so that no text in it can pass for anything but a value. */
export function briefing(incident: Incident, more: Record<string, unknown> = {}): string {
  const { id, title, severity, service, status, openedAt, alerts, observations, investigation, actions } = incident;
  const facts = {
    now: new Date().toISOString(),
    incident: { id, title, severity, service, status, openedAt },
    alerts: alerts.slice(-RECENT).map((alert) => ({ ...alert, description: cut(alert.description ?? "", 1000) })),
    observations: observations
      .slice(-RECENT)
      .map((remark) => ({ at: remark.at, author: nameOf(remark.author), text: cut(remarkText(remark), 2000) })),
    latestDiagnosis: investigation.diagnoses.at(-1),
    actionsSoFar: actions.slice(-RECENT).map(({ id, description, command, status, result }) => ({
      id,
      description,
      command,
      status,
      output: result && cut(result.output, 1000),
    })),
    ...more,
  };
  return JSON.stringify(facts, null, 1);
}
