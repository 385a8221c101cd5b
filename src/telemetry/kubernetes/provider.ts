import type { Variables } from "../../config/environment.ts";
import { sortBy } from "../../lib/collections.ts";
import { pluralize } from "../../lib/text.ts";
import { isDuring, type Provider, type Scope } from "../provider.ts";
import { serviceMap } from "../service-map.ts";
import { connectKubernetes, type KubernetesClient, loadClient } from "./client.ts";
import { type ClusterWorkload, readCluster } from "./cluster.ts";
import { type ClusterDescription, describeCluster } from "./describe.ts";
import { readPodLogs } from "./pod-logs.ts";
import { type Listing, listCluster } from "./read.ts";
import type { KubernetesSettings } from "./schema.ts";
import { kubernetesTools } from "./tools.ts";

const SYSTEM_NAMESPACE = /^kube-|^monitoring$/;

/** The alerting workloads, then what they call, then the unwell, the changed and the neighbours. */
function byBearing(workloads: ClusterWorkload[], found: ClusterDescription, scope: Scope): ClusterWorkload[] {
  const { nameOf } = serviceMap(found, scope);
  const alerting = new Set(scope.alerting.map((name) => nameOf(name)));
  const reached = new Set(workloads.map(({ id }) => id).filter((id) => alerting.has(nameOf(id))));
  for (const id of reached) {
    for (const { caller, callee } of found.topology) if (caller === id) reached.add(callee);
  }
  const noted = [...reached, ...[...found.conditions, ...found.changes].map(({ service }) => service)];
  const isNeighbour = ({ namespace }: ClusterWorkload["workload"]): boolean =>
    scope.namespace ? namespace === scope.namespace : !SYSTEM_NAMESPACE.test(namespace);
  return sortBy(
    workloads.filter(({ id, workload }) => noted.includes(id) || isNeighbour(workload)),
    [({ id }) => (noted.includes(id) ? noted.indexOf(id) : noted.length)],
  );
}

const refusals = ({ forbidden }: Listing): string[] =>
  forbidden.length > 0 ? [`${forbidden.join(", ")} objects: its credentials may not list them`] : [];

/** `all` are the clusters in the config, this one among them. */
export function kubernetes(settings: KubernetesSettings, variables: Variables, all: KubernetesSettings[]): Provider {
  const { name, namespaces } = settings;
  // Loading would otherwise eat into the first diagnosis's time. If it fails, each read says so.
  loadClient().catch(() => {});
  // Made anew for each read, so that a renewed token or a changed kubeconfig is picked up.
  const connect = (): Promise<KubernetesClient> => connectKubernetes(settings, variables);
  const list = async (home: string | undefined, signal: AbortSignal): Promise<Listing> =>
    listCluster(await connect(), namespaces, home, signal);

  return {
    name,
    tools: kubernetesTools(settings, connect, list),

    async check(signal) {
      const listing = await list(undefined, signal);
      const [refusal] = refusals(listing);
      if (refusal) throw new Error(`it cannot read ${refusal}`);
      return pluralize(readCluster(listing.objects).workloads.length, "workload");
    },

    async collect(scope) {
      // A namesake in another cluster is another service, and its rollout must not be blamed.
      const meant = all.filter((one) => scope.cluster && [one.name, one.context].includes(scope.cluster));
      if (meant.length > 0 && !meant.includes(settings)) return {};
      const listing = await scope.timely((signal) => list(scope.namespace, signal));
      const whole = describeCluster(listing.objects, Date.now());
      const inWindow = isDuring(scope.window);
      const found = {
        ...whole,
        changes: whole.changes.filter(({ timestamp }) => inWindow(Date.parse(timestamp))),
        // The cluster knows only how things are now.
        conditions: whole.conditions.filter(({ since = 0 }) => since <= Date.parse(scope.window.end)),
      };
      const wanted = byBearing(readCluster(listing.objects).workloads, found, scope);
      const { logs, failures } = await readPodLogs(await connect(), wanted, scope);
      return { ...found, logs, logsAreFallback: true, failures: [...refusals(listing), ...failures] };
    },
  };
}
