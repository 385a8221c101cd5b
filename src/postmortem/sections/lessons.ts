// Contributing factors, what went well and what went wrong. They name actions and systems, never people.

import { MINUTE } from "../../incident/basics.ts";
import { DEGRADED } from "../../incident/diagnosis/result.ts";
import type { Sentence } from "../../incident/postmortem/events.ts";
import { type Source, say } from "../citations.ts";
import { groupedBy, type Line, momentsOf } from "../record.ts";
import type { Change, Story } from "../story.ts";
import { clause, clockOf, quote, timeOf } from "../wording.ts";
import { describeRecovery } from "./overview.ts";

type Step = Line<"runbook-execution.jsonl">;

const STEP_TROUBLE: Record<string, string> = {
  precondition_failed: "did not start, as its precondition failed",
  execution_failed: "failed",
  postcondition_failed_no_rollback: "failed its postcondition and had no rollback",
  rollback_failed: "failed, and so did its rollback",
  recovered_via_rollback: "failed and was rolled back",
  escalated: "had to be escalated",
};

const stepName = ({ stepNumber, runbookName, title }: Step): string =>
  `${stepNumber} of the playbook ${clause(runbookName)}${title ? `, ${quote(title)},` : ""}`;
const troubleWith = (step: Step): string =>
  `Step ${stepName(step)} ${STEP_TROUBLE[step.status]}${because(step.detail)}`;
const because = (reason: string | undefined): string => (reason ? `: ${clause(reason)}` : "");
const named = ({ id, description }: Change): string => `${id}, ${quote(description, 160)},`;
const closed = (name: string): string => name.replace(/,$/, "");

const failedSteps = ({ record }: Story): Step[] => record.steps.filter(({ status }) => status in STEP_TROUBLE);

function failedRollbacks({ record, changes }: Story): { id: string; sentence: Sentence }[] {
  const logged = record.rollbacks.filter(({ status }) => status === "rolled-back-failed");
  const unlogged = changes.filter(
    ({ id, last }) => last.status === "rolled-back-failed" && !logged.some((row) => row.originalChangeId === id),
  );
  return [
    ...groupedBy(logged, (row) => row.originalChangeId).map(({ last, rows }) => ({
      id: last.originalChangeId,
      sentence: say(
        `The rollback of ${last.originalChangeId}, ${quote(last.inverseDescription)}, did not succeed${because(last.errorMessage)}`,
        ...rows,
      ),
    })),
    ...unlogged.map((change) => ({
      id: change.id,
      sentence: say(`The rollback of ${named(change)} did not succeed`, change.last),
    })),
  ];
}

function blindSpots({ record, opening }: Story): Sentence[] {
  const degraded = record.diagnoses.flatMap(({ citation, hypotheses }) =>
    hypotheses
      .filter(({ id }) => id === DEGRADED)
      .map(({ statement }) => say(`The diagnosis had a blind spot: ${clause(statement)}`, `${citation}#${DEGRADED}`)),
  );
  const unverifiable = momentsOf(record, "recovery_checked")
    .filter(({ outcome }) => outcome === "unverifiable")
    .map((check) => say(`Monitoring could not show whether the service had recovered${because(check.reason)}`, check));
  const [created] = momentsOf(record, "incident_opened");
  const noAlert = created?.source === "human" && momentsOf(record, "alert_fired").length === 0;
  const verifier = record.isNative ? undefined : record.incident.resolutionEvidence?.reason;
  return [
    ...(noAlert ? [say("A person opened the incident, and no alert joined it", opening)] : []),
    ...(/^(?:NO_PROVIDER|MCP_ERROR)$/.test(verifier ?? "")
      ? [say(`Monitoring could not be read to verify recovery: ${verifier}`, "incident.json")]
      : []),
    ...groupedBy([...degraded, ...unverifiable], ({ text }) => text).map(({ first }) => first),
  ];
}

