// Merges what the providers gave into one snapshot, with each service and each fact in it once.
import type { LogRow, Snapshot } from "../incident/snapshot.ts";
import { uniqBy } from "../lib/collections.ts";
import type { Collected } from "./provider.ts";
import { joinSameChanges } from "./same-change.ts";
import { type Naming, plainName, resolveServices } from "./service-map.ts";

export type Answer = Collected & { name: string };

const SIGNALS = {
  metrics: "metrics",
  logs: "logs",
  traces: "traces",
  changes: "changes",
  cluster: "conditions",
} as const;

/** Rows are pooled, so a quote may be from any provider that gave some. */
function providersOf(answers: Answer[]): Snapshot["providers"] {
  const names = Object.entries(SIGNALS).map(([signal, field]) => [
    signal,
    answers.flatMap((answer) => (answer[field]?.length ? answer.name : [])).join("+") ||
      answers.find((answer) => answer[field])?.name,
  ]);
  return Object.fromEntries(names.filter(([, name]) => name));
}

/** `rows` are the answers' logs in order, renamed. Two stores of one log would count each error twice. */
function distinctLogs(answers: Answer[], rows: LogRow[]): LogRow[] {
  let end = 0;
  const sources = answers.flatMap(({ logs = [], logsAreFallback }) => {
    end += logs.length;
    return logs.length > 0 ? { rows: rows.slice(end - logs.length, end), logsAreFallback } : [];
  });
  if (sources.length < 2) return rows;
  const keyOf = ({ service, time, message }: LogRow): string => `${service} ${Math.round(time / 1000)} ${message}`;
  const [lines, covered] = [new Set<string>(), new Set<string>()];
  const whole = sources.flatMap((source) => {
    const fresh = source.logsAreFallback ? [] : source.rows.filter((row) => !lines.has(keyOf(row)));
    for (const row of fresh) {
      lines.add(keyOf(row));
      covered.add(row.service);
    }
    return fresh;
  });
  const fallback = sources.flatMap((source) => (source.logsAreFallback ? source.rows : []));
  return [...whole, ...fallback.filter(({ service }) => !covered.has(service))];
}

/** A namespace that holds a namesake of the alerting service is another environment, such as staging. */
function withoutOtherEnvironments(snapshot: Snapshot): Snapshot {
  const { alert, services = [], topology } = snapshot;
  const isNamesake = (name: string): boolean =>
    name !== alert.service && plainName(name).toLowerCase() === alert.service?.toLowerCase();
  // With the alert's own service not placed, nothing says which environment is the other.
  if (!services.some(({ name }) => name === alert.service)) return snapshot;
  const others = new Set(services.filter(({ name }) => isNamesake(name)).map(({ name }) => name.split("/")[0]));
  const far = new Set(
    services
      .filter(({ name, workload }) => others.has(workload?.namespace ?? name.split("/")[0]))
      .map(({ name }) => name),
  );
  for (const { callee } of topology.filter(({ caller }) => !far.has(caller))) far.delete(callee);
  if (far.size === 0) return snapshot;
  const isNear = ({ service = "" }: { service?: string }): boolean => !far.has(service);
  return {
    ...snapshot,
    metrics: snapshot.metrics.filter(isNear),
    logs: snapshot.logs.filter(isNear),
    traces: snapshot.traces.filter(isNear),
    changes: snapshot.changes.filter(isNear),
    conditions: snapshot.conditions?.filter(isNear),
    topology: topology.filter(({ caller }) => !far.has(caller)),
  };
}

export function mergeAnswers(alert: Snapshot["alert"], given: Answer[], naming: Naming): Snapshot {
  // The cluster's own account of a workload comes before what Prometheus infers of it.
  const answers = given.toSorted((a, b) => Number(Boolean(a.metrics)) - Number(Boolean(b.metrics)));
  const seesCluster = answers.some(({ conditions }) => conditions);
  const snapshot = resolveServices(
    {
      alert,
      metrics: answers.flatMap(({ metrics }) => metrics ?? []),
      logs: answers.flatMap(({ logs }) => logs ?? []),
      traces: answers.flatMap(({ traces }) => traces ?? []),
      changes: answers.flatMap(({ changes }) => changes ?? []),
      topology: answers.flatMap(({ topology }) => topology ?? []),
      services: answers.flatMap(({ services }) => services ?? []),
      instances: answers.flatMap(({ instances }) => instances ?? []),
      conditions: seesCluster ? answers.flatMap(({ conditions }) => conditions ?? []) : undefined,
      providers: providersOf(given),
      degraded: [],
    },
    naming,
  );
  return withoutOtherEnvironments({
    ...snapshot,
    logs: distinctLogs(answers, snapshot.logs),
    changes: joinSameChanges(snapshot.changes),
    conditions: snapshot.conditions && uniqBy(snapshot.conditions, ({ service, kind }) => `${service} ${kind}`),
  });
}
