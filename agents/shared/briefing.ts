import type { Action } from "../../src/incident/actions/state.ts";
import { nameOf } from "../../src/incident/basics.ts";
import { causesIn } from "../../src/incident/diagnosis/result.ts";
import { type IncidentEvent, summarise } from "../../src/incident/events.ts";
import { remarkText } from "../../src/incident/observations/events.ts";
import type { Incident } from "../../src/incident/state.ts";
import { truncate } from "../../src/lib/text.ts";

const RECENT = 60;

export const timelineText = (events: readonly IncidentEvent[]): string =>
  events.map((event) => `${event.at} ${nameOf(event.actor)}: ${truncate(summarise(event), 500)}`).join("\n");

const tried = ({
  id,
  description,
  command,
  status,
  result,
  rejectionReason,
  lapseReason,
  postcondition,
  undone,
}: Action): object => ({
  id,
  description,
  command,
  status,
  rejectionReason,
  lapseReason,
  postcondition,
  undone,
  output: result && truncate(result.output, 1000),
});

/** What an agent is told first. As JSON, so that no text in it can pass for anything but a value. */
export function briefing(incident: Incident, more: Record<string, unknown> = {}): string {
  const { id, title, severity, service, status, openedAt, alerts, observations, investigation, actions } = incident;
  const facts = {
    now: new Date().toISOString(),
    incident: { id, title, severity, service, status, openedAt },
    alerts: alerts.slice(-20).map((alert) => ({ ...alert, description: truncate(alert.description ?? "", 1000) })),
    observations: observations
      .filter(({ deleted }) => !deleted)
      .slice(-RECENT)
      .map((remark) => ({
        at: remark.at,
        author: nameOf(remark.author),
        confirmed: remark.confirmedBy !== undefined,
        text: truncate(remarkText(remark), 2000),
      })),
    latestDiagnosis: investigation.diagnoses.at(-1),
    earlierHypotheses: investigation.diagnoses
      .slice(-6, -1)
      .flatMap(causesIn)
      .map(({ statement, confidence }) => ({ statement, confidence })),
    peoplesRulings: investigation.rulings.slice(-RECENT).map(summarise),
    actionsSoFar: actions.slice(-RECENT).map(tried),
    lastRecoveryCheck: incident.recovery?.check && summarise(incident.recovery.check),
    ...more,
  };
  return JSON.stringify(facts, null, 1);
}
