// The action items that follow from the cause.
import { DEGRADED } from "../../incident/diagnosis/result.ts";
import type { Sentence } from "../../incident/postmortem/events.ts";
import { formatDuration, pluralize } from "../../lib/text.ts";
import { DAY } from "../../lib/time.ts";
import { latestDiagnosis } from "../cause.ts";
import { say } from "../citations.ts";
import { type Episode, isUnalerted } from "../episodes.ts";
import { momentsOf } from "../record/record.ts";
import type { Story } from "../story.ts";
import { clause, quote, signalName } from "../wording.ts";
import { actionName, priorChangeName } from "./phrases.ts";

export interface Task extends Sentence {
  /** The same in every version, so that an item keeps its owner. */
  id: string;
  /** Picks the team's principle that bears on it. */
  topic?: RegExp;
}

/** By the kind of cause. */
const GUARDS: Record<string, (blamed: string) => string> = {
  down: (blamed) => `Find out why ${blamed} went down, and make what calls it fail over or carry on without it`,
  slow: (blamed) => `Find out what slowed ${blamed}, and bound how long its callers will wait for it`,
  instance: (blamed) =>
    `Find out why one instance of ${blamed} failed, and make its readiness check fail then, so that it gets no requests`,
  traffic: (blamed) => `Give ${blamed} room for this much traffic, by autoscaling or by shedding load`,
  leak: (blamed) => `Find and fix the leak in ${blamed}`,
  saturation: (blamed) => `Find out what used up the capacity of ${blamed}, and give it headroom`,
  limit: (blamed) => `Restore the limit of ${blamed} that fell, and have changes to it reviewed`,
};

function mendTheCause({ record, title }: Story, episode: Episode): Sentence {
  const { cause, stated, change, noticed, impact } = episode;
  const fixed = momentsOf(record, "fix_reported").findLast(({ fix }) => fix?.proven);
  if (fixed?.fix) return say(`Review and ship the proven fix to ${clause(fixed.fix.files.join(", "), 120)}`, fixed);
  if (stated) return say(`Remove the cause, or guard against it: ${quote(stated.text, 160)}`, stated);
  if (!cause) {
    const sawNothing = impact && !impact.symptom && !impact.problem && !isUnalerted(episode);
    const otherwise = sawNothing ? ", or correct the alert if it was a false alarm" : "";
    return say(`Find the cause of ${quote(title, 160)}${otherwise}`, noticed.source);
  }
  const blamed = change ? priorChangeName(change) : cause.change && `the change ${cause.change}`;
  if (blamed)
    return say(
      `Fix ${blamed} before it ships again, and add a test or a canary check that would have stopped it`,
      cause,
      change,
    );
  if (!cause.service) return say(`Remove the cause, or guard against it: ${quote(cause.statement, 160)}`, cause);
  if (cause.kind === "cluster" && cause.statement.startsWith(`${cause.service} `))
    return say(`Find out why ${clause(cause.statement, 160)}, and fix what led to it`, cause);
  const guard = GUARDS[cause.kind ?? ""]?.(cause.service);
  return say(guard ?? `Find and fix what made ${cause.service} fail`, cause);
}

function missingRemedy({ cause, stated, remedy, timeline }: Episode): Sentence | undefined {
  if (remedy?.type === "manual")
    return say(
      `Turn ${actionName(remedy)} into a configured action or a playbook, so that it is one approval away next time`,
      remedy,
    );
  const wasOffered = timeline.some(({ kind }) => kind === "action_proposed");
  const known = stated ?? cause;
  return known && !remedy && !wasOffered
    ? say("Write a playbook for this cause, as no remedy was ready for it", known)
    : undefined;
}

const historyOf = (ms: number): string =>
  ms > 6.9 * DAY
    ? "the week before"
    : `the ${formatDuration(ms)} of earlier history${ms < DAY ? ", which is too little to judge by" : ""}`;

/** What came of testing an alert on the cause's own signal. */
export function backtestResult({ impact, cause }: Episode): Sentence | undefined {
  if (!impact?.backtest || !cause) return undefined;
  const { signal, historyMs, rule, problem } = impact.backtest;
  if (problem)
    return say(`No alert rule on ${signal} was tried, as its history could not be read: ${clause(problem)}`, impact);
  if (!rule)
    return say(
      `No alert rule on ${signal} would have fired sooner without false alarms in ${historyOf(historyMs)}`,
      impact,
    );
  const falsely =
    rule.falseAlarms === 0 ? "never have fired falsely" : `have fired falsely ${pluralize(rule.falseAlarms, "time")}`;
  return say(
    `This rule on ${signal} would have fired ${formatDuration(rule.earlierMs)} earlier, and would ${falsely} in ${historyOf(historyMs)}`,
    impact,
  );
}

function monitoring({ title }: Story, { impact, cause, timeline, noticed, number }: Episode): Sentence | undefined {
  const { signal, rule } = impact?.backtest ?? {};
  const isAlerted = !isUnalerted({ number, timeline });
  if (rule && cause) {
    // Two rules on one signal would page twice.
    const mayExist = isAlerted && impact?.symptom && signalName(impact.symptom) === signal;
    const instead = mayExist ? ", in place of any rule that watches the same" : "";
    return say(
      `Add the alert rule ${rule.name} on ${signal}, which would have fired ${formatDuration(rule.earlierMs)} earlier${instead}`,
      impact,
    );
  }
  return !isAlerted
    ? say(`Add an alert that would have caught ${quote(title, 160)} before a person did`, noticed.source)
    : undefined;
}

function unreadProvider({ record }: Story): Task[] {
  const latest = latestDiagnosis(record);
  const unread = /(\S+) could not (?:be )?read/.exec(
    latest?.hypotheses.find(({ id }) => id === DEGRADED)?.statement ?? "",
  )?.[1];
  const text = `Find out why the diagnosis could not read ${unread}, and close that blind spot`;
  return unread
    ? [{ id: "blind-spot", topic: /monitor|observab/i, ...say(text, `${latest?.citation}#${DEGRADED}`) }]
    : [];
}

/** An incident that was called off has no cause to prevent. */
export function prevention(story: Story): Task[] {
  if (story.status === "aborted") return [];
  const ofEpisodes = story.episodes.flatMap((episode) => {
    const task = (id: string, topic: RegExp, sentence: Sentence | undefined): Task[] =>
      sentence ? [{ id: episode.number > 1 ? `${id}-${episode.number}` : id, topic, ...sentence }] : [];
    return [
      ...task(
        episode.cause || episode.stated ? "cause" : "cause-unknown",
        /deploy|releas|canary|root cause|depend/i,
        mendTheCause(story, episode),
      ),
      ...task("remedy", /playbook|runbook|automat/i, missingRemedy(episode)),
      ...task("monitor", /monitor|alert|observab|\bSLO/i, monitoring(story, episode)),
    ];
  });
  return [...ofEpisodes, ...unreadProvider(story)];
}
