// Chooses what to read. It starts at the alert's rule and its service, and widens from there.
import type { Alert } from "../../incident/alerts/events.ts";
import { identify } from "../../incident/identity.ts";
import type { MetricSeries, Snapshot } from "../../incident/snapshot.ts";
import { maxBy, uniq } from "../../lib/collections.ts";
import { messageOf } from "../../lib/errors.ts";
import { equals, matchersIn, namesMetric, selectorsIn, thresholdOf } from "../../lib/promql.ts";
import { meaningOfName } from "../metric-names.ts";
import type { Collected, Scope } from "../provider.ts";
import { plainName, serviceMap } from "../service-map.ts";
import type { PrometheusApi } from "./api.ts";
import { baseOf } from "./conventions/requests.ts";
import { openReader, type Reader } from "./reader.ts";
import { alertExpression } from "./rules.ts";
import { type Context, finite, readService, type ServiceReport } from "./service.ts";
import { type Source, sourcesOf } from "./sources.ts";
import { type Found, surveyMetrics } from "./survey.ts";

const MOST_SERVICES = 30;
const SERVICES_AT_ONCE = 3;
const MOST_RULES = 3;
/** Of the time allowed, what finding the services may take. */
const SURVEY_SHARE = 0.4;
/** A service elsewhere is read only if it has about doubled. */
const CLEAR_MOVEMENT = 0.7;

const SERVICE_GRAPH = "traces_service_graph_request_total";
const MONITORING =
  /prometheus|alertmanager|grafana|thanos|loki|promtail|jaeger|^(?:kube-system|monitoring)\/|(?:^|\/)(?:apiserver|kube-.*)$/;

interface Rule {
  alert: Alert;
  expression: string;
}

async function rulesOf(api: PrometheusApi, { alerts, timely }: Scope): Promise<Rule[]> {
  const rules = alerts.slice(0, MOST_RULES).map(async (alert) => {
    const expression = await timely((signal) => alertExpression(api, alert, signal)).catch(() => undefined);
    return expression ? [{ alert, expression }] : [];
  });
  return (await Promise.all(rules)).flat();
}

const namesIn = ({ expression }: Rule): string[] =>
  matchersIn(expression)
    .filter(namesMetric)
    .map(({ value }) => value);

/** A rule that fires without its service's labels may still select by them. */
function serviceIn({ expression }: Rule, serviceLabels: string[]): string[] {
  const exact = matchersIn(expression).filter(({ operator }) => operator === "=");
  const { service } = identify(Object.fromEntries(exact.map(({ label, value }) => [label, value])), serviceLabels);
  return service ? [service] : [];
}

/** What the rule measures, for a rule about something that no service's signals cover, such as a node's disk. */
async function readRule(reader: Reader, { alert, expression }: Rule): Promise<MetricSeries[]> {
  const query = thresholdOf(expression)?.measured;
  const service = alert.service ?? identify(alert.labels).instance;
  if (!query || !service) return [];
  const resolution = await reader.resolutionOf(selectorsIn(query)[0] ?? "up", Date.parse(reader.window.end));
  const [rows = []] = await reader.series([query], resolution);
  const own = rows.find(({ labels }) =>
    Object.entries(labels).every(([name, value]) => (alert.labels[name] ?? value) === value),
  );
  const metric = alert.labels.alertname ?? alert.title;
  const { meaning, resource } = meaningOfName(metric);
  const lowerIsWorse = thresholdOf(expression)?.operator.startsWith("<");
  return own ? [{ service, metric, meaning, resource, lowerIsWorse, query, ...finite(own) }] : [];
}

async function graphCalls({ reader, inventory }: Context): Promise<Snapshot["topology"]> {
  const rows = inventory.metrics.includes(SERVICE_GRAPH)
    ? await reader.outline(`group by (client, server) (${SERVICE_GRAPH})`)
    : [];
  return rows.flatMap(({ labels: { client, server } }) =>
    client && server && client !== "user" ? { caller: client, callee: server } : [],
  );
}

/** A service that has neither `up` nor requests is missed by the survey, and may still be found by its name. */
function byNameAlone(name: string, serviceLabels: string[]): { service: Found; sources: Source[] } {
  const sources = uniq([...serviceLabels, "service", "job"]).map((label) => ({
    matchers: [equals(label, plainName(name))],
    labels: { [label]: plainName(name) },
    instanceLabel: "instance",
  }));
  return { service: { name, aliases: [], rows: [], pods: [], movement: 0 }, sources };
}

