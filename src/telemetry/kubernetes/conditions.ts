// What is wrong with each workload, in the cluster's own words.

import { distance } from "fastest-levenshtein";
import type { Condition } from "../../incident/snapshot.ts";
import { groupBy, minBy } from "../../lib/collections.ts";
import { oneLine } from "../../lib/text.ts";
import { addressesOf, serviceAt } from "./addresses.ts";
import { type Cluster, type ClusterWorkload, idOf, isReady, selects } from "./cluster.ts";
import { firstSeen, lastSeen, type Service } from "./objects.ts";
import { type Problem, problemOf } from "./pod-problems.ts";

/** A host this near to a Service's name is a typing slip. One further off may be optional, or outside the cluster. */
const TYPO_DISTANCE = 2;

const wantedOf = ({ controller, pods }: ClusterWorkload): number =>
  controller ? (controller.status.desiredNumberScheduled ?? controller.spec.replicas ?? 1) : pods.length;

function refusedPods(workload: ClusterWorkload, cluster: Cluster): Problem[] {
  const { controller, replicaSets, pods } = workload;
  const short = replicaSets.filter(({ spec, status }) => status.replicas < spec.replicas);
  const owners = controller && replicaSets.length === 0 && pods.length < wantedOf(workload) ? [controller] : short;
  return owners.flatMap((owner) => {
    const event = cluster.eventsOf(owner).find(({ reason }) => reason === "FailedCreate");
    const message = event?.message ?? owner.status.conditions.find(({ type }) => type === "ReplicaFailure")?.message;
    if (!message) return [];
    const why = message.replace(/^.*?is forbidden: /s, "");
    const found = { detail: `FailedCreate: ${why}`, since: event && firstSeen(event) };
    return /quota/i.test(why)
      ? { ...found, kind: "quota", reason: "cannot create pods under its namespace's resource quota" }
      : { ...found, kind: "bad_config", reason: `cannot create pods (${why})` };
  });
}

function scaledToZero(workload: ClusterWorkload, cluster: Cluster): Problem[] {
  const { controller, services } = workload;
  // With no Service, nothing can be calling it. With a shared one, it is the idle half of a pair.
  const isUnserved = services.some((service) => !cluster.addressesOf(service)?.length);
  if (!controller || wantedOf(workload) > 0 || !isUnserved) return [];
  const scaled = cluster.eventsOf(controller).find(({ reason }) => /ScalingReplicaSet|SuccessfulDelete/.test(reason));
  const detail = `${controller.kind} has 0 replicas, so its Service has no endpoints`;
  return [
    {
      kind: "scaled_to_zero",
      reason: "is scaled to zero and has no endpoints",
      detail,
      since: scaled && lastSeen(scaled),
    },
  ];
}

function emptySelector(service: Service): Problem {
  const selector = Object.entries(service.spec.selector).map((pair) => pair.join("="));
  return {
    kind: "no_endpoints",
    reason: "has no endpoints, as its Service's selector matches no pod",
    detail: `Service ${service.metadata.name} selects ${selector.join(",")}, which matches no pod, and has no endpoints`,
  };
}

function wrongPort(service: Service, { pods }: ClusterWorkload): Problem[] {
  // A sidecar's ports say nothing of whether the application declares its own.
  const ports = pods.flatMap(({ spec }) => spec.containers.flatMap((container) => container.ports));
  const declares = pods.some(({ spec }) => spec.containers.every((container) => container.ports.length > 0));
  const isServed = ({ port, targetPort = port, protocol }: Service["spec"]["ports"][number]): boolean =>
    ports.some((own) => own.protocol === protocol && [own.containerPort, own.name].includes(targetPort));
  const [first] = service.spec.ports;
  if (!first || !declares || service.spec.ports.some(isServed)) return [];
  const target = `${first.targetPort ?? first.port}/${first.protocol}`;
  const served = [...new Set(ports.map(({ containerPort, protocol }) => `${containerPort}/${protocol}`))].join(", ");
  const isProtocol = ports.some(({ containerPort }) => containerPort === (first.targetPort ?? first.port));
  return [
    {
      kind: "wrong_port",
      reason: `has a Service whose ${isProtocol ? "protocol" : "target port"} (${target}) matches no container's port`,
      detail: `Service ${service.metadata.name} sends to ${target}, and its pods listen on ${served}`,
    },
  ];
}

