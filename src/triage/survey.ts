import type { Instance, MetricSeries, Snapshot } from "../incident/snapshot.ts";
import { partition } from "../lib/collections.ts";
import { MINUTE } from "../lib/time.ts";
import { type Alert, readAlert } from "./alert.ts";
import { type Anomaly, INDIRECT_WEIGHT, type Period } from "./anomaly.ts";
import { type Release, releasesOf } from "./changes/releases.ts";
import { type Directory, namesOf, servicesIn } from "./errors/callee.ts";
import { failedCallsIn } from "./errors/failed-calls.ts";
import { isStore, wordingOf } from "./errors/wording.ts";
import { absences, droppedCalls, type Stream, streamsOf } from "./signals/absence.ts";
import { clusterAnomalies } from "./signals/cluster.ts";
import { logAnomalies, ongoingErrors } from "./signals/logs.ts";
import { metricAnomalies } from "./signals/metrics.ts";
import { visitsOf } from "./signals/requests.ts";
import { type Traffic, trafficIn } from "./signals/series.ts";
import { type Template, templatesOf } from "./signals/templates.ts";
import { ongoingInTraces, traceAnomalies } from "./signals/traces.ts";
import { type Call, type Topology, topologyOf } from "./topology.ts";

/** What the signals show, before anything is blamed. */
export interface Survey {
  alert: Alert;
  period: Period;
  anomalies: Anomaly[];
  /** Errors and loops that may be usual, or may be older than the data. */
  unjudged: Anomaly[];
  topology: Topology;
  /** Calls to a service that the caller's new errors name. */
  mentions: Call[];
  templates: Template[];
  instances: Instance[];
  releases: Release[];
  traffic: Traffic;
  /** The services that have telemetry of their own, and those of them that have spans. */
  observed: ReadonlySet<string>;
  traced: ReadonlySet<string>;
  /** The services whose own metrics would show them failing or slow, and those that are known to be running. */
  measured: ReadonlySet<string>;
  running: ReadonlySet<string>;
  /** Those that the cluster shows to be unwell. */
  broken: ReadonlySet<string>;
}

function periodOf(streams: readonly Stream[], firedAt: number): Period {
  const start = streams.reduce((first, { times }) => Math.min(first, times[0] ?? first), firedAt);
  const end = streams.reduce((last, { times }) => Math.max(last, times.at(-1) ?? last), start);
  return { start, end, firedAt, slack: Math.min(MINUTE, (firedAt - start) / 8) };
}

const servicesOf = (rows: readonly { service: string }[]): Set<string> => new Set(rows.map(({ service }) => service));

const isTrouble = ({ symptom, strength, ended }: Anomaly): boolean =>
  !["other", "traffic", "quiet"].includes(symptom) && strength >= INDIRECT_WEIGHT && !ended;

const isAbsent = ({ symptom, shift }: Anomaly): boolean =>
  symptom === "down" || shift?.series.meaning === "liveness" || (symptom === "quiet" && !shift);

/** A pool that fills while the work in just one database piles up is a pool of connections to it. */
function pooledCalls(found: readonly Anomaly[], metrics: readonly MetricSeries[]): Call[] {
  const backlogs = found.filter(({ symptom, strength }) => symptom === "backlog" && strength >= INDIRECT_WEIGHT);
  const [stores, callers] = partition([...servicesOf(backlogs)], isStore);
  const [callee] = stores;
  const pooled = servicesOf(
    metrics.filter(
      ({ meaning, resource }) => resource === "queue" || (meaning === "limit" && resource === "connections"),
    ),
  );
  return callee && stores.length === 1
    ? callers.filter((caller) => pooled.has(caller)).map((caller) => ({ caller, callee }))
    : [];
}

