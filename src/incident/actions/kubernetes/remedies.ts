// The remedies that any Kubernetes workload has, with no template.
import { InputError } from "../../../lib/errors.ts";
import { pluralize } from "../../../lib/text.ts";
import type { PlannedUse } from "../../diagnosis/result.ts";
import type { Access, Proposal } from "../proposal.ts";
import { badParameter, type Parameters } from "../template.ts";
import { autoscalerCautions, specCautions } from "./cautions.ts";
import { type Field, fieldIs, fieldIsNot, kubectl } from "./kubectl.ts";
import type { RevisionState, WorkloadState } from "./workload-state.ts";

type Written = Omit<Proposal, "reasoning" | "target" | "template"> & { parameters: Record<string, string> };

export interface BuiltIn {
  description: string;
  /** One that is left out is worked out from the cluster. */
  parameters: Parameters;
  /** Throws an InputError that says why the remedy does not fit the workload as it is. */
  write(state: WorkloadState, use: PlannedUse): Written;
}

const REVISION = ".metadata.annotations.deployment\\.kubernetes\\.io/revision";
/** Doubling a large workload is no step to take from a phone. */
const MOST_ADDED = 10;

const objectOf = ({ kind, name }: WorkloadState): string => `${kind.toLowerCase()}/${name}`;
const historyOf = ({ kind }: WorkloadState): string => (kind === "Deployment" ? "replicaset" : "controllerrevision");

const may = ({ context, namespace }: WorkloadState, verb: string, resource: string, subresource?: string): Access => ({
  context,
  namespace,
  verb,
  resource,
  subresource,
});

const mayRollOut = (state: WorkloadState): Access[] => [
  may(state, "get", objectOf(state)),
  may(state, "patch", objectOf(state)),
  may(state, "list", historyOf(state)),
];

function currentRevision(state: WorkloadState): RevisionState {
  const current = state.revisions.at(-1);
  if (!current) throw new InputError(`The revisions of ${objectOf(state)} could not be read.`);
  if (state.paused) throw new InputError(`The rollouts of ${objectOf(state)} are paused.`);
  return current;
}

/** A field that every rollout changes and scaling does not, with its value now. */
function rolloutMark(state: WorkloadState, current: RevisionState): [Field, string | number] {
  const object = objectOf(state);
  if (state.kind === "Deployment") return [{ object, path: REVISION }, current.number];
  if (state.kind === "StatefulSet") return [{ object, path: ".status.updateRevision" }, current.name];
  return [{ object, path: ".metadata.generation" }, state.generation];
}

const undoTo = (state: WorkloadState, { number }: RevisionState): string =>
  kubectl(state, "rollout", "undo", objectOf(state), `--to-revision=${number}`);

