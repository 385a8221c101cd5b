import type { Sentence } from "../../incident/postmortem/events.ts";
import { spoken } from "../../incident/units.ts";
import { rangesIn } from "../../lib/promql.ts";
import { capitalised, formatDuration } from "../../lib/text.ts";
import { deny, say } from "../citations.ts";
import type { Episode } from "../episodes.ts";
import type { Labelled } from "../markdown.ts";
import { momentsOf } from "../record/record.ts";
import { ofEach, type Story } from "../story.ts";
import { lengthOf } from "../times.ts";
import { clockOf, utc } from "../timestamps.ts";
import { clause, listed, quote, signalName } from "../wording.ts";
import { because, describeRecovery, whatWasHit } from "./phrases.ts";

/** A count such as restarts is of a stretch of time, and no total. */
function countedOver({ query = "", unit }: { query?: string; unit?: string }): string {
  const counted = unit !== "ratio" && rangesIn(query).find(({ functionName }) => functionName === "increase");
  return counted ? ` in ${formatDuration(counted.ms)}` : "";
}

function measured(episode: Episode): Labelled[] {
  const { impact, onset, recovered } = episode;
  const length = lengthOf(episode);
  if (!impact?.symptom) {
    const span =
      length && onset && recovered && `From ${utc(onset.at)} to ${clockOf(recovered.at)}, ${formatDuration(length.ms)}`;
    const why = impact?.problem
      ? `The metrics could not be read${because(impact.problem)}`
      : "No requests are counted, as no metric of errors or latency was found to have left its usual level";
    return [
      ...(span ? [{ label: "Length", ...say(span, ...length.sources) }] : []),
      ...(impact ? [say(why, impact)] : []),
    ];
  }
  const { symptom } = impact;
  const { start, end, usual, peak, peakAt, alsoHit } = symptom;
  const until =
    end && length
      ? `to ${clockOf(end)}, ${formatDuration(length.ms)}${symptom.intermittent ? ", on and off" : ""}`
      : `UTC, and not over when it was measured at ${clockOf(impact.measuredAt)}`;
  const facts = {
    Length: `From ${utc(start)} ${until}`,
    Peak: `${capitalised(signalName(symptom))} ${peak < usual ? "fell to" : "reached"} ${spoken(peak, symptom)}${countedOver(symptom)} at ${clockOf(peakAt)}, against a usual ${spoken(usual, symptom)}`,
    Requests:
      (symptom.failed ?? symptom.caller ?? symptom.meanwhile) !== undefined ||
      (symptom.meaning === "latency" && symptom.requests)
        ? whatWasHit(symptom)
        : "",
    "In trouble at the same time": listed(alsoHit),
  };
  return Object.entries(facts).flatMap(([label, text]) => (text ? { label, ...say(text, impact) } : []));
}

export function impact(story: Story): Sentence[] {
  const { record, observations, recovery, ending, opening, episodes } = story;
  const [alert] = momentsOf(record, "alert_fired");
  const isMeasured = episodes.some((episode) => episode.impact?.symptom);
  return [
    ...ofEach(story, measured),
    ...(alert?.description && !isMeasured ? [say(`The first alert said ${quote(alert.description)}`, alert)] : []),
    ...observations
      .filter(({ verified, phase }) => verified && phase <= 2)
      .map((row) => say(`At ${clockOf(row.timestamp)}, ${clause(row.source)} reported ${quote(row.observation)}`, row)),
    recovery
      ? describeRecovery(recovery)
      : deny(record, "No proof of recovery is on record", ending?.source ?? opening),
  ];
}
