// The first screen: what broke, for whom and how long, why, what ended it, and what happens next.
import { readReply, statedIn } from "../../incident/postmortem/corrections.ts";
import type { Sentence, SummaryLine } from "../../incident/postmortem/events.ts";
import { formatDuration, pluralize } from "../../lib/text.ts";
import { latestDiagnosis } from "../cause.ts";
import { isInPlace } from "../changes.ts";
import { deny, say } from "../citations.ts";
import { correctionsIn, type Episode } from "../episodes.ts";
import type { Labelled } from "../markdown.ts";
import { momentsOf, type Source } from "../record/record.ts";
import { lastEpisode, ofEach, type Story } from "../story.ts";
import { lengthOf } from "../times.ts";
import { clockOf, elapsed, utc } from "../timestamps.ts";
import { clause, listed, quote } from "../wording.ts";
import type { ActionItem } from "./action-items.ts";
import { actionName, causeOf, whatWasSeen } from "./phrases.ts";

export interface Summary {
  /** A person's or Claude's. */
  prose: Labelled[];
  points: Labelled[];
}

/** In characters. With these the card fits a phone's screen. */
const ON_CARD = { point: 260, prose: 450 };

const point = (label: string, text: string, ...sources: Source[]): Labelled => ({ label, ...say(text, ...sources) });
const minuteOf = (timestamp: string): string => `${utc(timestamp).replace(/:\d\d$/, "")} UTC`;

function howLong(episode: Episode): string | undefined {
  const { impact, onset, noticed } = episode;
  const [length, from] = [lengthOf(episode), minuteOf(onset?.at ?? noticed.at)];
  if (length)
    return `It lasted ${formatDuration(length.ms)}${impact?.symptom?.intermittent ? ", on and off" : ""}, from ${from}`;
  const sofar = impact?.symptom && elapsed(impact.symptom.start, impact.measuredAt);
  return sofar && `It began at ${from}, and was still going on ${sofar} later, when it was last measured`;
}

function whatBroke(story: Story, episode: Episode): Labelled {
  const { status, ending } = story;
  const { impact, noticed, number } = episode;
  const what = whatWasSeen(story, episode);
  const measured = howLong(episode);
  if (measured)
    return point("What broke", `${what}. ${measured}`, noticed.source, ...(lengthOf(episode)?.sources ?? [impact]));
  const lasted = number === 1 && elapsed(noticed.at, ending?.at);
  const text = `${what}, reported at ${minuteOf(noticed.at)}${lasted ? ` and ${status} ${lasted} later` : ""}`;
  return point("What broke", text, noticed.source, ending?.source);
}

function why({ record, opening }: Story, episode: Episode): Labelled {
  const cause = causeOf(episode);
  // Two brackets in a row are hard to read.
  if (cause)
    return point("Why", `${cause.text.replace(/ \(([^()]*)\)$/, ", $1")} (${cause.certainty})`, ...cause.sources);
  const looked = episode.guess ?? latestDiagnosis(record) ?? opening;
  const fixed = momentsOf(record, "fix_reported").findLast((moment) => moment.fix?.proven);
  return fixed?.fix
    ? point(
        "Why",
        `No diagnosis named a cause, but a proven fix found one in the code: ${clause(fixed.fix.rootCause)}`,
        looked,
        fixed,
      )
    : { label: "Why", ...deny(record, "The cause is not established", looked) };
}

