// What Claude is told of the snapshot before it asks anything.
import { isSameRef } from "../../src/incident/diagnosis/same-cause.ts";
import { arrivalsOf, cameBefore, neighbourhood, servicesOf } from "../../src/incident/diagnosis/subject.ts";
import type { Change, Snapshot } from "../../src/incident/snapshot.ts";
import { sortBy, uniq } from "../../src/lib/collections.ts";
import { abridge, formatDuration, pluralize } from "../../src/lib/text.ts";
import type { FirstAnswer } from "./first-answer.ts";

const BRIEFED = { changes: 30, services: 25, lineCharacters: 700, nearSuspects: 3 };

/** When the trouble began: as triage measured it, for this service if it did, or else when the alert fired. */
export function measuredOnset({ findings, snapshot }: FirstAnswer, service?: string): string {
  const timed = findings.hypotheses.filter(({ onset }) => onset);
  return (timed.find((claim) => claim.service === service) ?? timed[0])?.onset ?? snapshot.alert.firedAt;
}

export function describeService(snapshot: Snapshot, name: string): string {
  const { topology, services = [], instances = [], metrics, logs, traces } = snapshot;
  const own = <Row extends { service: string }>(rows: Row[]): Row[] => rows.filter(({ service }) => service === name);
  const listed = (label: string, items: string[]): string | false =>
    items.length > 0 && `${label} ${uniq(items).join(", ")}`;
  const parts = [
    listed(
      "calls",
      topology.flatMap(({ caller, callee }) => (caller === name ? callee : [])),
    ),
    listed(
      "called by",
      topology.flatMap(({ caller, callee }) => (callee === name ? caller : [])),
    ),
    pluralize(own(logs).length, "log line"),
    pluralize(own(traces).length, "span"),
    listed(
      "metrics",
      own(metrics).map(({ metric }) => metric),
    ) || "no metrics",
    listed("instances", [
      ...own(instances).map((one) => one.name),
      ...own(metrics).flatMap((one) => one.instance ?? []),
    ]),
    listed("also known as", services.find((known) => known.name === name)?.aliases ?? []),
  ];
  return `${name}: ${parts.filter(Boolean).join("; ")}`;
}

/** The suspects and their neighbours first. */
export function serviceMapBrief({ snapshot, suspects }: FirstAnswer): object {
  const all = servicesOf(snapshot);
  const leads = [snapshot.alert.service ?? [], suspects.slice(0, BRIEFED.nearSuspects)].flat();
  const ordered = uniq([...leads, ...leads.flatMap((name) => neighbourhood(snapshot, name)), ...suspects, ...all]);
  return {
    providers: snapshot.providers,
    services: ordered
      .slice(0, BRIEFED.services)
      .map((name) => abridge(describeService(snapshot, name), BRIEFED.lineCharacters)),
    otherServices: ordered.length > BRIEFED.services ? ordered.slice(BRIEFED.services).join(", ") : undefined,
  };
}

/** By bearing on the onset: what triage blames, what reached a suspect or its neighbour before it, the rest before it, and what came after. */
export function changesBrief(first: FirstAnswer): object[] {
  const { snapshot, suspects, findings } = first;
  const onset = Date.parse(measuredOnset(first));
  const leads = [snapshot.alert.service ?? [], suspects.slice(0, BRIEFED.nearSuspects)].flat();
  const near = leads.flatMap((name) => neighbourhood(snapshot, name));
  const commitOf = ({ ref }: Change): Change | undefined =>
    snapshot.changes.find((other) => other.kind === "commit" && isSameRef(other.ref, ref));
  const isApplied = ({ ref }: Change): boolean => arrivalsOf(snapshot, ref).some(({ kind }) => kind !== "commit");
  const age = ({ timestamp }: Change): number => onset - Date.parse(timestamp);

  function remoteness(change: Change): number {
    if (findings.hypotheses.some((claim) => claim.change && isSameRef(claim.change, change.ref))) return 0;
    if (!cameBefore(change.timestamp, onset)) return 5;
    if (leads.includes(change.service ?? "")) return 1;
    if (near.includes(change.service ?? "")) return 2;
    return change.kind === "commit" ? 4 : 3;
  }

  const distinct = snapshot.changes.filter((change) => change.kind !== "commit" || !isApplied(change));
  return sortBy(distinct, [remoteness, (change) => Math.abs(age(change))])
    .slice(0, BRIEFED.changes)
    .map((change) => {
      const { timestamp, kind, service, ref, previousRef, description } = change;
      const when = `${formatDuration(Math.abs(age(change)))} ${age(change) >= 0 ? "before" : "after"} the onset`;
      const commit = kind === "commit" ? undefined : commitOf(change)?.description;
      return { timestamp, when, kind, service, ref, previousRef, description, commit };
    });
}
