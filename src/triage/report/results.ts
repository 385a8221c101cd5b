// The analyses as results to store. Hypotheses quote their lines, each of which starts with the service that it is about.
import type { AbnormalLine, Signal, ToolResult } from "../../incident/diagnosis/result.ts";
import type { Snapshot } from "../../incident/snapshot.ts";
import { formatDuration, oneLine, pluralize, truncate } from "../../lib/text.ts";
import { clock, type Measured, rounded } from "../anomaly.ts";
import { type Candidate, STRONG_TIE } from "../changes/judge.ts";
import type { Release } from "../changes/releases.ts";
import type { Check } from "../checks.ts";
import type { Observed } from "../clues.ts";
import type { Suspect } from "../rank.ts";
import type { Analysis } from "./case.ts";

const QUERIES: Record<Measured, string> = {
  metrics: "Series that stepped away from their baseline",
  logs: "Log templates that are new, surging or have stopped",
  traces: "Errors, self time and caller-to-callee gaps, per service",
  cluster: "Workloads and services that the cluster shows to be unwell",
};

/** Results are also the model's brief, so each lists only so much. */
const LISTED = { suspects: 10, cluesEach: 5, changes: 30 };

const line = (text: string): string => truncate(oneLine(text), 200);

export const pathOf = (label: string, name: string): string => `evidence/${label}-${name}.json`;
export const clueLine = ({ service, detail }: Observed): string => line(`${service}: ${detail}`);
export const checkLine = ({ service }: Suspect, { finding }: Check): string => line(`${service} ${finding}`);

export function blameLine({ service }: Suspect, change: Candidate): string {
  const { time, age, reach, tie, shared } = change;
  const facts = [
    `${change.kind} ${change.ref} at ${clock(time)} came ${age > 0 ? `${formatDuration(age)} before` : "with"} the trouble`,
    ...(reach === "new only" ? ["only its instances have it"] : []),
    ...(tie >= STRONG_TIE ? [`it and the errors both mention: ${shared.join(", ")}`] : []),
  ];
  return line(`${service}: ${facts.join("; ")}`);
}

const abnormalLine = (finding: Observed): AbnormalLine => ({
  text: clueLine(finding),
  about: [
    finding.service,
    finding.reporter ?? [],
    finding.spread?.ill ?? [],
    finding.condition?.instances ?? [],
  ].flat(),
});

function releaseLine({ time, kind, ref, previousRef, service, description }: Release): string {
  const where = `${service ? ` to ${service}` : ""}${previousRef ? `, replacing ${previousRef}` : ""}`;
  return line(`${new Date(time).toISOString()} ${kind} ${ref}${where}: ${description}`);
}

function listing(lines: string[], total: number, none: string): string {
  const left = total - lines.length;
  return [...lines, ...(left > 0 ? [`${left} more not listed.`] : [])].join("\n") || none;
}

/** How much there was to look at, for each signal that had anything. */
export function amountsIn({ metrics, logs, traces, conditions, services }: Snapshot): Map<Measured, string> {
  const amounts = new Map<Measured, string>();
  if (metrics.length > 0) amounts.set("metrics", pluralize(metrics.length, "series", "series"));
  if (logs.length > 0) amounts.set("logs", pluralize(logs.length, "row"));
  if (traces.length > 0) amounts.set("traces", pluralize(traces.length, "span"));
  if (conditions) amounts.set("cluster", pluralize(services?.length ?? 0, "service"));
  return amounts;
}

export function resultsOf({ snapshot, label, survey, suspects, cases }: Analysis): ToolResult[] {
  const { period, releases, unjudged } = survey;
  const window = { start: new Date(period.start).toISOString(), end: new Date(period.end).toISOString() };
  const result = (
    name: string,
    signal: Signal,
    query: string,
    output: string,
    abnormal: AbnormalLine[] = [],
  ): ToolResult => {
    const provider = signal === "record" ? "triage" : (snapshot.providers[signal] ?? "snapshot");
    return {
      path: pathOf(label, name),
      at: window.end,
      signal,
      provider,
      survivors: [],
      abnormal,
      query,
      window,
      output,
    };
  };

  const measured = [...amountsIn(snapshot)].map(([signal, amount]) => {
    const isOfSignal = (finding: Observed): boolean => finding.signal === signal;
    const found = suspects.map(({ clues }) => clues.filter(isOfSignal));
    const cited = cases.flatMap(({ corroborations, trouble: { headline, surge } }) =>
      [...corroborations, headline, surge ?? headline].filter(isOfSignal),
    );
    const listed = found.slice(0, LISTED.suspects).flatMap((clues) => clues.slice(0, LISTED.cluesEach));
    const shown = [...new Set([...cited, ...listed])];
    const lines = shown.map(clueLine);
    const ongoing = unjudged.filter(isOfSignal).slice(0, LISTED.cluesEach).map(clueLine);
    const none =
      ongoing.length > 0 ? ["Nothing changed, but:", ...ongoing].join("\n") : `Nothing unusual in ${amount}.`;
    const output = listing(lines, new Set([...cited, ...found.flat()]).size, none);
    // Having found no change, it supports no hypothesis.
    return result(signal, lines.length > 0 ? signal : "record", QUERIES[signal], output, shown.map(abnormalLine));
  });

  const blames = cases.flatMap(({ suspect, changes: { blamed } }) =>
    blamed ? { text: blameLine(suspect, blamed), about: [suspect.service] } : [],
  );
  const blamedLines = cases.flatMap(({ changes: { blamed } }) => (blamed ? releaseLine(blamed) : []));
  const onset = cases[0]?.trouble.onset ?? period.firedAt;
  const nearest = releases.toSorted(
    (a, b) => Number(a.time > onset) - Number(b.time > onset) || Math.abs(onset - a.time) - Math.abs(onset - b.time),
  );
  const changes = result(
    "changes",
    "changes",
    "Changes, from the onset backwards",
    [
      ...blames.map(({ text }) => text),
      listing(
        [...new Set([...blamedLines, ...nearest.slice(0, LISTED.changes).map(releaseLine)])],
        releases.length,
        "",
      ),
    ].join("\n"),
    blames,
  );

  const ranked = suspects
    .slice(0, LISTED.suspects)
    .map(({ service, score }, index) => `${index + 1}. ${service} (${rounded(score)})`);
  const checked = cases.flatMap(({ suspect, checks }) =>
    checks.map((check) => `${check.survived ? "Held" : "Doubt"}: ${checkLine(suspect, check)}`),
  );
  // Reasoning about the other results is no further source, so it is filed as part of the record.
  const checks = result(
    "checks",
    "record",
    "Suspects, and attempts to clear them",
    [listing(ranked, suspects.length, "No suspects."), ...checked].join("\n"),
  );
  const survivors = cases
    .filter((each) => each.checks.every(({ survived }) => survived))
    .map(({ suspect }) => suspect.service);
  return [...measured, ...(releases.length > 0 ? [changes] : []), { ...checks, survivors }];
}