export function contributingFactors(story: Story): Sentence[] {
  const checks = momentsOf(story.record, "action_checked").filter(
    ({ outcome }) => outcome?.startsWith("precondition") && !outcome.endsWith("pass"),
  );
  const aborted = momentsOf(story.record, "action_aborted").filter(
    ({ type, summary }) => !type && /precondition/i.test(summary),
  );
  return [
    ...failedSteps(story).map((step) => say(troubleWith(step), step)),
    ...[...checks, ...aborted].map((check) => say(clause(check.summary), check)),
    ...failedRollbacks(story).map(({ sentence }) => sentence),
    ...story.observations
      .filter(({ verified }) => !verified)
      .map((row) => say(`This observation was never confirmed: ${quote(row.observation)}`, row)),
    ...blindSpots(story),
  ];
}

function disproved({ record, leading }: Story): Sentence[] {
  if (record.isNative) {
    const verdicts = momentsOf(record, "loop_ended", "hypothesis_ruled_out", "hypothesis_confirmed").filter(
      ({ outcome }) => outcome !== "unsettled",
    );
    return groupedBy(verdicts, ({ cause }) => cause?.statement ?? "")
      .map(({ last }) => last)
      .filter(({ kind, outcome }) => kind === "hypothesis_ruled_out" || outcome === "disproved")
      .map((moment) =>
        say(
          `The hypothesis ${quote(moment.cause?.statement ?? "")} was ${moment.outcome === "disproved" ? "tested and disproved" : "ruled out"}`,
          moment,
        ),
      );
  }
  const noted = (record.files.get("hypotheses.md") ?? "").split("\n").flatMap((line, index) => {
    const statement = /^[\s*-]*Disproved:\**(.+)/i.exec(line)?.[1];
    return statement ? [say(`A hypothesis was disproved: ${clause(statement)}`, `hypotheses.md#L${index + 1}`)] : [];
  });
  const latest = record.diagnoses.at(-1);
  const contradicted = (latest?.hypotheses ?? [])
    .filter(({ id, contradictingEvidence }) => id !== leading?.id && contradictingEvidence.length > 0)
    .map(({ id, statement, contradictingEvidence: [against] }) =>
      say(
        `The hypothesis ${quote(statement)} was tested, and contradicted by ${quote(against?.snippet ?? "")}`,
        `${latest?.citation}#${id}`,
      ),
    );
  return [...noted, ...contradicted];
}

export function wentWell(story: Story): Sentence[] {
  const { record, changes, recovery } = story;
  const failedAfter = new Set(
    momentsOf(record, "action_checked")
      .filter(({ outcome }) => /^postcondition (?!pass)/.test(outcome ?? ""))
      .map(({ actionId }) => actionId),
  );
  const remedies = changes.filter(({ type }) => !/^(?:rollback|manual)/.test(type));
  return [
    ...disproved(story),
    ...record.steps
      .filter(({ status }) => status === "success")
      .map((step) => say(`Step ${stepName(step)} succeeded`, step)),
    ...record.steps
      .filter(({ status }) => status === "recovered_via_rollback")
      .map((step) => say(`Step ${stepName(step)} was cleanly undone`, step)),
    ...remedies
      .filter(({ id, last }) => last.status === "executed" && !failedAfter.has(id))
      .map((change) => say(`Action ${named(change)} ran without error`, change.last)),
    ...remedies
      .filter(({ last }) => last.status === "rolled-back")
      .map((change) => say(`Action ${named(change)} was cleanly undone`, change.last)),
    ...(recovery?.verified ? [describeRecovery(recovery)] : []),
  ];
}

/** Something that went wrong, and the action item that answers it. */
export interface Fault {
  /** The same in every version, so that an item keeps its owner. */
  id: string;
  sentence: Sentence;
  remedy: string;
  /** Picks the team's principle that bears on it. */
  topic: RegExp;
}

/** agent-bober records a precondition only for a playbook's step, and writes that row when the step ends. */
const hadPrecondition = ({ record }: Story, { precondition, executedAt }: Change): boolean =>
  record.isNative
    ? precondition === "pass"
    : record.steps.some(
        (step) =>
          step.preconditionResult === "pass" && Math.abs(timeOf(step.timestamp) - timeOf(executedAt)) <= 5 * MINUTE,
      );

const fault = (id: string, topic: RegExp, remedy: string, text: string, ...sources: Source[]): Fault => ({
  id,
  topic,
  remedy,
  sentence: say(text, ...sources),
});

