// What Claude may ask of the cluster.
import { z } from "zod";
import type { TelemetryTool } from "../../incident/ports.ts";
import type { Change } from "../../incident/snapshot.ts";
import { InputError } from "../../lib/errors.ts";
import { oneLine, pluralize } from "../../lib/text.ts";
import { logRows } from "../logs/rows.ts";
import { lastMinutes, minutes, printLogs, telemetryTool } from "../provider.ts";
import { namespaceOf, plainName } from "../service-map.ts";
import type { KubernetesClient } from "./client.ts";
import { type Cluster, type ClusterWorkload, isReady, readCluster, versionOf } from "./cluster.ts";
import { conditionsIn } from "./conditions.ts";
import { type Event, lastSeen, type Pod } from "./objects.ts";
import type { Listing } from "./read.ts";
import { rolloutsIn } from "./rollouts.ts";
import type { KubernetesSettings } from "./schema.ts";

const LOG_LINES = 500;
const EVENTS_SHOWN = 40;

const iso = (time: number | undefined): string => (time ? new Date(time).toISOString() : "-");

const service = z.string().describe("A workload or its Service, as name or namespace/name");

function find({ workloads }: Cluster, wanted: string): ClusterWorkload {
  const [name, namespace] = [plainName(wanted).toLowerCase(), namespaceOf(wanted)];
  const found = workloads.filter(
    ({ workload, services }) =>
      workload.namespace === (namespace ?? workload.namespace) &&
      [workload.name, ...services.map(({ metadata }) => metadata.name)].includes(name),
  );
  if (found.length === 1 && found[0]) return found[0];
  const known = (found.length > 0 ? found : workloads).map(({ id }) => id).join(", ");
  throw new InputError(`“${wanted}” names ${pluralize(found.length, "workload")}. Choose from: ${known}`);
}

function printPod(pod: Pod): string {
  const containers = pod.status.containerStatuses.map(({ name, image, restartCount, state, lastState }) => {
    const last = lastState.terminated;
    const ended = last && `last ended ${iso(last.finishedAt)} with ${last.reason} (exit code ${last.exitCode})`;
    const facts = [image, state.waiting?.reason ?? state.terminated?.reason, pluralize(restartCount, "restart"), ended];
    return `${name}: ${facts.filter(Boolean).join(", ")}`;
  });
  const where = `version ${versionOf(pod) ?? "-"}, node ${pod.spec.nodeName ?? "-"}, created ${iso(pod.metadata.creationTimestamp)}`;
  return [`pod ${pod.metadata.name} is ${isReady(pod) ? "ready" : "not ready"}`, where, ...containers].join("; ");
}

const printEvent = (event: Event): string =>
  `${iso(lastSeen(event))} ${event.type} ${event.involvedObject.kind} ${event.involvedObject.name} ${event.reason}: ${oneLine(event.message)}`;

const printRollout = ({ timestamp, service, ref, description, diff }: Change): string =>
  `${timestamp} ${service} ${ref} ${description}\n${diff}`;

function printWorkload(one: ClusterWorkload, cluster: Cluster): string {
  const { controller, replicaSets, pods, services } = one;
  const events = [...(controller ? [controller] : []), ...replicaSets, ...pods].flatMap(cluster.eventsOf);
  return [
    `${one.workload.kind ?? "workload"} ${one.id} wants ${pluralize(controller?.spec.replicas ?? pods.length, "pod")}`,
    ...pods.map(printPod),
    ...services.map(
      (own) =>
        `Service ${own.metadata.name} selects ${JSON.stringify(own.spec.selector)} on ports ${JSON.stringify(own.spec.ports)}; endpoints: ${cluster.addressesOf(own)?.join(", ") || "none"}`,
    ),
    ...events
      .sort((a, b) => lastSeen(a) - lastSeen(b))
      .slice(-EVENTS_SHOWN)
      .map(printEvent),
  ].join("\n");
}

