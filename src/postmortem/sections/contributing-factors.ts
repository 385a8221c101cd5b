import { DEGRADED } from "../../incident/diagnosis/result.ts";
import { contentWords } from "../../incident/diagnosis/similarity.ts";
import type { Sentence } from "../../incident/postmortem/events.ts";
import { uniqBy } from "../../lib/collections.ts";
import { formatDuration } from "../../lib/text.ts";
import { deny, say } from "../citations.ts";
import { type Line, momentsOf, type Source } from "../record/record.ts";
import type { Story } from "../story.ts";
import { timeOf } from "../timestamps.ts";
import { clause, namesIn, quote } from "../wording.ts";
import { because, describeFailedStep, failedRollbacks, failedSteps, withActionNames } from "./phrases.ts";

const COMMON = /^(?:.{1,2}|back|this|that|after|again|still|not|now|but|all|our|one|roll|maybe|looks?)$/;

const failedPreconditions = ({ record }: Story): Sentence[] =>
  momentsOf(record, "action_checked")
    .filter(({ stage, outcome }) => stage === "precondition" && outcome !== "pass")
    .map((moment) => say(clause(withActionNames(record, moment.summary)), moment));

function blindSpots({ record, opening, episodes }: Story): Sentence[] {
  const blind = (what: string): string => `Monitoring had a blind spot: ${what}`;
  const blamed = episodes.map(({ cause }) => cause?.service);
  /** A log that was only quiet, of a service that turned out not to be the cause, made nothing worse. */
  const isHarmless = (statement: string): boolean =>
    !/could not|too many/.test(statement) &&
    statement.includes(" has no line ") &&
    blamed.every((service) => service && !namesIn(statement).includes(service));
  const spots = record.diagnoses.flatMap(({ citation, hypotheses }) =>
    hypotheses
      .filter(({ id, statement }) => id === DEGRADED && !isHarmless(statement))
      .map(({ statement }) =>
        say(blind(clause(statement.replace(/^Monitoring degraded: /, ""))), `${citation}#${DEGRADED}`),
      ),
  );
  for (const check of momentsOf(record, "recovery_checked").filter(({ outcome }) => outcome === "unverifiable")) {
    spots.push(say(`Monitoring could not show whether the service had recovered${because(check.reason)}`, check));
  }
  const [opened] = momentsOf(record, "incident_opened");
  if (opened?.source === "human" && momentsOf(record, "alert_fired").length === 0) {
    spots.unshift(deny(record, blind("a person opened the incident, and no alert fired for it"), opening));
  }
  for (const { impact } of episodes) {
    const { signal, rule } = impact?.backtest ?? {};
    if (rule)
      spots.push(
        say(
          `Monitoring was late: an alert on ${signal} could have fired ${formatDuration(rule.earlierMs)} sooner`,
          impact,
        ),
      );
  }
  if (record.unverifiable) {
    spots.push(say(`Monitoring could not be read to verify recovery: ${record.unverifiable}`, "incident.json"));
  }
  return uniqBy(spots, ({ text }) => text);
}

/** One that a diagnosis took up, or whose own words turn up in a change that was made after it. */
function steered(
  { record, changes, title, episodes }: Story,
  { observation, timestamp }: Line<"observations.jsonl">,
): Source {
  const known = contentWords(
    [title, record.incident.service, ...episodes.map(({ cause }) => cause?.service)].join(" "),
  );
  const own = [...contentWords(observation)].filter((word) => !known.has(word) && !COMMON.test(word));
  const quoted = record.diagnoses.find(({ hypotheses }) =>
    hypotheses.some(({ supportingEvidence }) =>
      supportingEvidence.some(({ snippet }) => snippet.includes(observation.slice(0, 60))),
    ),
  );
  return (
    quoted ??
    changes.find(
      ({ description, executedAt }) =>
        timeOf(executedAt) >= timeOf(timestamp) && own.some((word) => contentWords(description).has(word)),
    )
  );
}

export const contributingFactors = (story: Story): Sentence[] => [
  ...failedSteps(story.record).map(describeFailedStep),
  ...failedPreconditions(story),
  ...failedRollbacks(story).map(({ sentence }) => sentence),
  ...story.observations
    .filter(({ verified }) => !verified)
    .flatMap((row) => {
      const followed = steered(story, row);
      return followed
        ? say(`An observation that was never confirmed steered the response: ${quote(row.observation)}`, row, followed)
        : [];
    }),
  ...blindSpots(story),
];
