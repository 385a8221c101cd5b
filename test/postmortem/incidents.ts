// Logs for the record's tests, parsed as the store would parse them.
import { exportFiles } from "../../src/postmortem/record/export.ts";
import { parseEvent } from "../../src/store/incident-rows.ts";

export const ID = "inc-20260504-checkout-errors";
export const at = (minute) => new Date(Date.UTC(2026, 4, 4, 14, 0) + minute * 60_000).toISOString();

const person = (name) => ({ kind: "person", id: `U${name.toUpperCase()}`, name });
export const [approver, responder] = [person("approver"), person("responder")];

/** Facts a minute apart. `by` is the actor, and `author` is who made a diagnosis. */
export const logOf = (facts) =>
  facts
    .flat()
    .map(({ by = { kind: "system" }, author, ...fact }, index) =>
      parseEvent({ ...fact, by: author, actor: by, seq: index + 1, at: at(index) }),
    );

export const filesOf = (facts, artifacts = {}) =>
  exportFiles(ID, logOf(facts), new Map(Object.entries({ ...ARTIFACTS, ...artifacts })));

/** With each footnote in the place of its mark. */
export function inline(markdown) {
  const notes = new Map([...markdown.matchAll(/^(\[\^\d+\]): (.*)$/gm)].map(([, mark, note]) => [mark, note]));
  return markdown.replace(/^\[\^\d+\]: .*\n/gm, "").replace(/ ?(\[\^\d+\])/g, (_, mark) => ` ${notes.get(mark)}`);
}