/** With the images in which it differs from the other. */
function named({ number, images }: RevisionState, other: RevisionState): string {
  const own = images.filter((image) => !other.images.includes(image)).map((image) => image.replace(/^.*\//, ""));
  return `revision ${number}${own.length > 0 ? ` (${own.join(", ")})` : ""}`;
}

const rollback: BuiltIn = {
  description: "Roll back to an earlier revision: by default, the last one that differs",
  parameters: { revision: { type: "integer", min: 1 } },
  write(state, { parameters: { revision }, blamedRevision }) {
    const { name, revisions } = state;
    const current = currentRevision(state);
    const blamed = revisions.find(({ number }) => number === blamedRevision);
    if (blamedRevision !== undefined && blamed?.template !== current.template) {
      throw new InputError(`${name} has moved on from revision ${blamedRevision} to ${current.number}.`);
    }
    const earlier = revisions.filter(({ template }) => template !== current.template);
    const wanted = earlier.findLast(({ number }) => revision === undefined || number === Number(revision));
    if (!wanted) {
      const kept = earlier.map(({ number }) => number).join(", ");
      throw kept
        ? badParameter("revision", `must be one that differs from what ${name} runs now: ${kept}`)
        : new InputError(`${name} has no earlier revision that differs from what it runs now.`);
    }
    const itsNumber = {
      object: `${historyOf(state)}/${wanted.name}`,
      path: state.kind === "Deployment" ? REVISION : ".revision",
    };
    return {
      description: `Roll ${name} back to ${named(wanted, current)}`,
      command: undoTo(state, wanted),
      inverse: { description: `Return to ${named(current, wanted)}`, command: undoTo(state, current) },
      preconditions: [fieldIs(state, ...rolloutMark(state, current), `${name} is still at revision ${current.number}`)],
      // A rollback gives the old revision the newest number. To wait for its pods would redeploy the fault if they were slow.
      postconditions: [fieldIsNot(state, itsNumber, wanted.number, `revision ${wanted.number} has become the newest`)],
      cautions: specCautions(state),
      access: mayRollOut(state),
      parameters: { revision: String(wanted.number) },
    };
  },
};

const restart: BuiltIn = {
  description: "Restart every pod, as a rollout",
  parameters: {},
  write(state) {
    const current = currentRevision(state);
    const mark = rolloutMark(state, current);
    return {
      description: `Restart the pods of ${state.name}`,
      command: kubectl(state, "rollout", "restart", objectOf(state)),
      inverse: {
        description: `Return to revision ${current.number}. What the old pods held in memory is gone`,
        command: undoTo(state, current),
      },
      preconditions: [fieldIs(state, ...mark, `${state.name} is still at revision ${current.number}`)],
      postconditions: [fieldIsNot(state, ...mark, "a new rollout has begun")],
      access: mayRollOut(state),
      parameters: {},
    };
  },
};

const scale: BuiltIn = {
  description: "Set the number of replicas: by default, twice as many",
  parameters: { replicas: { type: "integer", min: 0, max: 1000 } },
  write(state, { parameters }) {
    const { name, kind, replicas: now } = state;
    if (kind === "DaemonSet") throw new InputError(`${name} is a DaemonSet, which cannot be scaled.`);
    const wanted = Number(parameters.replicas ?? now + Math.min(Math.max(now, 1), MOST_ADDED));
    if (wanted === now) throw new InputError(`${name} has ${pluralize(now, "replica")} already.`);
    const object = objectOf(state);
    const replicas = { object, path: ".spec.replicas" };
    const to = (number: number): string => kubectl(state, "scale", object, `--replicas=${number}`);
    return {
      description: `Scale ${name} from ${now} to ${pluralize(wanted, "replica")}`,
      command: to(wanted),
      inverse: { description: `Scale it back to ${now}`, command: to(now) },
      preconditions: [fieldIs(state, replicas, now, `${name} still has ${pluralize(now, "replica")}`)],
      postconditions: [fieldIsNot(state, replicas, now, "its replicas have changed")],
      cautions: [...autoscalerCautions(state), ...specCautions(state)],
      access: [may(state, "get", object), may(state, "patch", object, "scale")],
      parameters: { replicas: String(wanted) },
    };
  },
};

const replacePod: BuiltIn = {
  description: "Delete one pod, so that a new one takes its place",
  parameters: { pod: { type: "string" } },
  write(state, { parameters }) {
    const { name, kind, pods } = state;
    const pod = pods.find((one) => one.name === parameters.pod);
    if (!pod) {
      const names = pods.slice(0, 10).map((one) => one.name);
      throw badParameter("pod", `must name a pod of ${name}: ${names.join(", ") || "it has none"}`);
    }
    const object = `pod/${pod.name}`;
    // Unlike getting a pod, a list answers even when the pod is gone.
    const selector = `--field-selector=metadata.name=${pod.name}`;
    const listing = kubectl(state, "get", "pods", selector, "-o", "jsonpath=[{.items[*].metadata.uid}]");
    const isAlone = !pods.some((other) => other !== pod && other.ready);
    return {
      description: `Replace the pod ${pod.name} of ${name}`,
      command: kubectl(state, "delete", object, "--wait=false"),
      inverse: { description: `A deleted pod cannot come back. Check that its ${kind} has started another` },
      preconditions: [{ command: `${listing} | grep -F ${pod.uid}`, description: "the pod is still there" }],
      postconditions: [{ command: `${listing} | grep -vF ${pod.uid}`, description: "the pod is gone" }],
      settleSeconds: pod.graceSeconds + 60,
      cautions: isAlone ? [`No other pod of ${name} is ready, so it is down until the new one is.`] : [],
      access: [may(state, "get", object), may(state, "delete", object)],
      parameters: { pod: pod.name },
    };
  },
};

export const BUILT_INS: Readonly<Record<string, BuiltIn>> = { rollback, restart, scale, "replace-pod": replacePod };
