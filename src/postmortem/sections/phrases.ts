// What several sections say in the same words. They name actions and systems, never people.

import type { Sentence } from "../../incident/postmortem/events.ts";
import { groupsOf } from "../../lib/collections.ts";
import { formatDuration, formatNumber, shortRef } from "../../lib/text.ts";
import type { Change } from "../changes.ts";
import { say } from "../citations.ts";
import { type Episode, isUnalerted } from "../episodes.ts";
import type { Symptom } from "../record/format.ts";
import type { IncidentRecord, Line, Recovery, Source } from "../record/record.ts";
import type { Story } from "../story.ts";
import { clause, quote } from "../wording.ts";

type Step = Line<"runbook-execution.jsonl">;

export const because = (reason: string | undefined): string => (reason ? `: ${clause(reason)}` : "");

export const actionName = ({ description }: Change): string => quote(description, 120);

/** The record calls an action `a1`. A reader knows it by what it does. */
export const withActionNames = ({ actions }: IncidentRecord, text: string): string =>
  text.replace(/(?<=^| )(?:[Aa]ction )?(a\d+)(?=$|[ ,:;.])/g, (said, id: string) => {
    const known = actions.find((action) => action.id === id);
    return known ? quote(known.action, 120) : said;
  });

export const priorChangeName = ({ type, ref, id, service }: Change): string =>
  `${type === "config" ? "config change" : type} ${shortRef(ref ?? id)}${service ? ` of ${service}` : ""}`;

export const stepName = ({ stepNumber, runbookName, title }: Step): string =>
  `${stepNumber}${title ? ` ${quote(title, 120)}` : ""} of the playbook ${clause(runbookName)}`;

/** `logs:loki` is "the logs from loki". */
export const sourceName = (source: string): string =>
  clause(source)
    .replace(/^observability-mcp:/, "")
    .replace(/^(metrics|logs|traces|changes):\1$/, "the $1")
    .replace(/^(metrics|logs|traces|changes):/, "the $1 from ")
    .replace(/^cluster:/, "the cluster's state from ")
    .replaceAll("+", " and ")
    .replace(/^probe:.*/, "a read-only probe");

const STEP_TROUBLE = new Map([
  ["precondition_failed", "did not start, as its precondition failed"],
  ["execution_failed", "failed"],
  ["postcondition_failed_no_rollback", "failed its postcondition and had no rollback"],
  ["rollback_failed", "failed, and so did its rollback"],
  ["recovered_via_rollback", "failed and was rolled back"],
  ["escalated", "had to be escalated"],
]);

export const failedSteps = ({ steps }: IncidentRecord): Step[] =>
  steps.filter(({ status }) => STEP_TROUBLE.has(status));

export const describeFailedStep = (step: Step): Sentence =>
  say(`Step ${stepName(step)} ${STEP_TROUBLE.get(step.status)}${because(step.detail)}`, step);

/** Those that were tried, by the id of the change that they were to undo. */
export function failedRollbacks({ record, changes }: Story): { id: string; name: string; sentence: Sentence }[] {
  const logged = groupsOf(
    record.rollbacks.filter(({ status, undoNotRun }) => status === "rolled-back-failed" && !undoNotRun),
    ({ originalChangeId }) => originalChangeId,
  ).map(({ last: { originalChangeId: id, errorMessage }, rows }) => ({ id, errorMessage, rows }));
  const unlogged = changes
    .filter(({ id, last }) => last.status === "rolled-back-failed" && !logged.some((known) => known.id === id))
    .map(({ id, last }) => ({ id, errorMessage: undefined, rows: [last] }));
  return [...logged, ...unlogged].map(({ id, errorMessage, rows }) => {
    const change = changes.find((known) => known.id === id);
    const name = change ? actionName(change) : id;
    return { id, name, sentence: say(`The undo of ${name} did not succeed${because(errorMessage)}`, ...rows, change) };
  });
}

function recoveryReading({ verified, metric, goal, observedValue }: Recovery): string {
  // A query is for the record. A name is something that a reader can use.
  const subject = metric && !/[({]/.test(metric) ? clause(metric, 200) : "the metric";
  const unread = verified ? "passed" : "gave no usable reading";
  const reading = observedValue === undefined ? unread : `read ${formatNumber(observedValue)}`;
  return `${subject} ${reading}${goal ? `, where the goal was ${clause(goal)}` : ""}`;
}

export const describeRecovery = (recovery: Recovery): Sentence =>
  say(`Recovery was ${recovery.verified ? "" : "not "}verified: ${recoveryReading(recovery)}`, ...recovery.sources);

/** A count that comes from rates is good to two figures. */
const roughly = (amount: number): string =>
  amount.toLocaleString("en-GB", {
    maximumSignificantDigits: 2,
    maximumFractionDigits: 0,
    roundingPriority: "lessPrecision",
  });

/** What an instance that was down or restarting did to requests. */
function whatItCost({ caller, meanwhile, servedAsUsual }: Symptom): string {
  if (caller) return `, and about ${roughly(caller.failed)} requests to ${caller.service}, which calls it, failed`;
  if (meanwhile) return `, and about ${roughly(meanwhile.failed)} requests to ${meanwhile.service} failed in that time`;
  return servedAsUsual ? ", though it went on serving its requests as usual" : "";
}

export function whatWasHit(symptom: Symptom): string {
  const { service, metric, meaning, peak, failed, slow, requests } = symptom;
  const among = requests ? ` of ${roughly(requests)}` : "";
  if (failed !== undefined && requests && roughly(failed) === roughly(requests))
    return `About ${roughly(failed)} requests to ${service} failed, which was nearly all of them`;
  if (failed !== undefined) return `About ${roughly(failed)}${among} requests to ${service} failed`;
  if (slow)
    return `About ${roughly(slow.requests)}${among} requests to ${service} took over ${formatDuration(slow.overSeconds * 1000)}`;
  if (meaning === "latency")
    return requests ? `${service} was slow while it served about ${roughly(requests)} requests` : `${service} was slow`;
  const cost = whatItCost(symptom);
  if (meaning === "liveness")
    return peak > 0 ? `Some instances of ${service} were down${cost}` : `${service} was down${cost}`;
  if (!/restart/.test(metric)) return `${service} was failing${cost}`;
  return `${service} ${peak < 2 ? "restarted" : "kept restarting"}${cost}`;
}

/** What a person reported comes first: unlike an alert, it may have nothing to do with any metric. */
export function whatWasSeen({ title }: Story, { impact, number, timeline }: Episode): string {
  const reported = number > 1 ? "The trouble came back" : quote(title, 160);
  if (!impact?.symptom) return reported;
  const hit = whatWasHit(impact.symptom);
  return isUnalerted({ number, timeline })
    ? `${reported}. Around that time, ${hit.replace(/^About|^Some /, (word) => word.toLowerCase())}`
    : hit;
}

/** What an episode's cause is said to be, and on whose word. */
export function causeOf({
  cause,
  stated,
}: Episode): { text: string; certainty: string; sources: Source[] } | undefined {
  if (stated) return { text: clause(stated.text), certainty: `stated by ${stated.actor}`, sources: [stated] };
  if (!cause) return undefined;
  const { statement, confidence, confirmation } = cause;
  const by = confirmation?.mergedFrom ? "a person" : confirmation?.actor;
  const certainty = confirmation ? `confirmed by ${by}` : `${confidence} confidence, not confirmed by a person`;
  return { text: clause(statement), certainty, sources: [cause, confirmation] };
}
