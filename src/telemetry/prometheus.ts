import { z } from "zod";
import { after, MINUTE, type TimeWindow } from "../incident/basics.ts";
import type { Instrument, MetricSource } from "../incident/ports.ts";
import type { Series } from "../incident/recovery/verdict.ts";
import { figure } from "../incident/text.ts";

const TIMEOUT_MS = 10_000;
const POINTS = 30;

const Envelope = z.object({ status: z.string(), error: z.string().optional(), data: z.unknown().optional() });
const Matrix = z.object({
  result: z.array(
    z.object({ metric: z.record(z.string(), z.string()), values: z.array(z.tuple([z.number(), z.string()])) }),
  ),
});

const RangeQuery = z.object({
  query: z.string().describe("PromQL"),
  minutes: z.number().positive().default(30).describe("How far back from now to look"),
});

function print({ labels, samples }: Series): string {
  const name = Object.entries(labels).map(([label, value]) => `${label}="${value}"`);
  return [`{${name.join(", ")}}`, ...samples.map(({ timestamp, value }) => `${timestamp} ${figure(value)}`)].join("\n");
}

export function connectPrometheus(name: string, url: string): MetricSource & { instruments: Instrument[] } {
  async function get(path: string, params: Record<string, string>, signal: AbortSignal): Promise<unknown> {
    const response = await fetch(`${url.replace(/\/$/, "")}/api/v1/${path}?${new URLSearchParams(params)}`, {
      signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
    });
    const body = Envelope.safeParse(await response.json().catch(() => undefined)).data;
    if (body?.status !== "success") throw new Error(`${name} answered ${response.status} ${body?.error ?? ""}`.trim());
    return body.data;
  }

  async function series(query: string, { start, end }: TimeWindow, signal: AbortSignal): Promise<Series[]> {
    const step = String(Math.max(0.1, (Date.parse(end) - Date.parse(start)) / 1000 / POINTS));
    return Matrix.parse(await get("query_range", { query, start, end, step }, signal)).result.map((found) => ({
      labels: found.metric,
      samples: found.values.map(([seconds, value]) => ({
        timestamp: new Date(seconds * 1000).toISOString(),
        value: Number(value),
      })),
    }));
  }

  const range: Instrument<z.infer<typeof RangeQuery>> = {
    name: `${name}_query`,
    description: `Runs a PromQL range query on the provider "${name}".`,
    input: RangeQuery,
    signal: "metrics",
    provider: name,
    async read({ query, minutes }, signal) {
      const now = new Date();
      const window = { start: after(now, -minutes * MINUTE).toISOString(), end: now.toISOString() };
      return { query, window, output: (await series(query, window, signal)).map(print).join("\n\n") };
    },
  };

  const names: Instrument = {
    name: `${name}_metric_names`,
    description: `Lists the names of the metrics in the provider "${name}".`,
    input: z.object({}),
    signal: "metrics",
    provider: name,
    async read(_input, signal) {
      const found = z.array(z.string()).parse(await get("label/__name__/values", {}, signal));
      return { query: "metric names", output: found.join("\n") };
    },
  };

  return { series, instruments: [range, names] };
}
