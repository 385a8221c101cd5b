// Joins a flat list of objects into workloads, each with its pods, revisions and Services.

import type { Workload } from "../../incident/workload.ts";
import { groupBy } from "../../lib/collections.ts";
import {
  type Controller,
  type Event,
  type KubernetesObject,
  lastSeen,
  type Pod,
  type ReplicaSet,
  type Service,
  type Template,
} from "./objects.ts";

type OfKind<Kind> = Extract<KubernetesObject, { kind: Kind }>;
type Named = Pick<KubernetesObject, "kind" | "metadata">;

export interface Revision {
  name: string;
  number: number;
  /** What its pods carry in their labels. */
  hash: string;
  template: Template;
  createdAt?: number;
  /** A rollback made it the newest again, so it was rolled out later than it was created. */
  isReused: boolean;
}

export interface ClusterWorkload {
  /** As `namespace/name`. */
  id: string;
  workload: Workload & { namespace: string };
  controller?: Controller;
  /** Those that are running or should be. */
  pods: Pod[];
  replicaSets: ReplicaSet[];
  /** Oldest first. */
  revisions: Revision[];
  /** The Services that select it, or else the one of its name. */
  services: Service[];
}

export interface Cluster {
  workloads: ClusterWorkload[];
  services: Service[];
  /** Newest first. */
  eventsOf(object: Named): Event[];
  /** Undefined when the Service's Endpoints were not read. */
  addressesOf(service: Service): string[] | undefined;
  isNodeDown(name: string | undefined): boolean;
}

export const idOf = ({ namespace, name }: { namespace: string; name?: string }): string => `${namespace}/${name}`;

export const selects = ({ spec: { selector } }: Service, labels: Record<string, string>): boolean =>
  Object.keys(selector).length > 0 && Object.entries(selector).every(([key, value]) => labels[key] === value);

export const versionOf = ({ metadata: { labels } }: Pod): string | undefined =>
  labels["pod-template-hash"] ?? labels["controller-revision-hash"]?.split("-").at(-1);

export const isReady = ({ status }: Pod): boolean =>
  status.conditions.some(({ type, status }) => type === "Ready" && status === "True");

function revisionOf(object: OfKind<"ReplicaSet" | "ControllerRevision">): Revision {
  const { name, annotations, creationTimestamp: createdAt } = object.metadata;
  const common = { name, hash: name.split("-").at(-1) ?? name, createdAt };
  if (object.kind === "ControllerRevision") {
    return { ...common, number: object.revision, template: object.data.spec.template, isReused: false };
  }
  const number = Number(annotations["deployment.kubernetes.io/revision"] ?? 0);
  const isReused = "deployment.kubernetes.io/revision-history" in annotations;
  return { ...common, number, template: object.spec.template, isReused };
}

export function readCluster(objects: readonly KubernetesObject[]): Cluster {
  const all = <Kind extends KubernetesObject["kind"]>(...kinds: Kind[]): OfKind<Kind>[] =>
    objects.filter((object): object is OfKind<Kind> => kinds.includes(object.kind as Kind));
  const replicaSets = new Map(all("ReplicaSet").map((set) => [idOf(set.metadata), set]));

  function ownerOf({ metadata: { namespace, name, ownerReferences } }: Named): string {
    const [owner] = ownerReferences;
    // A static pod's owner is its node.
    if (!owner || owner.kind === "Node") return idOf({ namespace, name });
    const id = idOf({ namespace, name: owner.name });
    const set = owner.kind === "ReplicaSet" && replicaSets.get(id);
    if (set) return ownerOf(set);
    // A ReplicaSet's name ends in a hash, and that of a CronJob's Job in its minute.
    return id.replace(owner.kind === "ReplicaSet" ? /-\w+$/ : /-\d{8,}$/, "");
  }

  const live = all("Pod").filter(({ metadata, status }) => !metadata.deletionTimestamp && status.phase !== "Succeeded");
  const pods = groupBy(live, ownerOf);
  const revisions = groupBy(all("ReplicaSet", "ControllerRevision"), ownerOf);
  const controllers = new Map(
    (all("Deployment", "StatefulSet", "DaemonSet") as Controller[]).map((one) => [idOf(one.metadata), one]),
  );
  const services = all("Service");
  const servicesIn = groupBy(services, ({ metadata }) => metadata.namespace);

  const workloads = [...new Set([...controllers.keys(), ...pods.keys()])].map((id): ClusterWorkload => {
    const [namespace = "", name = ""] = id.split("/");
    const controller = controllers.get(id);
    const own = pods.get(id) ?? [];
    const history: OfKind<"ReplicaSet" | "ControllerRevision">[] = revisions.get(id) ?? [];
    const labels = [controller?.spec.template ?? [], own].flat().map(({ metadata }) => metadata.labels);
    return {
      id,
      workload: { kind: controller?.kind, name, namespace },
      controller,
      pods: own,
      replicaSets: history.filter((set) => set.kind === "ReplicaSet"),
      revisions: history.map(revisionOf).sort((a, b) => a.number - b.number),
      services: (servicesIn.get(namespace) ?? []).filter((service) => labels.some((some) => selects(service, some))),
    };
  });
  const selecting = new Set(workloads.flatMap((workload) => workload.services));
  for (const service of services.filter((one) => !selecting.has(one))) {
    workloads.find(({ id }) => id === idOf(service.metadata))?.services.push(service);
  }

  const events = groupBy(
    all("Event").sort((a, b) => lastSeen(b) - lastSeen(a)),
    ({ metadata: { namespace }, involvedObject: { kind, name } }) => `${kind}/${idOf({ namespace, name })}`,
  );
  const endpoints = new Map(all("Endpoints").map(({ metadata, subsets }) => [idOf(metadata), subsets]));
  const nodesDown = all("Node")
    .filter(({ status }) => status.conditions.some(({ type, status }) => type === "Ready" && status !== "True"))
    .map(({ metadata }) => metadata.name);
  return {
    workloads,
    services,
    eventsOf: ({ kind, metadata }) => events.get(`${kind}/${idOf(metadata)}`) ?? [],
    addressesOf: ({ metadata }) =>
      endpoints.get(idOf(metadata))?.flatMap(({ addresses }) => addresses.map(({ ip }) => ip)),
    isNodeDown: (name) => nodesDown.includes(name ?? ""),
  };
}