function whatEndedIt(story: Story, episode: Episode): Labelled[] {
  const { remedy, recovered, impact, timeline } = episode;
  const isLast = episode === lastEpisode(story);
  const proof = recovered?.source ?? (isLast && story.recovery?.verified && story.recovery.sources[0]);
  const proven = proof ? ", and the metrics then proved recovery" : "";
  if (remedy) {
    const { approvedBy, executedAt, done, type } = remedy;
    const how = approvedBy?.length
      ? `approved by ${listed(approvedBy)} and applied`
      : type === "manual"
        ? "done by hand and reported"
        : "applied";
    return [
      point(
        "What ended it",
        `${actionName(remedy)}, ${how} at ${clockOf(executedAt)}${proven}`,
        remedy,
        done,
        proof || impact,
      ),
    ];
  }
  const isOfEpisode = (seq: number | undefined): boolean => timeline.some((row) => row.seq === seq);
  const tried = story.changes.filter(
    ({ role, seq }) => role === "remedy" && (story.episodes.length === 1 || isOfEpisode(seq)),
  );
  if (tried.length === 0) {
    if (proof)
      return [
        point("What ended it", "No change is on record, and the metrics proved that the service recovered", proof),
      ];
    const offered = story.record.actions.findLast(({ requiresApproval, seq }) => requiresApproval && isOfEpisode(seq));
    const text = offered && `No change is on record. ${quote(offered.action, 120)} was proposed, and did not run`;
    return text && story.status === "resolved" ? [{ label: "Remedy", ...deny(story.record, text, offered) }] : [];
  }
  const left = tried.filter(isInPlace).map(actionName);
  const text = `${pluralize(tried.length, "change was", "changes were")} tried, and none was shown to help${left.length > 0 ? `; still in place: ${listed(left)}` : ""}`;
  return [
    point("What ended it", text, ...tried.flatMap(({ last, unmet, stillFailing }) => [last, unmet, stillFailing])),
  ];
}

/** What a reader must be told, whatever else the summary says. */
function statusOf({ record, status, ending, recovery, opening }: Story): Labelled[] {
  const moved = record.timeline.findLast((moment) => moment.status);
  if (ending?.override) return [point("Closed without proof", clause(ending.override), ending.source)];
  if (status === "aborted") {
    return [
      point("Called off", moved?.reason ? clause(moved.reason) : "The incident was aborted", ending?.source ?? opening),
    ];
  }
  const reopening = momentsOf(record, "incident_reopened").at(-1);
  if (!ending)
    return [point("Draft", `The incident ${reopening ? "was reopened, and " : ""}is still open`, reopening ?? opening)];
  return recovery && !recovery.verified
    ? [point("Not proven", "The metrics did not show recovery", ...recovery.sources)]
    : [];
}

function next([first, ...others]: ActionItem[]): Labelled[] {
  const more = others.length > 0 ? ` (the first of ${others.length + 1} action items)` : "";
  return first ? [point("Next", `${first.title}${more}`, ...first.citations)] : [];
}

export function summary(story: Story, openItems: ActionItem[]): Summary {
  const { record } = story;
  const corrections = correctionsIn(record);
  const stated = statedIn(corrections, "summary");
  const remarks = corrections.flatMap((one) =>
    readReply(one.text).flatMap(({ field, text }) => (field ? [] : { ...one, text })),
  );
  return {
    prose: stated
      ? [point(`By ${stated.actor}`, clause(stated.text, 3000), stated)]
      : (record.edition?.narrative ?? []),
    points: [
      ...ofEach(story, (episode) => [whatBroke(story, episode), why(story, episode), ...whatEndedIt(story, episode)]),
      ...remarks.map((remark) => point(`Correction by ${remark.actor}`, clause(remark.text, 3000), remark)),
      ...statusOf(story),
      ...momentsOf(record, "merged_from").map((moment) =>
        point("Merged", `${moment.mergedFrom} joined this incident at ${clockOf(moment.timestamp)}`, moment),
      ),
      ...next(openItems),
    ],
  };
}

export function cardLines({ prose, points }: Summary): SummaryLine[] {
  let length = 0;
  const fitting = prose.filter(({ text }, index) => {
    length += text.length;
    return index === 0 || length <= ON_CARD.prose;
  });
  // The middle of a long point goes, since its end says on whose word it stands.
  const short = (text: string): string =>
    text.replace(/^(.*?)( \([^()]*\))?$/s, (_, main: string, tail = "") => clause(main, ON_CARD.point) + tail);
  return [
    ...fitting.map(({ text }) => ({ text: `${clause(text, ON_CARD.prose)}.` })),
    ...points.map(({ label, text }) => ({ topic: label, text: short(text) })),
  ];
}

/** What came to light after a version was written. */
export const revisions = ({ record }: Story): Sentence[] =>
  momentsOf(record, "postmortem_corrected", "correction_edited", "incident_reopened")
    .filter(({ withdrawn }) => !withdrawn)
    .map((moment) => {
      const { kind, timestamp, actor, source, reason } = moment;
      const did = /correct/.test(kind) ? "corrected this postmortem" : "reopened the incident";
      return say(
        `At ${utc(timestamp)} UTC, ${actor ?? source} ${did}: ${quote(reason ?? moment.summary, 3000)}`,
        moment,
      );
    });