export async function discover(api: PrometheusApi, serviceLabels: string[], scope: Scope): Promise<Collected> {
  const { window, timely, namespace, cluster } = scope;
  const surveyEnds = Date.now() + (scope.deadline - Date.now()) * SURVEY_SHARE;
  const [reader, metrics, labels, rules] = await Promise.all([
    openReader(api, scope),
    timely((signal) => api.labelValues("__name__", [], window, signal)),
    timely((signal) => api.labelNames(window, signal)),
    rulesOf(api, scope),
  ]);
  const context = { reader, inventory: { metrics, labels }, alerting: rules.flatMap(namesIn) };
  const [all, topology] = await Promise.all([
    surveyMetrics(
      reader,
      context.inventory,
      { alerting: context.alerting, namespace, cluster, serviceLabels },
      surveyEnds,
    ),
    graphCalls(context),
  ]);

  const instances = all.flatMap(({ name, pods }) => pods.map((pod) => ({ service: name, name: pod })));
  const { nameOf } = serviceMap({ services: all, instances }, { namespace });
  const byName = new Map(all.map((service) => [nameOf(service.name), service]));
  const find = (names: string[]): Found[] => names.flatMap((name) => byName.get(nameOf(name)) ?? []);
  const alerting = new Set(find([...scope.alerting, ...rules.flatMap((rule) => serviceIn(rule, serviceLabels))]));
  const configured = new Set(find(scope.services));
  const called = new Set<Found>();

  function worth(service: Found): number {
    if (alerting.has(service)) return 100;
    if (called.has(service)) return 2 + service.movement;
    const isNear =
      (!namespace || !service.namespace || service.namespace === namespace) && !MONITORING.test(service.name);
    if (isNear || configured.has(service)) return 1 + service.movement;
    return service.movement >= CLEAR_MOVEMENT && !MONITORING.test(service.name) ? service.movement : 0;
  }

  const reports: ServiceReport[] = [];
  const failures: string[] = [];
  async function read(service: Found, sources: Source[]): Promise<void> {
    try {
      const report = await readService(context, service, sources);
      reports.push(report);
      const calls = [...topology, ...scope.calls].filter(({ caller }) => nameOf(caller) === nameOf(service.name));
      const callees = [...report.metrics.flatMap(({ peer }) => peer ?? []), ...calls.map(({ callee }) => callee)];
      if (alerting.has(service) || called.has(service)) for (const callee of find(callees)) called.add(callee);
    } catch (error) {
      failures.push(`the metrics of ${plainName(service.name)}: ${messageOf(error)}`);
    }
  }

  const unread = new Set(all);
  async function work(): Promise<void> {
    while (all.length - unread.size < MOST_SERVICES && Date.now() < scope.deadline) {
      const next = maxBy([...unread], worth);
      if (!next || worth(next) === 0) return;
      unread.delete(next);
      await read(next, sourcesOf(next, all, serviceLabels));
    }
  }
  const missed = scope.services.filter((name) => find([name]).length === 0).slice(0, SERVICES_AT_ONCE * 3);
  await Promise.all([
    ...Array.from({ length: SERVICES_AT_ONCE }, work),
    ...missed.map((name) => byNameAlone(name, serviceLabels)).map(({ service, sources }) => read(service, sources)),
  ]);
  if (Date.now() >= scope.deadline && [...unread].some(worth)) failures.push("every service in its time");

  const covered = new Set(reports.flatMap(({ names }) => names.map(baseOf)));
  const uncovered = rules.filter((rule) => !namesIn(rule).some((name) => covered.has(baseOf(name))));
  const ofRules = await Promise.all(uncovered.map((rule) => readRule(reader, rule).catch(() => [])));
  const seesCluster = reports.some(({ conditions }) => conditions);
  return {
    metrics: [...reports.flatMap((report) => report.metrics), ...ofRules.flat()],
    services: [
      ...all.map(({ name, aliases, workload }) => ({ name, aliases, workload })),
      ...reports.flatMap(({ services }) => services),
    ],
    instances: reports.flatMap((report) => report.instances),
    changes: reports.flatMap(({ changes }) => changes),
    conditions: seesCluster ? reports.flatMap(({ conditions }) => conditions ?? []) : undefined,
    topology,
    failures,
  };
}
