import { uniq } from "../../lib/collections.ts";
import { abridge, pluralize, truncate } from "../../lib/text.ts";
import type { Snapshot } from "../snapshot.ts";
import type { Claim, Findings } from "./findings.ts";
import { isAdvice, type Suggestion, vetActions } from "./next-actions.ts";
import { type Relevance, relevanceTo } from "./relevance.ts";
import {
  type Assessment,
  type Cause,
  Confidence,
  type Evidence,
  type Hypothesis,
  type TemplateUse,
  type ToolResult,
} from "./result.ts";
import { blamesAnother, isSameCause } from "./same-cause.ts";
import { isStoredRef, type Sources, sourceOf, sourcesIn } from "./sources.ts";
import { arrivalsOf, neighbourhood, serviceNames } from "./subject.ts";

export interface Constraints {
  /** The services, calls, changes and baselines that a claim is held against. */
  snapshot: Snapshot;
  /** The findings are the model's, and their words are marked so. */
  byModel?: boolean;
  ruledOut?: readonly Cause[];
  /** The classifier. Without it every command is risky. */
  isSafe?(command: string): boolean;
  /** The parameters of a configured action that name a version, where it was not code that filled them in. */
  refsIn?(use: TemplateUse): string[];
  /** Hears what an investigator needs to mend its findings, which is more than people are shown. */
  explain?(detail: string): void;
}

type Judged = Omit<Hypothesis, "id">;

interface Judging {
  stored: readonly ToolResult[];
  sources: Sources;
  relevance: Relevance;
  byModel?: boolean;
  correct(what: string): void;
  explain(detail: string): void;
}

const INCONCLUSIVE = "Inconclusive: no hypothesis is backed by stored evidence.";
const NONE_FOUND = "A search for contradicting evidence found none.";

const titleOf = ({ statement }: Cause): string => `“${abridge(statement, 80)}”`;

/** Marks the quotes that are real but earn nothing, and puts them last. */
function weigh(claim: Claim, evidence: Evidence[], { sources, relevance }: Judging): Evidence[] {
  function objection(item: Evidence): string | undefined {
    const result = sources.find(item.path);
    if (!result || !sources.counts(item)) return "is from Sitrep's record, an echo of its query or a scrap";
    const offered = claim.supportingEvidence.flatMap(({ path, healthy }) => (path === item.path && healthy) || []);
    const healthy = sources.verify(offered).evidence.filter(({ source }) => source === item.source);
    const objections = [undefined, ...healthy].map((to) => relevance.objectToQuote(result, item.snippet, to?.snippet));
    return objections.includes(undefined) ? undefined : objections[0];
  }
  return evidence
    .map((item) => ({ ...item, discounted: objection(item) }))
    .sort((a, b) => Number(Boolean(a.discounted)) - Number(Boolean(b.discounted)));
}

/** The attempt at disproof as it really ran, or what is wrong with it. */
function checkDisproof(
  { disproofAttempt }: Claim,
  { sources, relevance, byModel }: Judging,
): { attempt?: Judged["disproofAttempt"]; objection?: string } {
  const result = disproofAttempt && sources.find(disproofAttempt.path);
  if (!result) return { objection: "nothing was tried to disprove it" };
  const objection = relevance.objectToCheck(result);
  if (objection) return { objection: `its attempt at disproof ${objection}` };
  const { check, path } = disproofAttempt;
  return { attempt: { check, path, query: truncate(result.query, 500), source: sourceOf(result), byModel } };
}

function objectToChange({ change, kind }: Claim, { stored, relevance }: Judging): string | undefined {
  if (!change) return kind === "change" ? "it blames a change and names none" : undefined;
  const objection = isStoredRef(stored, change) ? relevance.objectToChange(change) : "no stored result names it";
  return objection && `it blames “${abridge(change, 60)}”, and ${objection}`;
}

function objectToInstance({ instance, kind }: Claim, counted: Evidence[], judging: Judging): string | undefined {
  if (!instance) return kind === "instance" ? "it blames an instance and names none" : undefined;
  const isShown = counted.some(({ path, snippet }) => {
    const result = judging.sources.find(path);
    return result && judging.relevance.namesInstance(result, snippet);
  });
  return isShown ? undefined : `no evidence is about the instance “${abridge(instance, 60)}”`;
}

function objectToSources(evidence: Evidence[], { sources }: Judging): string | undefined {
  const independent = sources.independent(evidence.filter(({ discounted }) => !discounted));
  if (independent >= 2) return undefined;
  const why = uniq(evidence.flatMap(({ discounted }) => (discounted ? `a quote ${discounted}` : []))).join("; ");
  return `it rests on ${pluralize(independent, "independent source")}, not two${why && ` (${why})`}`;
}