export const section = (markdown, heading) => markdown.split(/^## /m).find((part) => part.startsWith(heading)) ?? "";

export const opened = {
  type: "incident_opened",
  title: "Checkout errors above 5%",
  severity: "sev2",
  private: false,
  by: { kind: "monitoring" },
};

export const observed = (observationId, text, confirmed) => [
  { type: "observation_recorded", observationId, text, files: [], by: responder },
  ...(confirmed ? [{ type: "observation_confirmed", observationId, text, by: approver }] : []),
];

export const deployed = (minute, ref) => ({
  timestamp: at(minute),
  kind: "deploy",
  service: "checkout",
  ref,
  description: `Release ${ref}`,
});

export const BAD_DEPLOY = {
  id: "h1",
  statement: "Release v2.4.1 shrank the connection pool.",
  confidence: "high",
  supportingEvidence: [
    { source: "changes:webhook", path: "evidence/2.json", snippet: "deploy v2.4.1 of checkout" },
    { source: "logs:loki", path: "evidence/1.json", snippet: "pool exhausted (412 times)" },
  ],
  contradictingEvidence: [],
};
export const SLOW_DATABASE = {
  ...BAD_DEPLOY,
  id: "h2",
  statement: "The database was slow",
  confidence: "low",
  supportingEvidence: [],
};

export const diagnosed = (diagnosisId, ...hypotheses) => ({
  type: "diagnosis_completed",
  run: 1,
  diagnosis: {
    diagnosisId,
    incidentId: ID,
    timestamp: at(5),
    summary: "",
    hypotheses,
    nextActions: [],
    corrections: [],
  },
});

export const ruled = (verdict, diagnosisId, { id, statement }) => ({
  type: `hypothesis_${verdict}`,
  diagnosisId,
  hypothesisId: id,
  statement,
  by: responder,
});

/** `exitCode: null` leaves the outcome unknown. */
export function acted(actionId, description, { exitCode = 0, checked = true, ...more } = {}) {
  const command = `kubectl rollout undo deploy/${actionId} | tee log`;
  const inverse = { description: "Deploy it again", command: `deploy ${actionId}` };
  return [
    { type: "action_proposed", actionId, proposal: { description, reasoning: "", command, inverse, ...more } },
    ...(checked ? [{ type: "action_checked", actionId, stage: "precondition", status: "pass", detail: "" }] : []),
    { type: "action_approved", actionId, by: approver },
    { type: "action_started", actionId, command, inverse },
    exitCode === null
      ? { type: "action_outcome_unknown", actionId }
      : { type: "action_finished", actionId, result: { exitCode, timedOut: false, output: "", durationMs: 900 } },
  ];
}

const criteria = {
  metricName: "error_ratio",
  threshold: 0.05,
  comparison: "lt",
  windowMinutes: 5,
  provider: "prometheus",
};
const ARTIFACTS = {
  "evidence/1.json": '{"output": "pool exhausted (412 times)"}',
  "resolution-evidence/1.json": JSON.stringify({ criteria, samples: [{ value: 0.004 }], allSamplesPassed: true }),
};

export const recovered = [
  { type: "recovery_watched", criteria },
  {
    type: "recovery_checked",
    verdict: "recovered",
    reason: "it stayed below 0.05",
    observedValue: 0.004,
    evidencePath: "resolution-evidence/1.json",
  },
];
export const resolved = { type: "status_changed", from: "monitoring", to: "resolved", by: approver };
export const written = (revision, more = {}) => ({
  type: "postmortem_written",
  revision,
  path: `postmortems/${revision}.md`,
  summary: [],
  ...more,
});

export const EVENTFUL = [
  opened,
  {
    type: "alert_fired",
    alert: { source: "generic", key: "k", title: "Checkout errors", severity: "sev2", startedAt: at(-3), labels: {} },
  },
  {
    type: "changes_noted",
    changes: [deployed(-45, "v2.3.9"), deployed(-20, "v2.4.1"), { ...deployed(-2, "new-banner"), kind: "flag" }],
  },
  { type: "lead_assigned", lead: responder, by: responder },
  observed("o1", "One in five checkouts fails in the EU.", true),
  observed("o2", "Maybe DNS?"),
  diagnosed("d1", BAD_DEPLOY, SLOW_DATABASE),
  ruled("ruled_out", "d1", SLOW_DATABASE),
  {
    type: "playbook_step_ended",
    runbookName: "error-spike",
    stepNumber: 2,
    title: "Drain the node",
    preconditionResult: "fail",
    postconditionResult: "not_run",
    status: "precondition_failed",
  },
  acted("a1", "Restart checkout", { exitCode: 1, checked: false }),
  observed("o3", "Still failing after the restart", true),
  acted("a2", "Scale checkout to 12"),
  acted("a3", "Undo a2", { undoesId: "a2" }),
  acted("a4", "Roll checkout back to v2.3.9"),
  recovered,
  resolved,
];

export const lines = (...rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");
const inverse = { description: "Turn the flag back on" };

/** A folder in agent-bober's format, with none of Sitrep's fields. */
export const FOREIGN = new Map(
  Object.entries({
    "incident.json": JSON.stringify({
      incidentId: ID,
      symptom: "500 errors on checkout",
      createdAt: at(0),
      status: "resolved",
      severity: "S2",
      resolvedAt: at(30),
      resolutionEvidence: {
        verified: true,
        observedValue: 0.004,
        evidencePath: "/elsewhere/resolution-evidence/1.json",
      },
    }),
    "timeline.jsonl": lines(
      { timestamp: at(0), eventKind: "incident_created", source: "system", summary: "Incident created" },
      { timestamp: at(9), eventKind: "change_recorded", source: "deployer", summary: "Turned the flag off" },
      { timestamp: at(30), eventKind: "incident_resolved", source: "system", summary: "Resolved" },
    ),
    "observations.jsonl": lines({
      timestamp: at(1),
      phase: 1,
      observation: "Error rate is 12%",
      source: "datadog",
      verified: true,
    }),
    "actions.jsonl": "",
    "changelog.jsonl": lines(
      {
        id: "deploy-881",
        type: "deploy",
        executedAt: at(-10),
        description: "New checkout flow",
        inverse,
        status: "executed",
      },
      ...["pending", "executed"].map((status) => ({
        id: "c1",
        type: "risky-action",
        executedAt: at(9),
        description: "Turn the flag off",
        inverse,
        status,
      })),
    ),
    "runbook-execution.jsonl": "",
    "hypotheses.md": "Open: DNS\nDisproved: the CDN served stale pages\n",
    "diagnoses/z-first.json": JSON.stringify({ diagnosisId: "z-first", timestamp: at(2), hypotheses: [SLOW_DATABASE] }),
    "diagnoses/a-second.json": JSON.stringify({
      diagnosisId: "a-second",
      timestamp: at(6),
      hypotheses: [SLOW_DATABASE, BAD_DEPLOY],
    }),
    "resolution-evidence/1.json": ARTIFACTS["resolution-evidence/1.json"],
  }),
);

export const overridden = { ...resolved, override: "SKIP_METRIC_VERIFY: Prometheus is down" };
export const reopened = {
  type: "status_changed",
  from: "resolved",
  to: "investigating",
  reason: "it is back",
  by: responder,
};
