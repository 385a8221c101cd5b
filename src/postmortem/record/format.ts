// The files of an incident folder. Each schema starts with agent-bober's fields; the optional ones after are Sitrep's.
import { z } from "zod";
import { Edition } from "../../incident/postmortem/events.ts";
import { Comparison } from "../../incident/recovery/criteria.ts";
import { Unit } from "../../incident/snapshot.ts";

/** Each file's text, by its path in the folder. */
export type Files = ReadonlyMap<string, string>;

const text = z.string().optional();
/** The line of the timeline that gave rise to a row. */
const seq = z.int().optional();

/** On `rolled-back-failed`: the undo was rejected or lapsed, and so was never tried. */
const undoNotRun = z.boolean().optional();

export const IncidentFile = z.object({
  incidentId: z.string(),
  symptom: z.string(),
  createdAt: z.string(),
  status: z.string(),
  severity: text,
  resolvedAt: text,
  resolutionCriteria: text,
  resolutionEvidence: z
    .object({
      verified: z.boolean(),
      observedValue: z.number().optional(),
      sampledAt: text,
      evidencePath: text,
      reason: text,
      hint: text,
      override: z.object({ reason: z.string(), at: z.string() }).optional(),
    })
    .optional(),
  service: text,
  lead: text,
});
export type IncidentFile = z.infer<typeof IncidentFile>;

const Blamed = z.object({ statement: z.string(), service: text, change: text });

const CodeFix = z.object({
  id: z.string(),
  rootCause: z.string(),
  files: z.array(z.string()),
  change: z.string(),
  proven: z.boolean(),
  /** In percent. */
  confidence: z.number(),
  risks: z.array(z.string()),
});

export const ROWS = {
  "timeline.jsonl": z.object({
    timestamp: z.string(),
    eventKind: z.string(),
    source: z.string().default("system"),
    summary: z.string(),
    refPath: text,
    seq,
    /** Sitrep's own name for the event. */
    type: text,
    actor: text,
    severity: text,
    status: text,
    lead: text,
    /** When the alert's condition began. */
    startedAt: text,
    description: text,
    actionId: text,
    stage: text,
    outcome: text,
    reason: text,
    observedValue: z.number().optional(),
    diagnosisId: text,
    hypothesisId: text,
    mergedFrom: text,
    /** When the merged incident was alerted to, or opened. */
    noticedAt: text,
    /** Of the rows with one, the last stands. */
    correctionId: text,
    cause: Blamed.optional(),
    fix: CodeFix.optional(),
    followUp: z
      .object({ id: z.string(), text, change: text, owner: text, due: text, done: z.boolean().optional() })
      .optional(),
    service: text,
    alert: text,
    episode: z.int().optional(),
  }),
  /** A row whenever something is learnt of one period of trouble. Of the rows with one number, the last stands. */
  "episodes.jsonl": z.object({
    episode: z.int(),
    firstSeq: z.int(),
    cause: z.object({ diagnosisId: z.string(), hypothesisId: z.string(), confirmed: z.boolean() }).optional(),
    recoveredAt: text,
    /** The changes that recovery followed. One made by hand has no id. */
    remedies: z.array(z.object({ id: text, description: z.string() })).default([]),
    seq,
  }),
  /** Of the rows with one id, the last stands. */
  "observations.jsonl": z.object({
    timestamp: z.string(),
    phase: z.int(),
    observation: z.string(),
    source: z.string(),
    verified: z.boolean(),
    seq,
    id: text,
    confirmedBy: text,
    deleted: z.boolean().optional(),
  }),
  "actions.jsonl": z.object({
    timestamp: z.string(),
    action: z.string(),
    blastRadius: z.string(),
    requiresApproval: z.boolean(),
    rationale: text,
    seq,
    id: text,
    command: text,
  }),
  /** Of the rows with one id, the last gives the status. */
  "changelog.jsonl": z.object({
    id: z.string(),
    type: z.string(),
    executedAt: z.string(),
    description: z.string(),
    inverse: z.object({ description: z.string(), command: text }).default({ description: "" }),
    status: z.string().default("executed"),
    seq,
    command: text,
    approvedBy: z.array(z.string()).optional(),
    precondition: text,
    /** Set when Sitrep stopped while the command ran. The status stays `pending` until a person settles it. */
    outcomeUnknown: z.boolean().optional(),
    undoNotRun,
    result: text,
    output: text,
    ref: text,
    service: text,
    url: text,
    /** The incident in which it was made, and what that one's checks found. */
    mergedFrom: text,
    postconditionUnmet: text,
    metricStillFailing: z.boolean().optional(),
  }),
  "runbook-execution.jsonl": z.object({
    timestamp: z.string(),
    runbookName: z.string(),
    stepNumber: z.int(),
    preconditionResult: z.string(),
    postconditionResult: z.string().default("not_run"),
    rollbackTriggered: z.boolean().optional(),
    status: z.string(),
    seq,
    title: text,
    detail: text,
  }),
  "rollback-execution.jsonl": z.object({
    timestamp: z.string(),
    originalChangeId: z.string(),
    inverseDescription: z.string(),
    status: z.string(),
    durationMs: z.number().default(0),
    errorMessage: text,
    undoNotRun,
    seq,
  }),
  "postmortem-versions.jsonl": Edition.extend({ seq: z.int() }),
} as const;