function judge(claim: Claim, judging: Judging): Judged | undefined {
  const { sources, correct, explain } = judging;
  const title = titleOf(claim);
  const support = sources.verify(claim.supportingEvidence);
  const against = sources.verify(claim.contradictingEvidence);
  const invented = [...support.invented, ...against.invented];
  for (const { path, snippet } of invented) explain(`“${snippet}” is not in ${path}. Copy it exactly.`);
  if (support.evidence.length === 0) return void correct(`Dropped ${title}: no stored result supports it.`);
  if (invented.length > 0)
    correct(`Dropped ${pluralize(invented.length, "quote")} for ${title}: not in the stored result.`);

  const evidence = weigh(claim, support.evidence, judging);
  const disproof = checkDisproof(claim, judging);
  const wrongChange = objectToChange(claim, judging);
  const counted = evidence.filter(({ discounted }) => !discounted);
  const wrongInstance = objectToInstance(claim, counted, judging);
  const judged = {
    ...claim,
    change: wrongChange ? undefined : claim.change,
    instance: wrongInstance ? undefined : claim.instance,
    kind: wrongChange || wrongInstance ? undefined : claim.kind,
    supportingEvidence: evidence,
    contradictingEvidence: against.evidence,
    doubted: against.invented.length > 0 || undefined,
    disproofAttempt: disproof.attempt,
  };
  if (claim.confidence === "low") {
    if (wrongChange && claim.change) correct(`Dropped the change from ${title}: ${wrongChange}.`);
    return judged;
  }
  const reasons = [wrongChange, objectToSources(evidence, judging), disproof.objection, wrongInstance].filter(Boolean);
  if (reasons.length === 0) return judged;
  correct(`Lowered ${title} from ${claim.confidence} to low: ${reasons.join("; ")}.`);
  if (disproof.objection)
    explain(`Run a check of ${claim.service ?? "the blamed service"} that returns data, and give its path.`);
  for (const { snippet, discounted } of evidence) if (discounted) explain(`“${snippet}” ${discounted}.`);
  return { ...judged, confidence: "low" };
}

const rank = ({ confidence }: Pick<Claim, "confidence">): number => Confidence.options.indexOf(confidence);

function summarise({ summary, hypotheses }: Findings, leading: Judged | undefined, favouriteStands: boolean): string {
  // Only code may say that the search ran.
  const own = summary.replace(/(?:an? |the )?search for contradicting evidence found no\w*\.?/gi, "").trim();
  if (!leading) return hypotheses.length === 0 && /^inconclusive\b/i.test(own) ? own : INCONCLUSIVE;
  const lead = favouriteStands
    ? own
    : `The best-supported hypothesis, at ${leading.confidence} confidence: ${leading.statement}`;
  if (!leading.disproofAttempt || leading.contradictingEvidence.length > 0) return lead;
  const search = leading.doubted ? "What was quoted against it is in no stored result." : NONE_FOUND;
  return `${lead.replace(/\.?\s*$/, ".")} ${search}`;
}

/** Rule 1: keeps of the findings only what the stored results bear out. */
export function enforceEvidence(
  findings: Findings,
  stored: readonly ToolResult[],
  constraints: Constraints,
): Assessment {
  const { snapshot, byModel, ruledOut = [], isSafe = () => false, refsIn = () => [], explain = () => {} } = constraints;
  const corrections: string[] = [];
  const correct = (what: string): void => void corrections.push(what);
  const sources = sourcesIn(stored);
  const names = serviceNames(
    snapshot,
    findings.hypotheses.flatMap(({ service }) => service ?? []),
  );
  const verdicts = findings.hypotheses
    .toSorted((a, b) => rank(b) - rank(a))
    .map((claim) => {
      const relevance = relevanceTo(claim, stored, snapshot, names);
      const judged = ruledOut.some((cause) => isSameCause(cause, claim))
        ? void correct(`Dropped ${titleOf(claim)}: it was ruled out.`)
        : judge(claim, { stored, sources, relevance, byModel, correct, explain });
      return { claim, judged };
    });
  const kept = verdicts
    .flatMap(({ judged }) => judged ?? [])
    .sort((a, b) => rank(b) - rank(a) || b.supportingEvidence.length - a.supportingEvidence.length);

  // The summary and the remedies were written for the investigator's favourite, and fall with it.
  const [leading] = kept;
  const [favourite] = verdicts;
  const upheld = favourite?.judged?.confidence === favourite?.claim.confidence;
  const displaced = Boolean(leading && favourite?.judged && blamesAnother(leading, favourite.judged));
  const { resolutionCriteria } = findings;

  function objectToRemedy({ template }: Suggestion): string | undefined {
    if (!upheld || !leading || leading.confidence === "low") return "it needs a medium or high hypothesis";
    if (displaced) return "it needs its own hypothesis to lead";
    if (!resolutionCriteria && !template) return "it needs recovery criteria";
    if (!template || !byModel) return undefined;
    const near = [...neighbourhood(snapshot, leading.service ?? ""), snapshot.alert.service];
    const target = names.resolve(template.service);
    if (!near.includes(target)) return `the cause has nothing to do with ${template.service}`;
    const versions = refsIn(template);
    if (versions.length > 0 || /roll.?back/i.test(template.name)) {
      if (!leading.change) return "it changes the version, and no change is to blame";
      const reached = arrivalsOf(snapshot, leading.change).flatMap(({ service }) => service ?? []);
      if (reached.length > 0 && !reached.includes(target)) return `the change did not go to ${template.service}`;
    }
    const invented = versions.find((ref) => !isStoredRef(stored, ref));
    return invented && `no stored result names “${abridge(invented, 60)}”`;
  }

  const advice = findings.nextActions.filter(isAdvice).map(({ action }) => action);
  const actions = findings.nextActions.filter((next) => !isAdvice(next));
  return {
    summary: summarise(findings, leading, upheld && !displaced),
    hypotheses: kept.map((hypothesis, index) => ({ ...hypothesis, id: `h${index + 1}` })),
    nextActions: vetActions(actions, { objectToRemedy, isSafe, correct }),
    advice: upheld && advice.length > 0 ? advice : undefined,
    resolutionCriteria,
    corrections,
  };
}
