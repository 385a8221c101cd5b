// Reads the HTTP API that Jaeger's own UI uses.
import pLimit from "p-limit";
import { z } from "zod";
import type { Variables } from "../../config/environment.ts";
import { expandEach } from "../../config/expand.ts";
import type { TimeWindow } from "../../incident/basics.ts";
import type { Span } from "../../incident/snapshot.ts";
import { groupBy, sortBy, uniqBy } from "../../lib/collections.ts";
import { InputError, messageOf } from "../../lib/errors.ts";
import { request } from "../../lib/http.ts";
import { formatDuration, pluralize } from "../../lib/text.ts";
import { after, MINUTE } from "../../lib/time.ts";
import { lastMinutes, minutes, type Provider, type Scope, telemetryTool } from "../provider.ts";
import { excerpt } from "../query-api.ts";
import { serviceMap } from "../service-map.ts";
import type { JaegerSettings } from "./schema.ts";
import { spansOf, Trace } from "./spans.ts";

const MOST_SERVICES = 6;
const TRACES_PER_SLICE = 20;
const TRACES_SHOWN = 5;
const SEARCHES_AT_ONCE = 3;
/** A search gives the newest traces, so the window is read in slices. They end this many minutes before the alert. */
const SLICE_ENDS = [20, 12, 8, 6, 4, 3, 2, 1, 0.5, 0];
const SLICES_AFTER_ALERT = 2;

const ERROR_TAGS = [{ error: "true" }, { "otel.status_code": "ERROR" }];

const isOwn = (service: string): boolean => /^jaeger(?:-query|-all-in-one)?$/.test(service);

function slicesOf({ window, firedAt }: Scope): TimeWindow[] {
  const since = Date.parse(window.end) - Date.parse(firedAt);
  const later = Array.from({ length: SLICES_AFTER_ALERT }, (_, n) => (since * (n + 1)) / SLICES_AFTER_ALERT);
  const ends = [...SLICE_ENDS.map((length) => -length * MINUTE), ...later]
    .map((offset) => after(firedAt, offset).toISOString())
    .filter((end) => end > window.start);
  return ends
    .map((end, index) => ({ start: ends[index - 1] ?? window.start, end }))
    .filter(({ start, end }) => start < end);
}

function printTrace(spans: Span[]): string {
  const children = groupBy(sortBy(spans, ["start"]), ({ parentId }) =>
    spans.some(({ spanId }) => spanId === parentId) ? parentId : undefined,
  );
  const lines = (parentId: string | undefined, indent: string): string[] =>
    (children.get(parentId) ?? []).flatMap(({ spanId, service, name, peer, durationMs, error }) => [
      `${indent}${service} ${name}${peer ? ` to ${peer}` : ""} ${formatDuration(durationMs)}${error ? " ERROR" : ""}`,
      ...lines(spanId, `${indent}  `),
    ]);
  return [
    `trace ${spans[0]?.traceId} at ${new Date(spans[0]?.start ?? 0).toISOString()}`,
    ...lines(undefined, "  "),
  ].join("\n");
}

export function jaeger({ name, url, headers }: JaegerSettings, variables: Variables): Provider {
  async function get<Item>(path: string, item: z.ZodType<Item>, signal: AbortSignal): Promise<Item[]> {
    const answer = await request(`${url.replace(/\/$/, "")}/api/${path}`, {
      headers: expandEach(headers, variables),
      signal,
    });
    if (!answer.ok) throw new Error(`it answered ${answer.status}: ${excerpt(answer.text())}`);
    try {
      return z.object({ data: z.array(item).nullable() }).parse(JSON.parse(answer.text())).data ?? [];
    } catch {
      throw new Error(`its answer is not from Jaeger's query API: ${excerpt(answer.text())}`);
    }
  }

  const services = async (signal: AbortSignal): Promise<string[]> =>
    (await get("services", z.string(), signal)).filter((service) => !isOwn(service));

  function search(filter: Record<string, string>, { start, end }: TimeWindow, signal: AbortSignal): Promise<Trace[]> {
    const micros = (time: string): string => String(Date.parse(time) * 1000);
    const query = new URLSearchParams({
      limit: String(TRACES_PER_SLICE),
      start: micros(start),
      end: micros(end),
      ...filter,
    });
    return get(`traces?${query}`, Trace, signal);
  }

  return {
    name,
    check: async (signal) => pluralize((await services(signal)).length, "service"),

    async collect(scope) {
      const known = await scope.timely(services);
      const { nameOf } = serviceMap({ services: known.map((one) => ({ name: one, aliases: [] })) });
      const named = scope.alerting.map((one) => nameOf(one)).filter((one) => known.includes(one));
      const traces = new Map<string, Span[]>();
      const seen = new Set<string>();
      const failures: string[] = [];
      // A trace holds every service that it passes through, so one that has turned up needs no search of its own.
      for (let searched = 0; searched < MOST_SERVICES && failures.length === 0; searched++) {
        const service = (named.length > 0 ? named : known).find((one) => !seen.has(one));
        if (!service) break;
        seen.add(service);
        await pLimit(SEARCHES_AT_ONCE).map(slicesOf(scope).toReversed(), async (slice) => {
          try {
            for (const trace of await scope.timely((signal) => search({ service }, slice, signal))) {
              traces.set(
                trace.traceID,
                uniqBy(spansOf(trace), ({ spanId, service }) => spanId + service),
              );
              for (const { serviceName } of Object.values(trace.processes)) seen.add(serviceName);
            }
          } catch (error) {
            failures.push(`traces of ${service}: ${messageOf(error)}`);
          }
        });
      }
      return { traces: [...traces.values()].flat(), failures };
    },

    tools: [
      telemetryTool({
        name: `${name}_traces`,
        description: `Shows the newest ${TRACES_SHOWN} traces that pass through a service, each as a tree of spans.`,
        input: z.object({
          service: z.string(),
          errorsOnly: z.boolean().default(false),
          slowerThanMs: z.number().positive().optional(),
          minutes,
        }),
        signal: "traces",
        provider: name,
        async read({ service, errorsOnly, slowerThanMs, minutes: length }, signal) {
          const known = await services(signal);
          const spelt = known.find((one) => one.toLowerCase() === service.toLowerCase());
          if (!spelt) throw new InputError(`${name} has no service “${service}”. It has: ${known.join(", ")}`);
          const window = lastMinutes(length);
          const filter = { service: spelt, ...(slowerThanMs && { minDuration: `${slowerThanMs}ms` }) };
          const searches = (errorsOnly ? ERROR_TAGS : [{}]).map((tags) =>
            search({ ...filter, tags: JSON.stringify(tags), limit: String(TRACES_SHOWN) }, window, signal),
          );
          const traces = uniqBy((await Promise.all(searches)).flat(), ({ traceID }) => traceID).slice(0, TRACES_SHOWN);
          return {
            query: `${errorsOnly ? "failed " : ""}traces ${JSON.stringify(filter)}`,
            window,
            output: traces.map(spansOf).map(printTrace).join("\n\n"),
          };
        },
      }),
    ],
  };
}