export type RowFile = keyof typeof ROWS;
export type Row<File extends RowFile> = z.infer<(typeof ROWS)[File]>;
export const ROW_FILES = Object.keys(ROWS) as RowFile[];

const Evidence = z.object({ source: z.string(), path: z.string().default(""), snippet: z.string().default("") });

export const DiagnosisFile = z.object({
  diagnosisId: z.string(),
  timestamp: z.string().default(""),
  hypotheses: z.array(
    Blamed.extend({
      id: z.string(),
      confidence: z.string(),
      kind: text,
      instance: text,
      onset: text,
      supportingEvidence: z.array(Evidence).default([]),
      contradictingEvidence: z.array(Evidence).default([]),
    }),
  ),
  seq,
  by: text,
  /** It says what the last answer by the same author said. */
  repeats: z.boolean().optional(),
});
export type DiagnosisFile = z.infer<typeof DiagnosisFile>;

export const MeasurementFile = z.object({
  verifiedAt: z.string().default(""),
  criteria: z.object({
    metricName: z.string(),
    threshold: z.number(),
    comparison: Comparison,
    windowMinutes: z.number(),
    provider: z.string().default(""),
    baselineComparison: z.enum(["absolute", "percent-of-baseline"]).optional(),
    baseline: z.number().optional(),
  }),
  samples: z.array(z.object({ value: z.number().optional() })).default([]),
  allSamplesPassed: z.boolean(),
});
export type MeasurementFile = z.infer<typeof MeasurementFile>;

/** What the metrics showed of one episode, measured when the postmortem was first due. */
export const ImpactFile = z.object({
  measuredAt: z.string(),
  /** Why there are no figures, if there are none. */
  problem: text,
  /** Beside this file, as a PNG. */
  hasChart: z.boolean().optional(),
  symptom: z
    .object({
      service: z.string(),
      metric: z.string(),
      meaning: text,
      unit: Unit.optional(),
      query: text,
      start: z.string(),
      /** Left out when it had not ended. */
      end: text,
      intermittent: z.boolean().optional(),
      usual: z.number(),
      peak: z.number(),
      peakAt: z.string(),
      requests: z.number().optional(),
      failed: z.number().optional(),
      slow: z.object({ requests: z.number(), overSeconds: z.number() }).optional(),
      /** For a service that was down, and so counted no failures itself. */
      caller: z.object({ service: z.string(), failed: z.number() }).optional(),
      /** In place of `caller`, a service that began to fail with it and is not known to call it. */
      meanwhile: z.object({ service: z.string(), failed: z.number() }).optional(),
      /** Instances were in trouble, but the traffic stayed and did not fail. */
      servedAsUsual: z.boolean().optional(),
      alsoHit: z.array(z.string()),
    })
    .optional(),
  /** An alert on the cause's own signal, run over the incident and the time before it. */
  backtest: z
    .object({
      signal: z.string(),
      historyMs: z.number(),
      /** Why no rule could be tried. */
      problem: text,
      /** Left out when no rule would have done better. */
      rule: z.object({ name: z.string(), yaml: z.string(), earlierMs: z.number(), falseAlarms: z.int() }).optional(),
    })
    .optional(),
});
export type ImpactFile = z.infer<typeof ImpactFile>;
export type Symptom = NonNullable<ImpactFile["symptom"]>;

/** The kinds of timeline row that are no event's own name. */
export type EventKind =
  | `incident_${"created" | "resolved" | "resolved_override" | "aborted" | "reopened"}`
  | `action_${"taken" | "aborted"}`
  | "change_recorded"
  | "runbook_step_executed"
  | "phase_transition";
