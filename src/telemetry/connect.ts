import type { Config } from "../config/schema.ts";
import type { Alert } from "../incident/alerts/events.ts";
import type { TimeWindow } from "../incident/basics.ts";
import { isSameRef } from "../incident/diagnosis/same-cause.ts";
import { diagnosisWindow } from "../incident/episodes/window.ts";
import { identify } from "../incident/identity.ts";
import type { MetricSource, Telemetry, TelemetryTool } from "../incident/ports.ts";
import type { Change, Snapshot } from "../incident/snapshot.ts";
import type { Incident } from "../incident/state.ts";
import { uniq } from "../lib/collections.ts";
import { withDeadline } from "../lib/deadline.ts";
import { messageOf } from "../lib/errors.ts";
import { abridge } from "../lib/text.ts";
import { MINUTE } from "../lib/time.ts";
import { type Answer, mergeAnswers } from "./merge.ts";
import type { Focus, Provider, Scope } from "./provider.ts";
import { namespaceOf } from "./service-map.ts";

/** Of a provider's time, what its single queries or files may take. */
const PARTS_SHARE = 0.9;
/** Of the look-back, the least that logs must cover before the alert to show what is normal. */
const LEAST_BASELINE = 0.1;
const NAMED_FAILURES = 5;

type Attempt = Answer & { error?: string };

export interface ConnectedTelemetry extends Telemetry {
  collectAround(focus: Focus, signal: AbortSignal): Promise<Snapshot>;
  /** The same, from the providers of metrics alone. */
  collectMetrics(focus: Focus, signal: AbortSignal): Promise<Snapshot>;
  alertsDuring(window: TimeWindow, signal: AbortSignal): Promise<Alert[]>;
  close(): Promise<unknown>;
}

function placeOf({ service = "", alerts }: Focus): Pick<Scope, "namespace" | "cluster"> {
  const places = alerts.map(({ workload, labels }) => workload ?? identify(labels));
  return {
    namespace: namespaceOf(service) ?? places.find(({ namespace }) => namespace)?.namespace,
    cluster: places.find(({ cluster }) => cluster)?.cluster,
  };
}

function listed(parts: string[]): string {
  const named = parts.slice(0, NAMED_FAILURES).map((part) => abridge(part, 160));
  return named.join("; ") + (parts.length > named.length ? ` (and ${parts.length - named.length} more)` : "");
}

function blindSpots(attempt: Attempt, baselineEnds: number): string[] {
  const { name, error, failures = [], silent = [], logsFrom = 0 } = attempt;
  return [
    error !== undefined && `${name} could not be read: ${abridge(error, 160)}`,
    failures.length > 0 && `${name} could not read ${listed(failures)}`,
    silent.length > 0 && `${name} has no line from this period for ${listed(silent)}`,
    logsFrom > baselineEnds && `${name} has too many lines: none before ${new Date(logsFrom).toISOString()} was read`,
  ].flatMap((line) => line || []);
}

