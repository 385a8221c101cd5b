import { capitalised, formatDuration, shortRef } from "../../lib/text.ts";
import { MINUTE } from "../../lib/time.ts";
import { type Change, ranUnchecked } from "../changes.ts";
import { deny, say } from "../citations.ts";
import type { Episode } from "../episodes.ts";
import type { Labelled } from "../markdown.ts";
import { momentsOf, type Source } from "../record/record.ts";
import { lastEpisode, type Story } from "../story.ts";
import { lengthOf, type Span, timeAwaitingApproval, timeToAcknowledge, timeToDetect } from "../times.ts";
import { clockOf } from "../timestamps.ts";
import { clause, quote } from "../wording.ts";
import {
  actionName,
  because,
  causeOf,
  describeFailedStep,
  failedRollbacks,
  failedSteps,
  priorChangeName,
  stepName,
  whatWasSeen,
} from "./phrases.ts";

/** Something that went wrong, and the action item that answers it. */
export interface Fault {
  /** The same in every version, so that an item keeps its owner. */
  id: string;
  sentence: Labelled;
  /** Left out when later events have settled it, or another item answers it. */
  task?: string;
  /** Picks the team's principle that bears on it. */
  topic?: RegExp;
}

const lineOf = ({ citation }: { citation: string }): string => citation.replace(/.*#L/, "");

function* faultsOfChange(change: Change): Generator<Fault> {
  const { id, role, rows, last, unmet } = change;
  const name = actionName(change);
  const failed = rows.find(({ status }) => status === "failed");
  const unknown = rows.find(({ outcomeUnknown }) => outcomeUnknown) ?? (last.status === "pending" && last);
  if (unknown) {
    const settled = last.status === "pending" ? "is unknown" : "was unknown until a person checked it";
    yield {
      id: `unknown-${id}`,
      sentence: say(`The outcome of ${name} ${settled}`, unknown, last),
      task: last.status === "pending" ? `Find out what interrupted ${name}, and check what it left behind` : undefined,
      topic: /idempoten|unknown|crash|interrupt/i,
    };
  }
  // An undo that fails is told once, as a rollback.
  if (failed && !unknown && role !== "undo") {
    yield {
      id: `failed-${id}`,
      sentence: say(`${name} ${failed.result ?? "failed"}`, failed),
      task: `Find out why ${name} failed, and rehearse it`,
      topic: /rehears|staging|test|dry.run/i,
    };
  }
  if (unmet) {
    yield {
      id: `unmet-${id}`,
      sentence: say(`${name} ran, but its postcondition was not met${because(unmet.reason)}`, change, unmet),
      task: `Find out why ${name} did not have the effect that was expected`,
      topic: /postcondition|verif/i,
    };
  }
  if (ranUnchecked(change)) {
    yield {
      id: `unchecked-${id}`,
      sentence: say(`The risky action ${name} ran with no passed precondition`, change),
      task: `Write a precondition check for ${name}`,
      topic: /precondition|check.* before|before.* check/i,
    };
  }
}

/** agent-bober's timeline may tell of an action that its changelog lacks. */
const unloggedFailures = ({ record }: Story): Fault[] =>
  momentsOf(record, "action_checked")
    .filter(({ actionId }) => actionId === undefined)
    .map((moment) => ({
      id: `unmet-${lineOf(moment)}`,
      sentence: say(clause(moment.summary), moment),
      task: `Find out what lay behind ${quote(moment.summary, 120)}`,
      topic: /postcondition|verif/i,
    }));

const stepFaults = ({ record }: Story): Fault[] =>
  failedSteps(record).map((step) => ({
    id: `step-${lineOf(step)}`,
    sentence: describeFailedStep(step),
    task: `Review step ${stepName(step)}, and repair it or what it relies on`,
    topic: /playbook|runbook/i,
  }));

const rollbackFaults = (story: Story): Fault[] =>
  failedRollbacks(story).map(({ id, name, sentence }) => ({
    id: `rollback-${id}`,
    sentence,
    task: `Make the undo of ${name} work, and rehearse it`,
    topic: /roll(?:ed)?.?back|undo|revers|revert/i,
  }));

const failedChecks = ({ record, changes, recovery }: Story): Fault[] =>
  record.checks
    .filter(({ outcome }) => outcome === "failing")
    .map((check) => {
      const tried = changes.find(({ stillFailing }) => stillFailing?.citation === check.citation);
      const when = tried
        ? `after ${actionName(tried)}`
        : check.timestamp
          ? `at ${clockOf(check.timestamp)}`
          : "at a check";
      return {
        id: `failing-${lineOf(check)}`,
        sentence: say(`The metric had not recovered ${when}${because(check.reason)}`, check, tried),
        task: recovery?.verified ? undefined : `Find out why the service was still failing ${when}`,
        topic: /remed|mitigat|roll.?back/i,
      };
    });

const failedDiagnosis = ({ record }: Story): Fault[] =>
  momentsOf(record, "diagnosis_failed")
    .slice(0, 1)
    .map((moment) => ({
      id: "undiagnosed",
      sentence: say(clause(moment.summary), moment),
      task: momentsOf(record, "diagnosis_completed").some(({ seq = 0 }) => seq > (moment.seq ?? 0))
        ? undefined
        : "Remove what kept the diagnosis from running",
      topic: /diagnos/i,
    }));

function overrides(story: Story): Fault[] {
  const { record, ending, status } = story;
  const isSettled = !ending?.override || status !== "resolved" || lastEpisode(story).impact?.symptom?.end !== undefined;
  const fault = (reason: string, source: Source): Fault => ({
    id: "override",
    sentence: say(`The incident was closed with no proof of recovery, for the reason ${quote(reason)}`, source),
    task: isSettled ? undefined : "Confirm on a metric that the service has recovered",
    topic: /overrid|proof|prove|verif/i,
  });
  const logged = momentsOf(record, "incident_resolved_override");
  if (logged.length === 0 && ending?.override) return [fault(ending.override, ending.source)];
  return logged.map((at) => fault(at.reason ?? "", at));
}

const reopenings = ({ record }: Story): Fault[] =>
  momentsOf(record, "incident_reopened", "relapsed").map((moment) => ({
    id: "reopened",
    sentence: say(
      `${moment.kind === "relapsed" ? "The trouble came back" : "The incident had to be reopened"}: ${quote(moment.reason ?? moment.summary)}`,
      moment,
    ),
    task: "Find out why the trouble looked over when it was not",
    topic: /reopen|recur|root cause/i,
  }));

function theFault(story: Story, episode: Episode): Labelled {
  const { change, impact, noticed, guess } = episode;
  const cause = causeOf(episode);
  if (!cause) {
    const text = `${whatWasSeen(story, episode)}. The cause is not established`;
    return {
      label: "The fault",
      ...deny(story.record, text, noticed.source, impact?.symptom && impact, guess),
    };
  }
  const unnamed =
    change &&
    !cause.text.includes(shortRef(change.ref ?? change.id)) &&
    `${capitalised(priorChangeName(change))} brought it in: `;
  return { label: "The fault", ...say(`${unnamed || ""}${cause.text}`, ...cause.sources, change) };
}

/** A wait is worth a sentence when it is long, or a large part of a short incident. */
const SLOW = { always: 5 * MINUTE, least: 30_000, share: 0.2 };

function delays(episode: Episode): Fault[] {
  const whole = lengthOf(episode)?.ms ?? 0;
  const delay = (id: string, span: Span | undefined, text: (length: string) => string, task?: string): Fault[] =>
    span && (span.ms >= SLOW.always || span.ms >= Math.max(SLOW.least, whole * SLOW.share))
      ? [
          {
            id,
            sentence: say(text(formatDuration(span.ms)), ...span.sources),
            task: span.ms >= SLOW.always ? task : undefined,
            topic: /on.call|escalat|approv|page/i,
          },
        ]
      : [];
  return [
    ...delay("detection", timeToDetect(episode), (length) => `The trouble went unnoticed for ${length}`),
    ...delay(
      "acknowledgement",
      timeToAcknowledge(episode),
      (length) => `No person responded for ${length}`,
      "Make this alert page whoever is on call, and escalate when nobody answers",
    ),
    ...delay(
      "approval",
      timeAwaitingApproval(episode),
      (length) => `The remedy waited ${length} for approval`,
      "Make sure that an approver can be reached at all hours",
    ),
  ];
}

/** The fault, then the time lost, then what failed in the response. */
export const wentWrong = (story: Story): Fault[] => [
  ...story.episodes.flatMap((episode) => {
    const own = [{ id: "cause", sentence: theFault(story, episode) }, ...delays(episode)];
    const label = `Episode ${episode.number}`;
    return story.episodes.length > 1 ? own.map((fault) => ({ ...fault, sentence: { ...fault.sentence, label } })) : own;
  }),
  ...story.changes.flatMap((change) => [...faultsOfChange(change)]),
  ...[unloggedFailures, stepFaults, rollbackFaults, failedChecks, failedDiagnosis, overrides, reopenings].flatMap(
    (find) => find(story),
  ),
];