function faultsOf(change: Change, story: Story): (Fault | false | undefined)[] {
  const { id, type, rows, last } = change;
  const name = named(change);
  const failed = rows.find(({ status }) => status === "failed");
  const unknown = rows.find(({ outcomeUnknown }) => outcomeUnknown) ?? (last.status === "pending" && last);
  const unmet = momentsOf(story.record, "action_checked").findLast(
    (check) => check.actionId === id && /^postcondition (?!pass)/.test(check.outcome ?? ""),
  );
  return [
    // A rollback that fails is told once, as a rollback.
    failed &&
      !unknown &&
      !type.startsWith("rollback") &&
      fault(
        `failed-${id}`,
        /rehears|staging|test|dry.run/i,
        `Find out why ${name} failed, and rehearse it`,
        `Action ${name} ${failed.result ?? "failed"}`,
        failed,
      ),
    unmet &&
      fault(
        `unmet-${id}`,
        /postcondition|verif/i,
        `Find out why ${name} did not have the effect that was expected`,
        `Action ${name} ran, but its postcondition was not met${because(unmet.reason)}`,
        unmet,
      ),
    unknown &&
      fault(
        `unknown-${id}`,
        /idempoten|unknown|crash|interrupt/i,
        `Find out what interrupted ${name} and check what it left behind`,
        `The outcome of action ${name} was unknown${last.status === "pending" ? "" : " until a person checked it"}`,
        unknown,
        last,
      ),
    type === "risky-action" &&
      !hadPrecondition(story, change) &&
      fault(
        `unchecked-${id}`,
        /precondition|check.* before|before.* check/i,
        `Add a precondition check to ${closed(name)}`,
        `The risky action ${name} ran with no passed precondition`,
        change,
      ),
  ];
}

export function wentWrong(story: Story): Fault[] {
  const { record, changes, ending } = story;
  const lineOf = ({ citation }: { citation: string }): string => citation.replace(/.*#L/, "");
  const overrides = record.isNative
    ? momentsOf(record, "incident_resolved_override").map((moment) => ({
        id: lineOf(moment),
        reason: moment.reason ?? "",
        source: moment,
      }))
    : ending?.override
      ? [{ id: "0", reason: ending.override, source: ending.source }]
      : [];
  const [undiagnosed] = momentsOf(record, "diagnosis_failed");
  return [
    ...changes.flatMap((change) => faultsOf(change, story)),
    ...failedSteps(story).map((step) =>
      fault(
        `step-${lineOf(step)}`,
        /playbook|runbook/i,
        `Repair step ${closed(stepName(step))}`,
        troubleWith(step),
        step,
      ),
    ),
    ...failedRollbacks(story).map(({ id, sentence }) => ({
      id: `rollback-${id}`,
      sentence,
      topic: /roll(?:ed)?.?back|undo|revers|revert/i,
      remedy: `Make the rollback of ${id} work, and rehearse it`,
    })),
    ...momentsOf(record, "recovery_checked")
      .filter(({ outcome }) => outcome === "failing")
      .map((check) =>
        fault(
          `failing-${lineOf(check)}`,
          /remed|mitigat|roll.?back/i,
          `Find out why the service was still failing at ${clockOf(check.timestamp)}`,
          `At ${clockOf(check.timestamp)} the metric had not recovered${because(check.reason)}`,
          check,
        ),
      ),
    undiagnosed &&
      fault(
        "undiagnosed",
        /diagnos/i,
        "Remove what kept the diagnosis from running",
        clause(undiagnosed.summary),
        undiagnosed,
      ),
    ...overrides.map(({ id, reason, source }) =>
      fault(
        `override-${id}`,
        /overrid|proof|prove|verif/i,
        "Give this service a recovery metric that lets such an incident close on proof",
        `The incident was closed by override, with no proof of recovery: ${quote(`SKIP_METRIC_VERIFY: ${reason.replace(/.*SKIP_METRIC_VERIFY:\s*/, "")}`)}`,
        source,
      ),
    ),
    ...momentsOf(record, "incident_reopened").map((moment) =>
      fault(
        `reopened-${lineOf(moment)}`,
        /reopen|recur|root cause/i,
        "Find out why the incident looked resolved when it was not",
        `The incident had to be reopened: ${quote(moment.reason ?? "")}`,
        moment,
      ),
    ),
  ].filter((found) => typeof found === "object");
}
