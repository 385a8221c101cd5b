import { capitalised, formatDuration, oneLine, truncate } from "../../lib/text.ts";
import { clock } from "../anomaly.ts";
import { STRONG_TIE, timingOf } from "../changes/judge.ts";
import { titleOf } from "../changes/releases.ts";
import type { Analysis, Case } from "./case.ts";
import { amountsIn } from "./results.ts";

export function statementOf({ suspect: { service, clues }, trouble, changes: { blamed }, confidence }: Case): string {
  const { headline, instance, surge } = trouble;
  if (blamed) {
    if (confidence === "low") return `Since ${titleOf(blamed)}, ${service} ${headline.phrase}.`;
    // The change is the news, and the error's own words are left to the evidence.
    const measured = clues.find(({ symptom, shift }) => headline.sample && symptom === "errors" && shift);
    return `${capitalised(titleOf(blamed))} broke ${service}, which ${(measured ?? headline).phrase}.`;
  }
  if (surge && headline.symptom !== "traffic")
    return `${service} ${surge.phrase}. Under that load it ${headline.phrase}.`;
  if (instance) return `One instance of ${service}, ${instance}, ${headline.phrase}. Its peers are well.`;
  return `${service} ${headline.phrase}.`;
}

function unseenIn({ snapshot }: Analysis): string[] {
  const missing = (["metrics", "logs", "traces", "changes"] as const).filter((signal) => snapshot[signal].length === 0);
  const list = new Intl.ListFormat("en", { type: "disjunction" }).format(missing);
  return missing.length > 0 ? [`Triage had no ${list} to look at.`] : [];
}

function inconclusive(analysis: Analysis): string[] {
  const { snapshot, survey } = analysis;
  if (amountsIn(snapshot).size === 0) {
    const hint = snapshot.degraded.length > 0 ? [] : ["Check the providers in sitrep.yml."];
    return ["Inconclusive: there is no telemetry.", ...unseenIn(analysis), ...hint];
  }
  const { start, end } = survey.period;
  return [
    `Inconclusive: nothing stands out in ${end > start ? `${formatDuration(end - start)} of telemetry` : "the cluster"}.`,
    `A fault from ${clock(start)} or earlier would have no baseline.`,
    ...survey.unjudged.slice(0, 1).map(({ service, phrase }) => `${service} ${phrase}.`),
    ...unseenIn(analysis),
  ];
}

function verdict({ suspect, trouble, confidence, changes: { blamed }, corroborations }: Case): string[] {
  const certainty = confidence === "low" ? "the best lead, not a proven cause" : "the likely cause";
  const sentences = [`${suspect.service} is ${certainty}; its trouble began at ${clock(trouble.onset)}.`];
  if (corroborations.length + (blamed ? 1 : 0) < 2) sentences.push("No second signal is strong enough to bear it out.");
  if (!blamed) return sentences;
  const link = blamed.tie >= STRONG_TIE ? "Its errors match" : `That was ${timingOf(blamed)}`;
  const described = blamed.description.trim() && `: “${truncate(oneLine(blamed.description), 80)}”`;
  return [...sentences, `${link} ${titleOf(blamed)}${described}.`];
}

export function summaryOf(analysis: Analysis): string {
  const [leading] = analysis.cases;
  const found = leading ? [...verdict(leading), ...unseenIn(analysis)] : inconclusive(analysis);
  return [...found, ...analysis.snapshot.degraded].join(" ");
}
