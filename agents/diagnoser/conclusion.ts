// Takes what Claude hands in through the rules.
import { type ServiceActions, settingsFor } from "../../src/incident/actions/service-actions.ts";
import type { TimeWindow } from "../../src/incident/basics.ts";
import type { Claim, Findings, Quote } from "../../src/incident/diagnosis/findings.ts";
import type { Assessment, Cause, TemplateUse, ToolResult } from "../../src/incident/diagnosis/result.ts";
import { enforceEvidence } from "../../src/incident/diagnosis/rules.ts";
import { arrivalsOf, namesRef, serviceNames } from "../../src/incident/diagnosis/subject.ts";
import type { MetricSource } from "../../src/incident/ports.ts";
import { withConfiguredCriteria } from "../../src/incident/recovery/configured.ts";
import type { Criteria } from "../../src/incident/recovery/criteria.ts";
import { messageOf } from "../../src/lib/errors.ts";
import { abridge } from "../../src/lib/text.ts";
import { after, MINUTE } from "../../src/lib/time.ts";
import type { FirstAnswer } from "./first-answer.ts";
import { measuredOnset } from "./snapshot-brief.ts";

export interface Grounds {
  first: FirstAnswer;
  stored: readonly ToolResult[];
  ruledOut: readonly Cause[];
  serviceActions: ServiceActions;
  metrics: ReadonlyMap<string, MetricSource>;
  isSafe(command: string): boolean;
  /** Why Sitrep may not run this read-only command on the model's word, if it may not. */
  objectToRunning(command: string): string | undefined;
  signal: AbortSignal;
}

/** A metric is read far enough back for one that is sampled seldom, and closely enough for one that has just begun. */
const READ_MINUTES = [15, 1];

/** Says in the claim's fields what its words leave to the reader, so that leaving a field out avoids no rule. */
function spelledOut(claim: Claim, first: FirstAnswer): Claim {
  const { snapshot, findings } = first;
  const names = serviceNames(snapshot);
  const { statement, instance } = claim;
  const mentioned = snapshot.changes.find(
    ({ ref }) => /\p{L}/u.test(ref) && /[\d_.-]/.test(ref) && namesRef(statement, ref),
  );
  const change = claim.change || ((claim.kind ?? "change") === "change" ? mentioned?.ref : undefined);
  const service = claim.service
    ? names.resolve(claim.service)
    : ((change && arrivalsOf(snapshot, change)[0]?.service) ?? names.namedIn(statement)[0] ?? snapshot.alert.service);
  const triaged = findings.hypotheses.find((other) => other.service === service && !other.change && !other.instance);
  // A later onset would let a later change take the blame.
  const measured = measuredOnset(first, service);
  return {
    ...claim,
    service,
    change,
    kind: claim.kind ?? (change ? "change" : instance ? "instance" : triaged?.kind),
    onset: claim.onset && Date.parse(claim.onset) < Date.parse(measured) ? claim.onset : measured,
  };
}

async function objectToCriteria(criteria: Criteria, { metrics, signal }: Grounds): Promise<string | undefined> {
  const source = metrics.get(criteria.provider);
  if (!source) {
    const known = metrics.size > 0 ? `there is ${[...metrics.keys()].join(", ")}` : "there is none";
    return `“${abridge(criteria.provider, 60)}” is not a metrics provider (${known})`;
  }
  const lastMinutes = (minutes: number): TimeWindow => ({
    start: after(new Date(), -minutes * MINUTE).toISOString(),
    end: new Date().toISOString(),
  });
  for (const query of [criteria.metricName, criteria.trafficQuery ?? []].flat()) {
    try {
      const series = await Promise.all(
        READ_MINUTES.map((minutes) => source.series(query, lastMinutes(minutes), signal)),
      );
      if (series.flat().every(({ samples }) => samples.length === 0)) return `“${abridge(query, 80)}” has no data`;
    } catch (error) {
      signal.throwIfAborted();
      return `“${abridge(query, 80)}” could not be read (${abridge(messageOf(error), 160)})`;
    }
  }
  return undefined;
}

const versionsIn =
  (serviceActions: ServiceActions) =>
  ({ service, name, parameters }: TemplateUse): string[] => {
    const declared = settingsFor(serviceActions, service).actions[name]?.parameters ?? {};
    return Object.entries(parameters).flatMap(([key, value]) => (declared[key]?.from ? value : []));
  };

/** Whether any of the quotes would count for the cause. */
export function isSupported(cause: Cause, quotes: Quote[], first: FirstAnswer, stored: readonly ToolResult[]): boolean {
  const claim = spelledOut(
    { ...cause, confidence: "low", supportingEvidence: quotes, contradictingEvidence: [] },
    first,
  );
  const findings = { summary: cause.statement, hypotheses: [claim], nextActions: [] };
  const [judged] = enforceEvidence(findings, stored, { snapshot: first.snapshot }).hypotheses;
  return judged?.supportingEvidence.some(({ discounted }) => !discounted) ?? false;
}

/** What stands of Claude's findings, and all that it would need to know to mend the rest. */
export async function assessConclusion(
  submitted: Findings,
  grounds: Grounds,
): Promise<{ assessment: Assessment; feedback: string[] }> {
  const { first, stored, ruledOut, serviceActions, isSafe } = grounds;
  const { snapshot } = first;
  const unreadable = submitted.resolutionCriteria && (await objectToCriteria(submitted.resolutionCriteria, grounds));
  const steps = submitted.nextActions.map((next) => ({
    next,
    objection: next.blastRadius === "safe" && next.command && grounds.objectToRunning(next.command),
  }));
  const findings = {
    ...submitted,
    nextActions: steps.flatMap(({ next, objection }) => (objection ? [] : next)),
    hypotheses: submitted.hypotheses.map((claim) => spelledOut(claim, first)),
    resolutionCriteria: unreadable ? undefined : submitted.resolutionCriteria,
  };
  const details: string[] = [];
  const assessment = enforceEvidence(withConfiguredCriteria(findings, serviceActions, snapshot.alert.service), stored, {
    snapshot,
    byModel: true,
    ruledOut,
    isSafe,
    refsIn: versionsIn(serviceActions),
    explain: (detail) => details.push(detail),
  });
  const corrections = [
    ...assessment.corrections,
    ...steps.flatMap(({ next, objection }) =>
      objection ? `Held back “${abridge(next.command ?? "", 120)}”. ${objection}` : [],
    ),
    ...(unreadable ? [`Dropped the recovery criteria: ${unreadable}.`] : []),
  ];
  return { assessment: { ...assessment, corrections }, feedback: [...corrections, ...details] };
}
