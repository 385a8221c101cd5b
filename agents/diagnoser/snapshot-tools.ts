// The rows behind triage's analyses. Each keeps the signal and provider it came from, so it is the same source as they are.

import { z } from "zod";
import { shapeOf } from "../../src/incident/diagnosis/abnormal.ts";
import type { Signal } from "../../src/incident/diagnosis/result.ts";
import { isSameRef } from "../../src/incident/diagnosis/same-cause.ts";
import { serviceNames, servicesOf } from "../../src/incident/diagnosis/subject.ts";
import type { TelemetryTool } from "../../src/incident/ports.ts";
import type { Change, LogRow, MetricSeries, Snapshot, Span } from "../../src/incident/snapshot.ts";
import { chunk, groupsOf, maxBy, sumBy, uniq } from "../../src/lib/collections.ts";
import { InputError } from "../../src/lib/errors.ts";
import { abridge, formatNumber } from "../../src/lib/text.ts";
import { iso } from "../../src/lib/time.ts";
import { describeService } from "./snapshot-brief.ts";

const Filter = z.object({
  service: z.string().optional(),
  contains: z.string().optional().describe("Text that a row must hold: a metric's name, a phrase, a trace id, a ref"),
  from: z.iso.datetime().optional(),
  to: z.iso.datetime().optional(),
});
type Filter = z.infer<typeof Filter>;

const MetricFilter = Filter.extend({
  points: z.int().min(2).max(500).default(16).describe("The most samples to show of each series"),
});

const LogFilter = Filter.extend({
  level: z.enum(["warn", "error"]).optional().describe("The least level to show"),
  grouped: z.boolean().default(true).describe("False gives every line, in order of time"),
});

const LEVELS = {
  error: /^(err|fatal|crit|panic|severe|emerg|alert)/i,
  warn: /^(warn|err|fatal|crit|panic|severe|emerg|alert)/i,
};

/** A filter, ready to apply. */
interface Wanted {
  service(...names: (string | undefined)[]): boolean;
  time(time: number): boolean;
  text(text: string): boolean;
}

const seriesName = ({ service, instance, metric, peer }: MetricSeries): string =>
  [service, instance, metric, peer && `calling ${peer}`].filter(Boolean).join(" ");

/** Real samples, so that each can be quoted: of every stretch the one farthest from the first, which keeps a spike. */
function printSeries(series: MetricSeries, wanted: Wanted, points: number): string {
  const samples = series.times
    .map((time, at) => ({ time, value: series.values[at] ?? Number.NaN }))
    .filter(({ time }) => wanted.time(time));
  const first = samples[0]?.value ?? 0;
  return chunk(samples, Math.ceil(samples.length / points) || 1)
    .flatMap((stretch) => maxBy(stretch, ({ value }) => Math.abs(value - first)) ?? [])
    .map(({ time, value }) => `${iso(time)} ${seriesName(series)} ${formatNumber(value)}`)
    .join("\n");
}

const printLog = ({ time, service, instance, level, message, traceId }: LogRow): string =>
  [iso(time), service, instance, level, message, traceId && `trace=${traceId}`].filter(Boolean).join(" ");

/** One line for each statement in the code, with those that grew most since the onset first. */
function printLogGroups(rows: LogRow[], onset: number): string[] {
  return groupsOf(rows, ({ service, level, message }) => `${service} ${level} ${shapeOf(message)}`)
    .map(({ first, last, rows: lines }) => {
      const before = sumBy(lines, ({ time, count = 1 }) => (time < onset ? count : 0));
      const since = sumBy(lines, ({ count = 1 }) => count) - before;
      const example = printLog({ ...last, message: abridge(last.message, 600) });
      const counts = `${before} like it before the onset, ${since} since, the first at ${iso(first.time)}`;
      return { growth: since / (before + 1), text: `${example} (${counts})` };
    })
    .sort((a, b) => b.growth - a.growth)
    .map(({ text }) => text);
}

function printSpan({
  start,
  service,
  instance,
  name,
  peer,
  durationMs,
  error,
  traceId,
  spanId,
  parentId,
}: Span): string {
  const what = [service, instance, name, peer && `calling ${peer}`, `${formatNumber(durationMs)}ms`, error && "error"];
  return `${iso(start)} ${what.filter(Boolean).join(" ")} trace=${traceId} span=${spanId} parent=${parentId ?? "none"}`;
}

