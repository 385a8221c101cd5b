import { readdir } from "node:fs/promises";
import { resolve } from "node:path";
import { sumBy, zip } from "es-toolkit";
import { z } from "zod";
import type { TimeWindow } from "../../incident/basics.ts";
import type { Series } from "../../incident/recovery/verdict.ts";
import type { MetricSeries, Snapshot } from "../../incident/snapshot.ts";
import { pluralize } from "../../lib/text.ts";
import { logSearch } from "../logs/search.ts";
import {
  type Collected,
  isDuring,
  lastMinutes,
  minutes,
  type Provider,
  printSeries,
  telemetryTool,
} from "../provider.ts";
import { readMetrics, readTelemetry } from "./read.ts";
import type { SnapshotFolderSettings } from "./schema.ts";

const during = ({ times, values, ...rest }: MetricSeries, inWindow: (time: number) => boolean): MetricSeries => ({
  ...rest,
  times: times.filter(inWindow),
  values: values.filter((_, index) => inWindow(times[index] ?? NaN)),
});

/** Telemetry kept in files, read afresh each time. A metric is named `<service>/<metric>`. */
export function snapshotFolder({ name, path }: SnapshotFolderSettings, baseDir: string): Provider {
  const readAll = (): Promise<Snapshot> =>
    readTelemetry(resolve(baseDir, path), { title: name, firedAt: new Date().toISOString() }, { growing: true });

  async function read(window: TimeWindow): Promise<Collected & Pick<Snapshot, "logs">> {
    const { metrics, logs, traces, changes, topology } = await readAll();
    const inWindow = isDuring(window);
    return {
      metrics: metrics.map((one) => during(one, inWindow)).filter(({ times }) => times.length > 0),
      logs: logs.filter(({ time }) => inWindow(time)),
      traces: traces.filter(({ start }) => inWindow(start)),
      changes: changes.filter(({ timestamp }) => inWindow(Date.parse(timestamp))),
      topology,
    };
  }

  async function series(query: string, window: TimeWindow): Promise<Series[]> {
    const inWindow = isDuring(window);
    const samples = (await readMetrics(resolve(baseDir, path), Date.now(), { growing: true }))
      .filter(({ service, metric, instance }) => `${service}/${metric}` === query && !instance)
      .map((one) => during(one, inWindow))
      .flatMap(({ times, values }) => zip(times, values))
      .map(([time, value]) => ({ timestamp: new Date(time).toISOString(), value }));
    return samples.length > 0 ? [{ labels: { name: query }, samples }] : [];
  }

  return {
    name,
    metrics: { series },
    collect: ({ window }) => read(window),
    async check() {
      await readdir(resolve(baseDir, path));
      return pluralize(
        sumBy((await readAll()).metrics, ({ times }) => times.length),
        "metric sample",
      );
    },
    tools: [
      logSearch(name, async ({ window }) => (await read(window)).logs),
      telemetryTool({
        name: `${name}_metric`,
        description: `Gives the samples of one metric in the provider "${name}".`,
        input: z.object({ metric: z.string().describe("As <service>/<metric>"), minutes }),
        signal: "metrics",
        provider: name,
        async read({ metric, minutes: length }) {
          const window = lastMinutes(length);
          return { query: metric, window, output: printSeries(await series(metric, window)) };
        },
      }),
    ],
  };
}
