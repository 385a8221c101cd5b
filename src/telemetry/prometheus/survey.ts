// Finds every service that Prometheus knows, and how far each has lately moved.
import { chunk } from "es-toolkit";
import { type Identity, identify } from "../../incident/identity.ts";
import type { Workload } from "../../incident/workload.ts";
import { countBy, groupBy, uniq } from "../../lib/collections.ts";
import { equals, oneOf } from "../../lib/promql.ts";
import { mapYielding } from "../../lib/yielding.ts";
import { meaningOfName } from "../metric-names.ts";
import { qualified } from "../service-map.ts";
import type { RawSeries } from "./api.ts";
import { among, by, LABELS, underscored, withUnderscores } from "./conventions/labels.ts";
import { BOOKKEEPING } from "./conventions/own-metrics.ts";
import { baseOf, sideOfName } from "./conventions/requests.ts";
import { SERVER_METRICS } from "./conventions/servers.ts";
import { movementOf } from "./movement.ts";
import type { Reader } from "./reader.ts";

const MOST_METRICS = 48;
const METRICS_IN_A_QUERY = 3;
/** Past this many targets, only the alert's namespace is surveyed. */
const LARGE_ESTATE = 3000;
/** A target that reports on more services than this is passing on others' series. */
const RELAYED_SERVICES = 8;

/** Every pod has the first, and only a pod in trouble the others. */
const POD_METRICS = [
  "kube_pod_container_status_restarts_total",
  "kube_pod_container_status_waiting_reason",
  "kube_pod_status_unschedulable",
];
const PLATFORM =
  /^(?:apiserver|apiextensions|etcd|kubelet|kube|kubeproxy|container|node|machine|scheduler|workqueue|rest_client|storage|authentication|authorization|controller_runtime|prometheus|alertmanager|thanos|grafana|loki|net_conntrack|traces_service_graph)_|:/;
/** An exporter's internals, of which the survey wants only whether its server is up. */
const EXPORTED = /^(?:redis|pg|mysql|mongodb|memcached|probe)_/;

/** What Prometheus holds, by name. */
export interface Inventory {
  metrics: string[];
  labels: string[];
}

export interface Row extends RawSeries {
  identity: Identity;
}

/** A row with its service settled, and the other name that its target goes by. */
interface Named {
  row: Row;
  alias?: string;
}

export interface Found {
  /** With its namespace, if it has one. */
  name: string;
  aliases: string[];
  workload?: Workload;
  namespace?: string;
  cluster?: string;
  /** Its own series. Those that kube-state-metrics keeps about its pods are not among them. */
  rows: Row[];
  pods: string[];
  movement: number;
}

export interface SurveyOptions {
  /** The metrics in the alert's rule. */
  alerting: string[];
  namespace?: string;
  cluster?: string;
  serviceLabels: string[];
}

function telltales({ metrics }: Inventory, alerting: string[]): string[] {
  const worth = (name: string): number => {
    if (name.endsWith("_bucket") || name === "up") return 0;
    if (SERVER_METRICS.includes(name) || POD_METRICS.includes(name)) return 5;
    if (PLATFORM.test(underscored(name)) || EXPORTED.test(name)) return 0;
    if (alerting.some((one) => baseOf(one) === baseOf(name))) return 4;
    if (sideOfName(name) === "server" && !/_(?:max|created)$/.test(name))
      return /^(?:http|grpc|rpc|istio)[_.]/.test(name) ? 4 : 3;
    if (sideOfName(name) === "client" || BOOKKEEPING.test(underscored(name))) return 0;
    return { errors: 2, liveness: 2, latency: 1, saturation: 0.5, traffic: 0, limit: 0 }[
      meaningOfName(name).meaning ?? "limit"
    ];
  };
  return metrics
    .filter(worth)
    .sort((a, b) => worth(b) - worth(a))
    .slice(0, MOST_METRICS);
}

const isOfPod = ({ labels }: RawSeries): boolean => POD_METRICS.includes(labels.__name__ ?? "");
const isPassedOn = ({ labels }: RawSeries): boolean =>
  Object.keys(labels).some((label) => label.startsWith("exported_"));

/**
 * A target's `up` has only the labels that Prometheus gave it, while its own series may name it otherwise. They are one
 * service, unless the target passes on the series of many.
 */
function withOneName(target: Row[]): Named[] {
  const up = target.find(({ labels }) => labels.__name__ === "up");
  const own = target.filter((row) => row !== up && !isPassedOn(row));
  const names = uniq(own.map(({ identity }) => identity.service));
  const isRelay = names.length > RELAYED_SERVICES || (names.length > 1 && !names.includes(up?.identity.service));
  if (!up || isRelay) return target.filter((row) => row !== up).map((row) => ({ row }));
  const identity = (names.length === 1 && names[0] && own[0]?.identity) || up.identity;
  return target.map((row) =>
    row === up || own.includes(row) ? { row: { ...row, identity }, alias: up.identity.service } : { row },
  );
}

