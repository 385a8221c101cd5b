import { z } from "zod";
import type { Variables } from "../../config/environment.ts";
import type { TimeWindow } from "../../incident/basics.ts";
import type { LogRow } from "../../incident/snapshot.ts";
import { InputError, messageOf } from "../../lib/errors.ts";
import { pluralize } from "../../lib/text.ts";
import { flatten } from "../logs/fields.ts";
import { originIn, type ShippedLine, shippedRows } from "../logs/shipped.ts";
import { type Checked, lastMinutes, minutes, type Provider, printLogs, telemetryTool } from "../provider.ts";
import { queryApi } from "../query-api.ts";
import type { LokiSettings } from "./schema.ts";

/** Loki's default `max_entries_limit_per_query`. */
const PAGE = 5000;
const COLLECTED_PAGES = 10;

const Labels = z.record(z.string(), z.string());

/** Loki 3 puts structured metadata among the stream's labels, unless a header asks for it by category. */
const Metadata = z
  .union([
    Labels,
    z.object({ structuredMetadata: Labels.optional() }).transform(({ structuredMetadata }) => structuredMetadata),
  ])
  .optional()
  .catch(undefined);

const Streams = z.object({
  resultType: z.literal("streams", "only log queries are supported, not metric queries"),
  result: z.array(
    z.object({
      stream: Labels,
      values: z.array(z.tuple([z.coerce.bigint(), z.string(), Metadata])),
    }),
  ),
});

const nanoseconds = (time: string): bigint => BigInt(Date.parse(time)) * 1_000_000n;

export function loki(settings: LokiSettings, variables: Variables): Provider {
  const { name, selector, serviceLabels } = settings;
  const get = queryApi(settings, variables);

  /** Newest first, so that what a cap or a deadline leaves is one unbroken stretch up to now. */
  async function* pages(
    query: string,
    window: TimeWindow,
    most: number,
    signal: AbortSignal,
  ): AsyncGenerator<ShippedLine[]> {
    let end = nanoseconds(window.end);
    for (let page = 0; page < most; page++) {
      const range = { start: String(nanoseconds(window.start)), end: String(end) };
      const data = await get(
        "loki/api/v1/query_range",
        { query, ...range, limit: String(PAGE), direction: "backward" },
        signal,
      );
      const entries = Streams.parse(data)
        .result.flatMap(({ stream, values }) =>
          values.map(([at, text, metadata]) => ({ at, text, labels: { ...metadata, ...stream } })),
        )
        .sort((a, b) => Number(b.at - a.at));
      yield entries.map(({ at, text, labels }) => ({
        time: Number(at / 1_000_000n),
        origin: originIn(labels, serviceLabels) ?? { service: labels.service_name ?? labels.job ?? "unknown" },
        text,
        fields: flatten(labels),
      }));
      const last = entries[PAGE - 1];
      if (!last) return;
      end = last.at;
    }
  }

  async function newest(query: string, window: TimeWindow, signal: AbortSignal): Promise<LogRow[]> {
    const { value: lines = [] } = await pages(query, window, 1, signal).next();
    return shippedRows(lines.reverse());
  }

  return {
    name,
    async collect({ window, timely }) {
      const read: ShippedLine[][] = [];
      const failures = await timely(async (signal) => {
        for await (const page of pages(selector, window, COLLECTED_PAGES, signal)) read.push(page);
        return [];
      }).catch((error: unknown) =>
        read.length > 0 ? [`its earlier lines: ${messageOf(error)}`] : Promise.reject(error),
      );
      const logs = await shippedRows(read.flat().reverse());
      const silent = logs.length === 0 ? [selector] : [];
      return { logs, failures, silent, logsFrom: read.at(-1)?.length === PAGE ? logs[0]?.time : undefined };
    },
    async check(signal): Promise<Checked> {
      const { length } = await newest(selector, lastMinutes(5), signal);
      return {
        found: `${pluralize(length, "line")} in the last 5 minutes`,
        problems: length > 0 ? [] : [`${selector} selects no line`],
      };
    },
    tools: [
      telemetryTool({
        name: `${name}_query`,
        description: `Runs a LogQL log query on the provider "${name}", and gives the newest ${PAGE} lines. All streams: ${selector}`,
        input: z.object({ query: z.string().describe("LogQL"), minutes }),
        signal: "logs",
        provider: name,
        async read({ query, minutes: length }, signal) {
          // These stages can write any text into the result, which could then be quoted as evidence.
          if (/\|\s*(?:line|label)_format\b/.test(query))
            throw new InputError("Lines must be read as they were logged.");
          const window = lastMinutes(length);
          return { query, window, output: printLogs(await newest(query, window, signal)) };
        },
      }),
    ],
  };
}
