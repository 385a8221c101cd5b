import { capitalised, formatDuration } from "../../lib/text.ts";
import { citationsOf } from "../citations.ts";
import type { Episode } from "../episodes.ts";
import type { TableRow } from "../markdown.ts";
import type { Source } from "../record/record.ts";
import type { Story } from "../story.ts";
import { firstByPerson, type Span, timeToAcknowledge, timeToDetect, timeToMitigate, timeToResolve } from "../times.ts";
import { utc } from "../timestamps.ts";
import { priorChangeName } from "./phrases.ts";

type CitedValue = [value: string | undefined, ...sources: Source[]];

const timed = (span: Span | undefined, note = ""): CitedValue => [
  span && formatDuration(span.ms) + note,
  ...(span?.sources ?? []),
];

function detection(episode: Episode): CitedValue {
  const { onset, change } = episode;
  const from = onset ? "the alert's own start, as the onset was not measured" : change && priorChangeName(change);
  return timed(timeToDetect(episode), onset?.measured ? "" : `, counted from ${from}`);
}

function acknowledgement(episode: Episode): CitedValue {
  const first = firstByPerson(episode);
  return first?.eventKind === "incident_created"
    ? ["0 s, as a person opened it", first]
    : timed(timeToAcknowledge(episode));
}

function mitigation(episode: Episode): CitedValue {
  const done = episode.remedy?.done;
  const span = timeToMitigate(episode);
  return !span && done?.mergedFrom ? [`Before it opened, in ${done.mergedFrom}`, done] : timed(span);
}

export function header(story: Story): TableRow[] {
  const { record, openedAt, opening, status, ending, episodes } = story;
  const { timeline, incident, edition } = record;
  const moved = timeline.findLast((moment) => moment.status);
  const led = timeline.findLast(({ lead }) => lead);
  const times = episodes.flatMap((episode): [string, CitedValue][] => {
    const which = episode.number > 1 ? `Episode ${episode.number}: time` : "Time";
    return [
      [`${which} to detect`, detection(episode)],
      [`${which} to acknowledge`, acknowledgement(episode)],
      [`${which} to mitigate`, mitigation(episode)],
    ];
  });
  const facts: [string, CitedValue][] = [
    ["Incident", [incident.incidentId + (edition ? `, postmortem version ${edition.revision}` : ""), "incident.json"]],
    ["Severity", record.severity],
    ["Status", [capitalised(status) + (ending?.override ? ", without proof of recovery" : ""), moved ?? opening]],
    ["Lead", [led?.lead, led]],
    ["Opened", [`${utc(openedAt)} UTC`, opening]],
    ...times,
    ["Time to resolve", timed(timeToResolve(story))],
  ];
  return facts.map(([name, [value, ...sources]]) => ({
    cells: [name, value ?? "Not on record"],
    citations: value === undefined ? citationsOf(opening) : citationsOf(...sources),
  }));
}
