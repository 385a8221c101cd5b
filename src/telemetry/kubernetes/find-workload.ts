// Reads one workload afresh, so that a remedy is written for the cluster as it is now.
import { omit, uniq } from "es-toolkit";
import type { Variables } from "../../config/environment.ts";
import type { FindWorkload, WorkloadState } from "../../incident/actions/kubernetes/workload-state.ts";
import type { Workload } from "../../incident/workload.ts";
import { withDeadline } from "../../lib/deadline.ts";
import { InputError, messageOf } from "../../lib/errors.ts";
import { connectKubernetes, isForbidden, type Kind, type KubernetesClient } from "./client.ts";
import { type ClusterWorkload, isReady, type Revision, readCluster } from "./cluster.ts";
import type { Controller, KubernetesObject } from "./objects.ts";
import { RESTARTED_AT } from "./rollouts.ts";
import type { KubernetesSettings } from "./schema.ts";

const TIME_LIMIT_MS = 15_000;
const DEFAULT_GRACE_SECONDS = 30;

interface Candidate {
  client: KubernetesClient;
  provider: string;
  controller: Controller;
  names: string[];
}

/** Undefined if the credentials may not read that kind. */
const listIfAllowed = (client: KubernetesClient, kind: Kind, namespace: string | undefined, signal: AbortSignal) =>
  client.list(kind, namespace, signal).catch((error: unknown) => {
    if (isForbidden(error)) return undefined;
    throw error;
  });

async function listAll(
  client: KubernetesClient,
  kinds: Kind[],
  namespaces: (string | undefined)[],
  signal: AbortSignal,
): Promise<KubernetesObject[]> {
  const lists = kinds.flatMap((kind) => namespaces.map((namespace) => listIfAllowed(client, kind, namespace, signal)));
  return (await Promise.all(lists)).flatMap((objects) => objects ?? []);
}

function namesOf({ workload, controller, services }: ClusterWorkload): string[] {
  const labels = controller?.spec.template.metadata.labels ?? {};
  const others = [...services.map(({ metadata }) => metadata.name), labels.app, labels["app.kubernetes.io/name"]];
  return uniq([workload.name, ...others.flatMap((name) => name ?? [])]);
}

const revisionState = ({ number, name, template: { metadata, spec } }: Revision) => ({
  number,
  name,
  images: spec.containers.map(({ image }) => image),
  template: JSON.stringify([spec, omit(metadata.annotations, [RESTARTED_AT])]),
});

async function stateOf({ client, controller, names }: Candidate, signal: AbortSignal): Promise<WorkloadState> {
  const { kind, metadata, spec } = controller;
  const { name, namespace, labels, annotations, generation = 0, ownerReferences } = metadata;
  const [objects, autoscalers] = await Promise.all([
    listAll(client, ["Pod", kind === "Deployment" ? "ReplicaSet" : "ControllerRevision"], [namespace], signal),
    listIfAllowed(client, "HorizontalPodAutoscaler", namespace, signal),
  ]);
  const { revisions = [], pods = [] } =
    readCluster([controller, ...objects]).workloads.find((one) => one.controller === controller) ?? {};
  const [autoscaler] = (autoscalers ?? []).flatMap((one) =>
    one.kind === "HorizontalPodAutoscaler" &&
    one.spec.scaleTargetRef.kind === kind &&
    one.spec.scaleTargetRef.name === name
      ? { name: one.metadata.name, maxReplicas: one.spec.maxReplicas }
      : [],
  );
  return {
    kind,
    name,
    namespace,
    context: client.context,
    names,
    labels,
    annotations,
    generation,
    replicas: spec.replicas ?? 1,
    paused: spec.paused ?? false,
    owner: ownerReferences.map((owner) => `${owner.kind} ${owner.name}`)[0],
    autoscaler: autoscalers ? autoscaler : "unknown",
    revisions: revisions.map(revisionState),
    pods: pods.map((pod) => ({
      name: pod.metadata.name,
      uid: pod.metadata.uid ?? "",
      ready: isReady(pod),
      graceSeconds: Number(pod.spec.terminationGracePeriodSeconds ?? DEFAULT_GRACE_SECONDS),
    })),
  };
}

/** Each test narrows the choice, unless it would leave nothing. */
function choose(all: Candidate[], wanted: Workload, near: Workload | undefined): Candidate {
  const cluster = wanted.cluster ?? near?.cluster;
  const tests: ((one: Candidate) => boolean)[] = [
    ({ provider, client }) => provider === cluster || client.context === cluster,
    ({ controller }) => controller.metadata.namespace === near?.namespace,
    ({ controller }) => controller.metadata.name === wanted.name,
  ];
  const [only, ...others] = tests.reduce((left, test) => (left.some(test) ? left.filter(test) : left), all);
  if (!only) throw new InputError(`Sitrep sees no Deployment, StatefulSet or DaemonSet named ${wanted.name}.`);
  if (others.length === 0) return only;
  const places = [only, ...others].map(
    ({ provider, controller: { metadata } }) => `${metadata.namespace}/${metadata.name} (${provider})`,
  );
  throw new InputError(`${wanted.name} could be ${places.join(" or ")}. Name one as <namespace>/<name>.`);
}

export function workloadFinder(clusters: KubernetesSettings[], variables: Variables): FindWorkload {
  async function candidatesIn(settings: KubernetesSettings, wanted: Workload, signal: AbortSignal) {
    const { name: provider, namespaces } = settings;
    if (wanted.namespace && namespaces?.includes(wanted.namespace) === false) return [];
    const client = await connectKubernetes(settings, variables);
    const read = (where: (string | undefined)[]) =>
      listAll(client, ["Deployment", "StatefulSet", "DaemonSet", "Service"], where, signal);
    const objects = await read(wanted.namespace ? [wanted.namespace] : (namespaces ?? [undefined]));
    // Credentials for one namespace cannot list them all.
    const isConfined = objects.length === 0 && !wanted.namespace && !namespaces && client.namespace;
    return readCluster(isConfined ? await read([client.namespace]) : objects).workloads.flatMap((one): Candidate[] => {
      const names = namesOf(one);
      const isMeant = wanted.kind
        ? one.workload.kind === wanted.kind && one.workload.name === wanted.name
        : names.includes(wanted.name.toLowerCase());
      return one.controller && isMeant ? [{ client, provider, controller: one.controller, names }] : [];
    });
  }

  return async (wanted, near, outer) => {
    async function find(signal: AbortSignal): ReturnType<FindWorkload> {
      const found = await Promise.all(clusters.map((settings) => candidatesIn(settings, wanted, signal)));
      return stateOf(choose(found.flat(), wanted, near), signal);
    }
    try {
      return await withDeadline(TIME_LIMIT_MS, find, { signal: outer });
    } catch (error) {
      outer.throwIfAborted();
      throw error instanceof InputError ? error : new InputError(`The cluster could not be read: ${messageOf(error)}`);
    }
  };
}