function printOverview(cluster: Cluster, nodesDown: string[]): string {
  return [
    ...conditionsIn(cluster, Date.now()).map(({ service, reason, detail }) => `${service} ${reason}: ${detail}`),
    ...nodesDown.map((node) => `node ${node} is not ready`),
    ...cluster.workloads.map(({ id, pods }) => `${id}: ${pods.filter(isReady).length} of ${pods.length} pods ready`),
  ].join("\n");
}

export function kubernetesTools(
  { name: provider }: KubernetesSettings,
  connect: () => Promise<KubernetesClient>,
  list: (home: string | undefined, signal: AbortSignal) => Promise<Listing>,
): TelemetryTool[] {
  const read = async (wanted: string, signal: AbortSignal): Promise<Cluster> =>
    readCluster((await list(namespaceOf(wanted), signal)).objects);

  return [
    telemetryTool({
      name: `${provider}_overview`,
      description: "Lists what is wrong in the cluster now, and how many pods of each workload are ready.",
      input: z.object({}),
      signal: "cluster",
      provider,
      async read(_input, signal) {
        const { objects } = await list(undefined, signal);
        const cluster = readCluster(objects);
        const nodes = objects.filter(({ kind }) => kind === "Node").map(({ metadata }) => metadata.name);
        return { query: "the cluster's workloads", output: printOverview(cluster, nodes.filter(cluster.isNodeDown)) };
      },
    }),
    telemetryTool({
      name: `${provider}_workload`,
      description: "Shows one workload now: its pods, their restarts, its Services' endpoints and its events.",
      input: z.object({ service }),
      signal: "cluster",
      provider,
      async read({ service: wanted }, signal) {
        const cluster = await read(wanted, signal);
        return { query: `the workload ${wanted}`, output: printWorkload(find(cluster, wanted), cluster) };
      },
    }),
    telemetryTool({
      name: `${provider}_rollouts`,
      description: "Lists a workload's rollouts, oldest first, each with what it changed in the image and settings.",
      input: z.object({ service }),
      signal: "changes",
      provider,
      async read({ service: wanted }, signal) {
        const cluster = await read(wanted, signal);
        const rollouts = rolloutsIn({ ...cluster, workloads: [find(cluster, wanted)] });
        return { query: `rollouts of ${wanted}`, output: rollouts.map(printRollout).join("\n") };
      },
    }),
    telemetryTool({
      name: `${provider}_pod_logs`,
      description: `Gives the last ${LOG_LINES} lines of a pod's log.`,
      input: z.object({
        service,
        pod: z.string().optional().describe("Left out, one that is not ready, or else any"),
        container: z.string().optional().describe("Left out, the first"),
        previous: z.boolean().default(false).describe("The log of the run before the last restart"),
        minutes,
      }),
      signal: "logs",
      provider,
      async read({ service: wanted, pod: named, container, previous, minutes: length }, signal) {
        const { workload, pods } = find(await read(wanted, signal), wanted);
        const chosen = named
          ? pods.find(({ metadata }) => metadata.name === named)
          : (pods.find((one) => !isReady(one)) ?? pods[0]);
        if (!chosen) {
          const known = pods.map(({ metadata }) => metadata.name).join(", ") || "none";
          throw new InputError(`${wanted} has no such pod. It has: ${known}`);
        }
        const { namespace, name: pod } = chosen.metadata;
        const which = { namespace, pod, container: container ?? chosen.spec.containers[0]?.name, previous };
        const text = await (await connect()).logs(
          { ...which, sinceSeconds: Math.ceil(length * 60), tailLines: LOG_LINES },
          signal,
        );
        return {
          query: `${previous ? "previous " : ""}log of ${pod}`,
          window: lastMinutes(length),
          output: printLogs(logRows(text.split("\n"), { service: workload.name, instance: pod })),
        };
      },
    }),
  ];
}
