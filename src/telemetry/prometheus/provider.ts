import { z } from "zod";
import type { Variables } from "../../config/environment.ts";
import { identify } from "../../incident/identity.ts";
import type { MetricSeries } from "../../incident/snapshot.ts";
import { pluralize } from "../../lib/text.ts";
import { meaningOfName } from "../metric-names.ts";
import {
  type Collected,
  gather,
  lastMinutes,
  minutes,
  type Provider,
  printSeries,
  type Scope,
  telemetryTool,
} from "../provider.ts";
import { qualified } from "../service-map.ts";
import { alertsDuring } from "./alerts.ts";
import { prometheusApi, type RawSeries, readSeries, requireSelectors, stepFor } from "./api.ts";
import { LABELS, withUnderscores } from "./conventions/labels.ts";
import { discover } from "./discover.ts";
import { recoverySource } from "./recovery.ts";
import type { PrometheusSettings } from "./schema.ts";
import { finite } from "./service.ts";

const POINTS = 120;

export function prometheus(settings: PrometheusSettings, variables: Variables): Provider {
  const { name, serviceLabels = [], queries } = settings;
  const api = prometheusApi(settings, variables);

  const metricNames = (selectors: string[], signal: AbortSignal): Promise<string[]> =>
    api.labelValues("__name__", selectors, lastMinutes(60), signal);

  function seriesOf(metric: string, query: string, row: RawSeries): MetricSeries[] {
    const { service, namespace, instance } = identify(withUnderscores(row.labels), serviceLabels);
    const naming = ["__name__", ...serviceLabels, ...LABELS.service, ...LABELS.instance];
    const others = Object.entries(row.labels).filter(([label]) => !naming.includes(label));
    const full = others.length > 0 ? `${metric}{${others.map((pair) => pair.join("=")).join(",")}}` : metric;
    return service
      ? [
          {
            ...meaningOfName(full),
            service: qualified(service, namespace),
            metric: full,
            instance,
            query,
            ...finite(row),
          },
        ]
      : [];
  }

  async function runQueries(named: Record<string, string>, scope: Scope): Promise<Collected> {
    const { answers, failures } = await gather(Object.entries(named), scope, async (metric, query, signal) =>
      (await api.range(query, scope.window, stepFor(scope.window, POINTS), signal)).flatMap((row) =>
        seriesOf(metric, query, row),
      ),
    );
    return { metrics: answers.flat(), failures };
  }

  return {
    name,
    metrics: {
      ...recoverySource(api),
      history: (query, window, step, signal) => readSeries(api, query, window, signal, step),
    },
    alertsDuring: (window, signal) => alertsDuring(api, serviceLabels, window, signal),
    check: async (signal) => pluralize((await metricNames([], signal)).length, "metric"),
    collect: (scope) => (queries ? runQueries(queries, scope) : discover(api, serviceLabels, scope)),

    tools: [
      telemetryTool({
        name: `${name}_query`,
        description: `Runs a PromQL range query on the provider "${name}".`,
        input: z.object({ query: z.string().describe("PromQL"), minutes }),
        signal: "metrics",
        provider: name,
        async read({ query, minutes: length }, signal) {
          requireSelectors(query);
          const window = lastMinutes(length);
          return { query, window, output: printSeries(await readSeries(api, query, window, signal)) };
        },
      }),
      telemetryTool({
        name: `${name}_metric_names`,
        description: `Lists the names of the metrics in the provider "${name}".`,
        input: z.object({
          selector: z.string().optional().describe('Only those of these series, such as {job="checkout"}'),
        }),
        // That a metric exists is no evidence about an incident.
        signal: "record",
        provider: name,
        read: async ({ selector }, signal) => ({
          query: `metric names ${selector ?? ""}`.trim(),
          output: (await metricNames(selector ? [selector] : [], signal)).join("\n"),
        }),
      }),
    ],
  };
}