function addressesOf({ labels, identity }: Row): string[] {
  const { instance = "", pod } = labels;
  if (!/:\d+$/.test(instance) || (identity.instance !== instance && identity.instance !== pod)) return [];
  // A pod has its address to itself, and a machine may run other services on other ports.
  return pod && !instance.startsWith("127.0.0.1:") ? [instance, instance.replace(/:\d+$/, "")] : [instance];
}

function describe(name: string, same: [Named, ...Named[]]): Found {
  const [{ row: first }] = same;
  const every = same.map(({ row }) => row);
  const own = every.filter((row) => !isOfPod(row));
  const jobs = own.flatMap(({ labels }) => (isPassedOn(first) ? [] : (labels.job ?? [])));
  const moves = [...groupBy(every, ({ labels }) => labels.__name__ ?? "")].map(([metric, some]) =>
    movementOf(metric, some),
  );
  const isStuck = every.some((row) => isOfPod(row) && row.labels.__name__ !== POD_METRICS[0] && row.values.at(-1));
  return {
    name,
    aliases: uniq([...same.flatMap(({ alias }) => alias ?? []), ...jobs, ...own.flatMap(addressesOf)]),
    workload: first.identity.workload,
    namespace: first.identity.namespace,
    cluster: first.identity.cluster,
    rows: own,
    pods: uniq(
      every.flatMap(({ labels, identity }) => (labels.pod && labels.pod === identity.instance ? labels.pod : [])),
    ),
    movement: Math.max(isStuck ? 2 : 0, ...moves),
  };
}

async function servicesAmong(rows: Row[]): Promise<Found[]> {
  const targets = groupBy(
    rows.filter((row) => !isOfPod(row)),
    ({ labels }) => [labels.cluster, labels.job, labels.instance, labels.pod].join(),
  );
  const named = (await mapYielding(targets.values(), withOneName)).flat();
  const workloadOf = ({ identity: { workload } }: Row): string | undefined =>
    workload && qualified(workload.name, workload.namespace);
  const nameOf = ({ identity: { service, namespace } }: Row): string | undefined =>
    service && qualified(service, namespace);
  const serviceOfWorkload = new Map(named.map(({ row }) => [workloadOf(row), nameOf(row)]));
  const all = [
    ...named.map((one) => ({ ...one, name: nameOf(one.row) })),
    ...rows.filter(isOfPod).map((row) => ({
      row,
      alias: undefined,
      name: (workloadOf(row) && serviceOfWorkload.get(workloadOf(row))) ?? nameOf(row),
    })),
  ];
  return mapYielding(
    groupBy(all, ({ name }) => name),
    ([name, same]) => (name ? [describe(name, same)] : []),
  ).then((found) => found.flat());
}

/** A metric that cannot be read is left out: the services that it would have shown are then read later, or not at all. */
export async function surveyMetrics(
  reader: Reader,
  inventory: Inventory,
  options: SurveyOptions,
  deadline: number,
): Promise<Found[]> {
  const { alerting, namespace, cluster, serviceLabels } = options;
  const naming = uniq([...serviceLabels, ...among([...LABELS.service, ...LABELS.instance], inventory.labels)]);
  const kept = by(["__name__", ...naming, ...among([...LABELS.status, "error_type"], inventory.labels)]);
  // A cluster's name is often added only as an alert leaves Prometheus.
  const here = cluster ? [oneOf("cluster", [cluster, ""])] : [];
  const outline = (names: string[], matchers: string[]): Promise<RawSeries[]> =>
    reader.outline(`sum${kept}({${[oneOf("__name__", names), ...matchers].join(",")}})`);

  const targets = await outline(["up"], here);
  const within = namespace && targets.length > LARGE_ESTATE ? [...here, equals("namespace", namespace)] : here;
  const found = [...targets];
  const batches = chunk(telltales(inventory, alerting), METRICS_IN_A_QUERY);
  const work = async (): Promise<void> => {
    for (let names = batches.shift(); names && Date.now() < deadline; names = batches.shift()) {
      for (const row of await outline(names, within).catch(() => [])) found.push(row);
    }
  };
  await Promise.all([work(), work()]);

  const identities = new Map<string, Identity>();
  const rows = await mapYielding(found, (row) => {
    const key = naming.map((label) => row.labels[label]).join("\n");
    const identity = identities.get(key) ?? identify(withUnderscores(row.labels), serviceLabels);
    identities.set(key, identity);
    return { ...row, identity };
  });
  const services = await servicesAmong(rows);
  // One job or one address may serve the metrics of many services, and then names none of them.
  const bearers = countBy(
    services.flatMap(({ aliases }) => aliases),
    (alias) => alias,
  );
  return services.map((service) => ({ ...service, aliases: service.aliases.filter((alias) => bearers[alias] === 1) }));
}
