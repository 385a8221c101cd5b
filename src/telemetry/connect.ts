import type { Config } from "../config/schema.ts";
import { after, MINUTE } from "../incident/basics.ts";
import type { Instrument, MetricSource, Telemetry } from "../incident/ports.ts";
import type { Snapshot } from "../incident/snapshot.ts";
import type { Incident } from "../incident/state.ts";
import { cut, messageOf } from "../incident/text.ts";
import { withDeadline } from "../observability/with-deadline.ts";
import type { Collected, Provider } from "./provider.ts";

const SIGNALS = ["metrics", "logs", "traces", "changes"] as const;

/** Joins the providers into one view. Each has its own deadline, so none can hold up the rest. */
export function connectTelemetry(providers: Provider[], config: Config): Telemetry & { close(): Promise<unknown> } {
  const timely = <T>(signal: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> =>
    withDeadline(config.telemetry.timeoutSeconds * 1000, signal, work);

  const timed = (tool: Instrument): Instrument => ({
    ...tool,
    read: (input, outer) => timely(outer, (signal) => tool.read(input, signal)),
  });

  const timedSource = ({ series, lastScrapeTimes }: MetricSource): MetricSource => ({
    series: (query, window, outer) => timely(outer, (signal) => series(query, window, signal)),
    lastScrapeTimes:
      lastScrapeTimes && ((query, window, outer) => timely(outer, (signal) => lastScrapeTimes(query, window, signal))),
  });

  const topology = Object.entries(config.services).flatMap(([caller, { dependsOn }]) =>
    dependsOn.map((callee) => ({ caller, callee })),
  );

  async function collect(incident: Incident, outer: AbortSignal): Promise<Snapshot> {
    const now = new Date();
    const lookback = config.telemetry.lookbackMinutes * MINUTE;
    const latest = incident.alerts.findLast(({ firing }) => firing)?.startedAt ?? incident.openedAt;
    // A sender's clock may be ahead, and an alert may have been firing for days.
    const firedAt = new Date(Math.min(now.getTime(), Math.max(Date.parse(latest), now.getTime() - 4 * lookback)));
    const window = { start: after(firedAt, -lookback).toISOString(), end: now.toISOString() };
    const named = [incident.service, ...incident.alerts.map(({ service }) => service)].flatMap((name) => name ?? []);
    const known = [...Object.keys(config.services), ...topology.map(({ callee }) => callee)];
    const services = [...new Set([...named, ...known])];

    const degraded: string[] = [];
    const answers = await Promise.all(
      providers.map(async (provider): Promise<Collected & { name: string }> => {
        const collected = await timely(outer, async (signal) => {
          await provider.discover?.(signal);
          return provider.collect?.({ window, services, signal });
        }).catch(
          (error: unknown) => void degraded.push(`${provider.name} could not be read: ${cut(messageOf(error), 160)}`),
        );
        return { ...collected, name: provider.name };
      }),
    );
    outer.throwIfAborted();

    const main = (signal: (typeof SIGNALS)[number]): string | undefined =>
      answers.filter((answer) => answer[signal]).sort((a, b) => (b[signal]?.length ?? 0) - (a[signal]?.length ?? 0))[0]
        ?.name;
    return {
      alert: { title: incident.title, service: incident.service, firedAt: firedAt.toISOString() },
      metrics: answers.flatMap((answer) => answer.metrics ?? []),
      logs: answers.flatMap((answer) => answer.logs ?? []),
      traces: answers.flatMap((answer) => answer.traces ?? []),
      changes: answers.flatMap((answer) => answer.changes ?? []),
      topology: [...topology, ...answers.flatMap((answer) => answer.topology ?? [])],
      providers: Object.fromEntries(SIGNALS.flatMap((signal) => (main(signal) ? [[signal, main(signal)]] : []))),
      degraded,
    };
  }

  const instruments = providers.flatMap((provider) => provider.instruments.map(timed));
  return {
    instruments,
    metrics: new Map(providers.flatMap(({ name, metrics }) => (metrics ? [[name, timedSource(metrics)]] : []))),
    collect,
    async instrumentsReady() {
      const never = new AbortController().signal;
      // `collect` is what reports a provider that fails here.
      const found = providers.map(({ discover }) => discover && timely(never, discover).catch(() => []));
      return [...instruments, ...(await Promise.all(found)).flatMap((tools) => tools?.map(timed) ?? [])];
    },
    close: () => Promise.all(providers.map((provider) => provider.close?.())),
  };
}