/** Joins the providers into one view. Each has its own deadline, so none can hold up the rest. */
export function connectTelemetry(providers: Provider[], config: Config): ConnectedTelemetry {
  const timeoutMs = config.telemetry.timeoutSeconds * 1000;
  const timely = <T>(signal: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> =>
    withDeadline(timeoutMs, work, { signal });

  const timed = (tool: TelemetryTool): TelemetryTool => ({
    ...tool,
    read: (input, outer) => timely(outer, (signal) => tool.read(input, signal)),
  });

  const timedSource = ({
    series,
    history,
    lastScrapeTimes,
    scrapeSeconds,
    ruleBehind,
  }: MetricSource): MetricSource => ({
    series: (query, window, outer) => timely(outer, (signal) => series(query, window, signal)),
    history:
      history && ((query, window, step, outer) => timely(outer, (signal) => history(query, window, step, signal))),
    lastScrapeTimes:
      lastScrapeTimes && ((query, window, outer) => timely(outer, (signal) => lastScrapeTimes(query, window, signal))),
    scrapeSeconds: scrapeSeconds && ((query, outer) => timely(outer, (signal) => scrapeSeconds(query, signal))),
    ruleBehind: ruleBehind && ((alert, span, outer) => timely(outer, (signal) => ruleBehind(alert, span, signal))),
  });

  const topology = Object.entries(config.services).flatMap(([caller, { dependsOn }]) =>
    dependsOn.map((callee) => ({ caller, callee })),
  );

  function ask(
    provider: Provider,
    scope: Omit<Scope, "signal" | "timely" | "deadline">,
    outer: AbortSignal,
  ): Promise<Attempt> {
    const { name } = provider;
    const deadline = Date.now() + timeoutMs * PARTS_SHARE;
    return timely(outer, async (signal) => {
      await provider.discover?.(signal);
      const collected = await provider.collect?.({
        ...scope,
        deadline,
        signal,
        timely: (part) => withDeadline(deadline - Date.now(), part, { signal }),
      });
      return { ...collected, name };
    }).catch((error: unknown) => ({ name, error: messageOf(error) }));
  }

  /** What was deployed today may have been committed last week, and only the commit has the diff. */
  async function withCommits(changes: Change[], outer: AbortSignal): Promise<Change[]> {
    const isKnown = ({ ref }: Change): boolean =>
      changes.some((other) => other.kind === "commit" && isSameRef(other.ref, ref));
    const deploys = changes.filter((change) => change.kind === "deploy" && !isKnown(change));
    const found = providers.map(({ commitsOf }) =>
      commitsOf ? timely(outer, (signal) => commitsOf(deploys, signal)).catch(() => []) : [],
    );
    return [...(await Promise.all(found)).flat(), ...changes];
  }

  async function collectAround(focus: Focus, outer: AbortSignal, asked = providers): Promise<Snapshot> {
    const { title, service, alerts, firedAt, window } = focus;
    const alerting = uniq([service, ...alerts.map((alert) => alert.service)].flatMap((name) => name ?? []));
    const configured = [...Object.keys(config.services), ...topology.map(({ callee }) => callee)];
    const { namespace, cluster } = placeOf(focus);
    const scope = {
      alerts,
      firedAt,
      window,
      alerting,
      services: uniq([...alerting, ...configured]),
      namespace,
      cluster,
      calls: topology,
    };

    const answers = await Promise.all(asked.map((provider) => ask(provider, scope, outer)));
    const naming = { namespace, preferred: [...configured, ...alerting] };
    const given = [...answers, { name: "sitrep", topology }];
    const snapshot = mergeAnswers({ title, service, firedAt }, given, naming);
    const changes = await withCommits(snapshot.changes, outer);
    outer.throwIfAborted();
    const baselineEnds = Date.parse(firedAt) - config.telemetry.lookbackMinutes * MINUTE * LEAST_BASELINE;
    return { ...snapshot, changes, degraded: answers.flatMap((answer) => blindSpots(answer, baselineEnds)) };
  }

  function collect(incident: Incident, outer: AbortSignal): Promise<Snapshot> {
    const { title, service, alerts } = incident;
    const { window, firedAt } = diagnosisWindow(incident, new Date(), config.telemetry.lookbackMinutes * MINUTE);
    return collectAround({ title, service, alerts, firedAt, window }, outer);
  }

  const tools = providers.flatMap((provider) => provider.tools.map(timed));
  return {
    metrics: new Map(providers.flatMap(({ name, metrics }) => (metrics ? [[name, timedSource(metrics)]] : []))),
    collect,
    collectAround,
    collectMetrics: (focus, signal) =>
      collectAround(
        focus,
        signal,
        providers.filter(({ metrics }) => metrics),
      ),
    async alertsDuring(window, outer) {
      // `collect` is what reports a provider that fails here.
      const found = providers.map(({ alertsDuring }) =>
        alertsDuring ? timely(outer, (signal) => alertsDuring(window, signal)).catch(() => []) : [],
      );
      return (await Promise.all(found)).flat();
    },
    async allTools() {
      const never = new AbortController().signal;
      // `collect` is what reports a provider that fails here.
      const found = providers.map(({ discover }) => discover && timely(never, discover).catch(() => []));
      return [...tools, ...(await Promise.all(found)).flatMap((tools) => tools?.map(timed) ?? [])];
    },
    close: () => Promise.all(providers.map((provider) => provider.close?.())),
  };
}
