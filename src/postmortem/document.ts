import { nameOf } from "../incident/basics.ts";
import { type EventOf, type EventType, type IncidentEvent, summarise } from "../incident/events.ts";
import type { Incident } from "../incident/state.ts";
import { duration, oneLine } from "../incident/text.ts";

export interface Postmortem {
  summary: string;
  markdown: string;
}

const inline = (text: string): string => oneLine(text).replace(/[\\|<>[\]*`]/g, "\\$&");

/** Rule 5: a sentence is made from events, and cites their lines. An event's line is its `seq`. */
const cited = (sentence: string, ...events: IncidentEvent[]): string =>
  `${oneLine(sentence).replace(/\.$/, "")} (${events.map(({ seq }) => `timeline.jsonl#L${seq}`).join(", ") || "timeline.jsonl"}).`;

const bullets = (title: string, sentences: string[], whenEmpty: string): string =>
  `## ${title}\n\n${(sentences.length > 0 ? sentences : [cited(whenEmpty)]).map((text) => `- ${inline(text)}`).join("\n")}`;

export function writePostmortem(incident: Incident, events: IncidentEvent[]): Postmortem {
  const all = <Type extends EventType>(type: Type): EventOf<Type>[] =>
    events.filter((event): event is EventOf<Type> => event.type === type);
  const told = (event: IncidentEvent): string => cited(summarise(event), event);

  const opened = all("incident_opened");
  const resolved = all("status_changed")
    .filter(({ to }) => to === "resolved")
    .slice(-1);
  const diagnosed = all("diagnosis_completed").slice(-1);
  const cause = diagnosed[0]?.diagnosis.hypotheses[0];
  const lasted = duration(Date.parse(resolved[0]?.at ?? incident.openedAt) - Date.parse(incident.openedAt));

  const summary = [
    cited(`“${incident.title}” was resolved after ${lasted}`, ...opened, ...resolved),
    cause
      ? cited(`The leading hypothesis, at ${cause.confidence} confidence: ${cause.statement}`, ...diagnosed)
      : cited("No cause was established", ...diagnosed),
    ...(incident.override ? resolved : all("recovery_checked").slice(-1)).map(told),
  ].join(" ");

  const changes = all("action_started").map((started) => {
    const { actionId, command, inverse } = started;
    const approval = all("action_approved").filter((event) => event.actionId === actionId);
    const approvers = approval.map(({ actor }) => nameOf(actor)).join(" and ");
    const undo = inverse.command ?? inverse.description;
    return cited(`${actionId} ran “${command}”, approved by ${approvers}; to undo: “${undo}”`, ...approval, started);
  });

  const timeline = events.map(
    (event) => `| ${event.at.slice(0, 19)} | ${inline(nameOf(event.actor))} | ${inline(told(event))} |`,
  );

  const markdown = [
    `# Postmortem: ${inline(incident.title)}`,
    `## Summary\n\n${inline(summary)}`,
    bullets("Observations", all("observation_recorded").map(told), "Nobody recorded an observation"),
    bullets(
      "Evidence for the cause",
      (cause?.supportingEvidence ?? []).map(({ source, snippet }) =>
        cited(`${source} showed “${snippet}”`, ...diagnosed),
      ),
      "There is none on record",
    ),
    bullets("Changes made", changes, "Sitrep changed nothing"),
    ["## Timeline\n", "| UTC | Who | What |", "|---|---|---|", ...timeline].join("\n"),
  ].join("\n\n");
  return { summary, markdown: `${markdown}\n` };
}