const printChange = ({ timestamp, kind, service = "", ref, previousRef, description, diff }: Change): string =>
  `${timestamp} ${kind} ${service} ${ref}${previousRef ? ` (was ${previousRef})` : ""}: ${description}${diff ? `\n${diff}` : ""}`;

export function snapshotTools(snapshot: Snapshot, onset: number): TelemetryTool[] {
  const { metrics, logs, traces, changes, providers } = snapshot;
  const known = servicesOf(snapshot);
  const names = serviceNames(snapshot);

  /** A misspelt name must not read as a service with nothing to show. */
  function knownService(name: string): string {
    const service = names.resolve(name);
    if (known.includes(service)) return service;
    throw new InputError(`No service is called “${name}”. There are: ${abridge(known.join(", "), 3000)}`);
  }

  function over<Input extends Filter>(
    signal: Signal,
    description: string,
    input: z.ZodType<Input>,
    print: (wanted: Wanted, input: Input) => string,
  ): TelemetryTool<Input> & { pooled: true } {
    return {
      name: `snapshot_${signal}`,
      description,
      input,
      pooled: true,
      signal,
      provider: providers[signal] ?? "triage",
      async read(filter) {
        const service = filter.service && knownService(filter.service);
        const [start, end] = [Date.parse(filter.from ?? ""), Date.parse(filter.to ?? "")];
        const wanted: Wanted = {
          service: (...candidates) => !service || candidates.includes(service),
          time: (time) => !(time < start || time > end),
          text: (text) => text.toLowerCase().includes(filter.contains?.toLowerCase() ?? ""),
        };
        return {
          query: `snapshot_${signal} ${JSON.stringify(filter)}`,
          window: filter.from && filter.to ? { start: filter.from, end: filter.to } : undefined,
          output: print(wanted, filter),
        };
      },
    };
  }

  const serviceMap: TelemetryTool<{ service?: string }> = {
    name: "snapshot_services",
    description: "The service map: each service's calls, instances and other names, and the telemetry that it has.",
    input: z.object({ service: z.string().optional() }),
    // That a service exists is no evidence about an incident.
    signal: "record",
    provider: "sitrep",
    read: async ({ service }) => ({
      query: `service map of ${service ?? "every service"}`,
      output: (service ? [knownService(service)] : known).map((name) => describeService(snapshot, name)).join("\n"),
    }),
  };

  const tools: (TelemetryTool | false)[] = [
    known.length > 0 && serviceMap,
    metrics.length > 0 &&
      over(
        "metrics",
        "The series that triage analysed, a service's own and its callers' view of it: time, service, metric, value.",
        MetricFilter,
        (wanted, { points }) =>
          metrics
            .filter((series) => wanted.service(series.service, series.peer) && wanted.text(seriesName(series)))
            .map((series) => printSeries(series, wanted, points))
            .filter(Boolean)
            .join("\n\n"),
      ),
    logs.length > 0 &&
      over(
        "logs",
        "The logs that triage analysed. Like lines are grouped and counted, with what grew most since the onset first.",
        LogFilter,
        (wanted, { level, grouped }) => {
          const rows = logs
            .filter((row) => wanted.service(row.service) && wanted.time(row.time) && wanted.text(printLog(row)))
            .filter((row) => !level || LEVELS[level].test(row.level))
            .sort((a, b) => a.time - b.time);
          return (grouped ? printLogGroups(rows, onset) : rows.map(printLog)).join("\n");
        },
      ),
    traces.length > 0 &&
      over("traces", "The spans that triage analysed, a service's own and the calls to it.", Filter, (wanted) =>
        traces
          .filter(({ service, peer, start }) => wanted.service(service, peer) && wanted.time(start))
          .sort((a, b) => a.start - b.start)
          .map(printSpan)
          .filter(wanted.text)
          .join("\n"),
      ),
    changes.length > 0 &&
      over("changes", "Deploys, flag flips, config changes and commits, with their diffs.", Filter, (wanted) => {
        const matching = changes.filter(
          (change) =>
            wanted.service(change.service) &&
            wanted.time(Date.parse(change.timestamp)) &&
            wanted.text(printChange(change)),
        );
        // A deploy says where it went, and only its commit has the diff.
        const commits = changes.filter(
          ({ kind, ref }) => kind === "commit" && matching.some((change) => isSameRef(change.ref, ref)),
        );
        return uniq([...matching, ...commits])
          .sort((a, b) => Date.parse(a.timestamp) - Date.parse(b.timestamp))
          .map(printChange)
          .join("\n");
      }),
  ];
  return tools.flatMap((tool) => tool || []);
}