function serviceProblems(workload: ClusterWorkload, cluster: Cluster): Problem[] {
  return workload.services.flatMap((service) => {
    if (Object.keys(service.spec.selector).length === 0 || workload.pods.length === 0) return [];
    if (workload.pods.some(({ metadata }) => selects(service, metadata.labels))) return wrongPort(service, workload);
    const isEmpty = !cluster.addressesOf(service)?.length;
    return isEmpty && !selects(service, workload.controller?.spec.template.metadata.labels ?? {})
      ? emptySelector(service)
      : [];
  });
}

function wrongAddresses(workload: ClusterWorkload, cluster: Cluster): Problem[] {
  const { namespace } = workload.workload;
  const near = cluster.services.filter(({ metadata }) => metadata.namespace === namespace);
  return addressesOf(workload).flatMap((address): Problem[] => {
    const { setting, host, port } = address;
    const service = serviceAt(address, namespace, cluster);
    const reason = `has a wrong address in ${setting} (${host}${port ? `:${port}` : ""})`;
    if (service) {
      const { clusterIP = "None", ports } = service.spec;
      // Callers of a headless Service reach its pods directly, on any port.
      if (!port || clusterIP === "None" || ports.some((own) => own.port === port)) return [];
      const detail = `${setting} is ${host}:${port}, and the Service ${service.metadata.name} serves only ${ports.map((own) => own.port).join(", ")}`;
      return [{ kind: "bad_config", reason, detail }];
    }
    const meant = minBy(near, ({ metadata }) => distance(metadata.name, host))?.metadata.name;
    if (!meant || host.length < 3 * TYPO_DISTANCE || distance(meant, host) > TYPO_DISTANCE) return [];
    return [
      { kind: "bad_config", reason, detail: `${setting} names ${host}, which is no Service; the nearest is ${meant}` },
    ];
  });
}

function conditionsOf(workload: ClusterWorkload, cluster: Cluster, now: number): Condition[] {
  const ofPods = workload.pods.flatMap((pod) => {
    const problem = problemOf(pod, cluster, now);
    return problem ? [{ ...problem, pod: pod.metadata.name }] : [];
  });
  const found = [
    ...[...groupBy(ofPods, ({ kind }) => kind).values()].flatMap((same) => {
      const earliest = minBy(same, ({ since = Infinity }) => since);
      if (!earliest) return [];
      const { pod: _pod, ...problem } = earliest;
      return { ...problem, instances: same.map(({ pod }) => pod) };
    }),
    ...[refusedPods, scaledToZero, serviceProblems, wrongAddresses]
      .flatMap((find) => find(workload, cluster))
      .map((problem) => ({ ...problem, instances: [] })),
  ];
  const counts = { ready: workload.pods.filter(isReady).length, wanted: wantedOf(workload) };
  return found.map((condition) => ({
    ...condition,
    ...counts,
    service: workload.id,
    detail: oneLine(condition.detail),
  }));
}

export function conditionsIn(cluster: Cluster, now: number): Condition[] {
  const owned = new Set(cluster.workloads.flatMap(({ services }) => services));
  const called = new Set(
    cluster.workloads.flatMap((one) =>
      addressesOf(one).map((address) => serviceAt(address, one.workload.namespace, cluster)),
    ),
  );
  // A Service that nothing stands behind is common, and is a fault only if something calls it.
  const orphans = cluster.services.filter(
    (service) =>
      !owned.has(service) &&
      called.has(service) &&
      Object.keys(service.spec.selector).length > 0 &&
      !cluster.addressesOf(service)?.length,
  );
  return [
    ...cluster.workloads.flatMap((workload) => conditionsOf(workload, cluster, now)),
    ...orphans.map((service) => ({ ...emptySelector(service), service: idOf(service.metadata), instances: [] })),
  ];
}
