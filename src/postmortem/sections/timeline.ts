import { capitalised } from "../../lib/text.ts";
import type { Change } from "../changes.ts";
import { citationsOf } from "../citations.ts";
import type { Episode } from "../episodes.ts";
import type { TableRow } from "../markdown.ts";
import { type IncidentRecord, type Moment, momentsOf, type Source } from "../record/record.ts";
import type { Story } from "../story.ts";
import { firstByPerson, noticedSooner } from "../times.ts";
import { timeOf, utc } from "../timestamps.ts";
import { clause, listed, quote } from "../wording.ts";
import { actionName, priorChangeName, withActionNames } from "./phrases.ts";

const MOST_TRIED = 2;

/** The record keeps the bot's inner words, and a reader has no use for them. */
function whatHappened(record: IncidentRecord, moment: Moment): string {
  const { kind, eventKind, summary, reason, withdrawn, actionId } = moment;
  if (withdrawn) return "Made a correction, since edited or deleted";
  if (kind === "model_missing") return "Claude is not set up, so triage diagnosed alone";
  if (kind === "deploy_ended") return "No more changes were waiting to run";
  if (kind === "investigation_ended") return clause(summary.replace(/^Investigation ended as \S+:/, "Concluded:"));
  if (actionId || kind.startsWith("rollback_"))
    return clause(withActionNames(record, summary.replace(/^(Proposed) action \w+:/, "$1:")));
  return clause(eventKind === "incident_resolved_override" ? `Resolved without proof of recovery: ${reason}` : summary);
}

/** A row with a `type` is Sitrep's own, and names the part of Sitrep that wrote it. */
const whoDid = ({ type, kind, actor, source }: Moment): string =>
  kind === "deploy_ended" || (type && source !== "human" && source !== "observability") ? "Sitrep" : (actor ?? source);

export const fullTimeline = ({ record }: Story): TableRow[] =>
  record.timeline.map((moment) => ({
    cells: [utc(moment.timestamp), whoDid(moment), whatHappened(record, moment)],
    citations: [moment.citation],
  }));

type KeyMoment = [at: string | undefined, text: string, ...sources: Source[]];

function momentsIn({ record, changes }: Story, episode: Episode): (KeyMoment | false | undefined)[] {
  const { number, timeline, noticed, onset, change, cause, remedy, impact, recovered } = episode;
  const [opened] = timeline;
  const alert = timeline.find(({ kind }) => kind === "alert_fired");
  const person = firstByPerson(episode);
  const named = timeline.find(({ refPath }) => refPath && cause?.citation.startsWith(refPath));
  const proof = timeline.findLast(({ kind, outcome }) => kind === "recovery_checked" && outcome === "recovered");
  const end = impact?.symptom?.end ?? recovered?.at;
  const tried = changes.filter(
    (one) =>
      one.role === "remedy" &&
      one !== remedy &&
      (record.episodes.length === 0 || timeline.some(({ seq }) => seq === one.seq)),
  );
  const sooner = noticedSooner(episode);
  const how = alert?.alert ? `The alert ${quote(alert.alert, 120)} opened the incident` : "The incident was opened";
  return [
    change && [change.executedAt, `${capitalised(priorChangeName(change))} went out`, change],
    onset?.measured && [onset.at, "The trouble began", onset.source],
    sooner && [sooner.noticedAt, `The trouble was noticed in ${sooner.mergedFrom}`, sooner],
    [
      noticed.at,
      number > 1
        ? "The trouble was known to be back"
        : opened?.source === "human"
          ? `${opened.actor ?? "A person"} opened the incident`
          : how,
      noticed.source,
      alert,
    ],
    named && [named.timestamp, "The diagnosis named the cause", named],
    person && person !== opened && [person.timestamp, `${person.actor ?? "A person"} was the first to respond`, person],
    ...tried.slice(0, MOST_TRIED).map((one): KeyMoment => [one.executedAt, `${actionName(one)} was tried`, one]),
    remedy && [remedy.executedAt, `${actionName(remedy)} was applied`, remedy],
    end !== undefined && [end, "The trouble ended", impact?.symptom?.end ? impact : recovered?.source],
    proof && [proof.timestamp, "Recovery was proven on the metrics", proof],
  ];
}

/** The moments that matter, in order. */
export function keyMoments(story: Story): TableRow[] {
  const { record, episodes, status, ending } = story;
  const all: (KeyMoment | false | undefined)[] = [
    ...episodes.flatMap((episode) => momentsIn(story, episode)),
    ...momentsOf(record, "merged_from").map(
      (moment): KeyMoment => [moment.timestamp, `${moment.mergedFrom} was merged in`, moment],
    ),
    ending && [ending.at, `The incident was ${status}${ending.override ? " without proof" : ""}`, ending.source],
  ];
  return all
    .flatMap((moment) => (moment ? [moment] : []))
    .sort(([a = ""], [b = ""]) => timeOf(a) - timeOf(b) || 0)
    .map(([at = "", text, ...sources]) => ({ cells: [utc(at), text], citations: citationsOf(...sources) }));
}

const OUTCOMES = new Map([
  ["pending", "Unknown"],
  ["executed", "Succeeded"],
  ["rolled-back", "Undone"],
  ["rolled-back-failed", "Could not be undone"],
]);

function outcomeOf({ type, last, unmet }: Change): string {
  if (type === "manual") return "Reported as done";
  if (unmet && last.status === "executed") return "Ran, but missed its postcondition";
  return OUTCOMES.get(last.status) ?? capitalised(last.status);
}

const approverOf = ({ approvedBy, type }: Change): string =>
  approvedBy?.length ? listed(approvedBy) : type === "manual" ? "Made by hand" : "Not on record";

export const changesMade = ({ changes }: Story): TableRow[] =>
  changes.map((change) => {
    const { executedAt, description, command, inverse, last } = change;
    return {
      cells: [
        utc(executedAt),
        clause(description),
        command ? { code: command } : "Not on record",
        approverOf(change),
        inverse.command ? { code: inverse.command } : clause(inverse.description) || "Not on record",
        outcomeOf(change),
      ],
      citations: citationsOf(change, last, change.unmet),
    };
  });

export const priorChanges = (story: Story): TableRow[] =>
  story.priorChanges.map((change) => ({
    cells: [utc(change.executedAt), priorChangeName(change), clause(change.description)],
    citations: [change.citation],
  }));