export function survey(snapshot: Snapshot): Survey {
  const { metrics, logs, conditions = [], services: known = [], instances = [] } = snapshot;
  const firedAt = Date.parse(snapshot.alert.firedAt);
  const visits = visitsOf(snapshot.traces);
  const traced = visits.filter(({ untraced }) => !untraced);
  const templates = templatesOf(logs);
  const streams = streamsOf(metrics, { logs, traces: traced });
  const period = periodOf(streams, firedAt);
  // Logs may cover less time than the rest. Routine lines show how much; without any, silence is taken for health.
  const chatty = templates.some(({ level }) => level === "routine");
  const logged = streams.filter(({ signal }) => signal === "logs");

  const declared = [
    ...snapshot.topology,
    ...visits.flatMap(({ caller, service }) => (caller ? { caller, callee: service } : [])),
    ...metrics.flatMap(({ service, peer }) => (peer ? { caller: service, callee: peer } : [])),
  ];
  const observed = servicesOf(streams);
  const named = [...observed, ...known.map(({ name }) => name), ...servicesOf(conditions)];
  const alert = readAlert(snapshot, named);

  const found = [
    ...metricAnomalies(metrics, period),
    ...logAnomalies(templates, traced, chatty ? periodOf(logged, firedAt) : period),
    ...traceAnomalies(visits, firedAt),
    ...clusterAnomalies(conditions, period),
  ];
  const isTroubled = found.some(isTrouble);
  // Services come and go, so an absence matters only beside other trouble, or in the service that alerted.
  found.push(...absences(streams, found, period).filter(({ service }) => isTroubled || service === alert.service));

  const judged = new Set(found.filter(isTrouble).map(({ service, signal }) => `${service} ${signal}`));
  const unjudged = [...ongoingErrors(templates, period), ...ongoingInTraces(visits)].filter(
    ({ service, signal }) => !judged.has(`${service} ${signal}`),
  );
  // They count where nothing shows the system at work, and in a service that the cluster shows to be unwell.
  const onlyErrors = !chatty && logged.length === streams.length && !isTroubled;
  const broken = servicesOf(conditions.filter(({ kind }) => kind !== "restarted"));
  found.push(...unjudged.filter(({ service }) => onlyErrors || broken.has(service)));

  const withFailedCalls = servicesOf(found.filter(({ wording }) => wording?.failure));
  const directory: Directory = {
    services: namesOf([...named, ...declared.map(({ callee }) => callee)], known),
    topology: topologyOf(declared),
    absent: found.flatMap((anomaly) =>
      isAbsent(anomaly) && !withFailedCalls.has(anomaly.service) ? anomaly.service : [],
    ),
    badCalls: found.flatMap(({ service: callee, reporter: caller, symptom, strength }) =>
      caller && strength >= INDIRECT_WEIGHT ? { caller, callee, symptom } : [],
    ),
    troubled: [
      ...templates.filter(
        ({ service, lines }) => isStore(service) && wordingOf(lines[0].message).failure === "overloaded",
      ),
      ...found.toSorted((a, b) => b.strength - a.strength),
    ].map(({ service }) => service),
  };
  const releases = releasesOf(snapshot.changes);
  const failedCalls = failedCallsIn(found, directory, releases);
  const mentions = [
    ...failedCalls.flatMap(({ reporter = "", service, ended }) => (ended ? [] : { caller: reporter, callee: service })),
    ...found.flatMap(({ service: caller, wording, sample = "" }) =>
      wording?.origin === "own" ? servicesIn(sample, directory).map((callee) => ({ caller, callee })) : [],
    ),
  ].filter(({ caller, callee }) => caller !== callee);
  // Calls that failed for a while, as during a restart, still show who calls whom.
  const past = failedCalls.flatMap(({ reporter: caller, service: callee, ended }) =>
    caller && ended ? { caller, callee } : [],
  );
  const inferred = [...mentions, ...past].filter(({ caller, callee }) => !directory.topology.below(callee).has(caller));
  const topology = topologyOf([...declared, ...inferred, ...pooledCalls(found, metrics)]);
  found.push(...failedCalls);

  const served = metrics.filter(({ side }) => side !== "client");
  return {
    alert,
    period,
    anomalies: [...found, ...(isTroubled ? droppedCalls(metrics, found, topology, period) : [])],
    unjudged,
    topology,
    mentions,
    templates,
    instances,
    releases,
    traffic: trafficIn(metrics),
    observed,
    broken,
    traced: servicesOf(traced),
    measured: servicesOf(served.filter(({ meaning }) => meaning === "errors" || meaning === "latency")),
    running: servicesOf([...instances, ...served.filter(({ meaning }) => meaning === "liveness")]),
  };
}
