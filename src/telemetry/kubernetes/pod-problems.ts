// Why one pod is not serving, from its status and its events.
import type { Condition } from "../../incident/snapshot.ts";
import { pluralize } from "../../lib/text.ts";
import { type Cluster, isReady } from "./cluster.ts";
import { type Event, firstSeen, lastSeen, type Pod } from "./objects.ts";

export type Problem = Pick<Condition, "kind" | "reason" | "detail" | "since">;

/** A new pod is not ready at first, and an old restart explains nothing. */
const STARTING_MS = 30_000;
const RECENT_MS = 15 * 60_000;
/** Kubernetes itself acts on the third failure of a probe. */
const PROBE_FAILURES = 3;

const IMAGE_ERRORS = /^(?:ErrImage\w+|ImagePullBackOff|InvalidImageName|ImageInspectError)$/;
const START_ERRORS = /^(?:CreateContainer(?:Config)?Error|RunContainerError)$/;
const SETUP_FAILURES = /^Failed(?:Mount|AttachVolume|CreatePodSandBox)$/;

interface Observed {
  pod: Pod;
  containers: Pod["status"]["containerStatuses"];
  warnings: Event[];
  now: number;
}

const probeOf = ({ message }: Event): string => message.split(" ", 1).join().toLowerCase();

function neverStarted({ pod, containers, warnings }: Observed): Problem | undefined {
  const since = pod.metadata.creationTimestamp;
  const scheduled = pod.status.conditions.find(({ type }) => type === "PodScheduled");
  const refusal = scheduled?.message ?? warnings.find(({ reason }) => reason === "FailedScheduling")?.message;
  if (!pod.spec.nodeName && scheduled?.status !== "True" && refusal) {
    const detail = `FailedScheduling: ${refusal.replace(/\.? preemption:.*/s, "")}`;
    return { kind: "unschedulable", reason: "cannot be scheduled", detail, since };
  }
  for (const { name, image, state } of containers) {
    const { reason = "", message } = state.waiting ?? {};
    const failures = warnings.filter((event) => event.reason === "Failed");
    if (IMAGE_ERRORS.test(reason)) {
      const why = failures.find((event) => event.message.startsWith("Failed to pull"))?.message ?? message ?? image;
      return { kind: "image_pull", reason: `cannot pull its image ${image}`, detail: `${reason}: ${why}`, since };
    }
    if (START_ERRORS.test(reason)) {
      const why = message ?? failures[0]?.message ?? name;
      return { kind: "bad_config", reason: `cannot create its container (${why})`, detail: `${reason}: ${why}`, since };
    }
  }
  const setup = pod.status.phase === "Pending" && warnings.find(({ reason }) => SETUP_FAILURES.test(reason));
  if (!setup) return undefined;
  const detail = `${setup.reason}: ${setup.message}`;
  if (/\bOOM/.test(setup.message)) return { kind: "oom_killed", reason: "is OOM-killed as it starts", detail, since };
  const reason = setup.reason === "FailedCreatePodSandBox" ? "cannot start its pod" : "cannot mount a volume";
  return { kind: "bad_config", reason, detail, since };
}

function crashed({ pod, containers, warnings, now }: Observed): Problem | undefined {
  const exits = containers.flatMap((container) => {
    const exit = container.state.terminated?.exitCode ? container.state.terminated : container.lastState.terminated;
    const isDown = !container.ready && !isReady(pod);
    return exit && (isDown || now - (exit.finishedAt ?? 0) < RECENT_MS) ? [{ container, exit, isDown }] : [];
  });
  const worst = exits.find(({ exit }) => exit.reason === "OOMKilled") ?? exits.find(({ isDown }) => isDown) ?? exits[0];
  if (!worst) return undefined;
  const { container, exit, isDown } = worst;
  const { name, restartCount, state } = container;
  const history = `container ${name} ended with ${exit.reason ?? "an error"} (exit code ${exit.exitCode}), ${pluralize(restartCount, "restart")}`;
  const detail = state.waiting?.reason ? `${state.waiting.reason}: ${history}` : history;
  const backOff = warnings.find(({ reason }) => reason === "BackOff");
  const since = (backOff && firstSeen(backOff)) ?? exit.finishedAt;

  if (exit.reason === "OOMKilled") {
    const limit = pod.spec.containers.find((spec) => spec.name === name)?.resources.limits?.memory;
    return {
      kind: "oom_killed",
      reason: `is OOM-killed${limit ? ` at its memory limit of ${limit}` : ""}`,
      detail,
      since,
    };
  }
  // The kubelet's own kill looks like a crash.
  const probe = warnings.find((event) => event.reason === "Unhealthy" && probeOf(event) === "liveness");
  if (probe && (probe.count ?? 1) >= PROBE_FAILURES) {
    const reason = "is restarted for failing its liveness probe";
    return { kind: "failing_probe", reason, detail: `${probe.message}; ${history}`, since: firstSeen(probe) };
  }
  if (isDown) return { kind: "crash_loop", reason: `is in a crash loop (exit code ${exit.exitCode})`, detail, since };
  const reason = `crashed, and has been restarted ${pluralize(restartCount, "time")}`;
  return exit.exitCode === 0 ? undefined : { kind: "restarted", reason, detail, since };
}

function unready({ pod, warnings, now }: Observed): Problem | undefined {
  const since =
    pod.status.conditions.find(({ type }) => type === "Ready")?.lastTransitionTime ?? pod.metadata.creationTimestamp;
  const probe = warnings.find(({ reason }) => reason === "Unhealthy");
  if (isReady(pod)) {
    // It may be ready again for a moment, but a probe that fails long after the start is no start-up.
    const isLate =
      probe && now - lastSeen(probe) < 4 * STARTING_MS && lastSeen(probe) > (since ?? 0) + 10 * STARTING_MS;
    if (!isLate) return undefined;
  } else if (now - (pod.metadata.creationTimestamp ?? 0) < STARTING_MS && (probe?.count ?? 0) < PROBE_FAILURES) {
    return undefined;
  }
  if (!probe)
    return {
      kind: "not_ready",
      reason: "is not ready",
      detail: `pod is ${pod.status.phase ?? "Unknown"} and not ready`,
      since,
    };
  const reason = `is failing its ${probeOf(probe)} probe`;
  return { kind: "failing_probe", reason, detail: probe.message, since: isReady(pod) ? lastSeen(probe) : since };
}

export function problemOf(pod: Pod, cluster: Cluster, now: number): Problem | undefined {
  const { nodeName } = pod.spec;
  if (cluster.isNodeDown(nodeName)) {
    return {
      kind: "node_down",
      reason: `is on the node ${nodeName}, which is down`,
      detail: `node ${nodeName} is not ready`,
    };
  }
  // An evicted pod is kept for the record, and another has taken its place.
  if (pod.status.phase === "Failed" && pod.status.containerStatuses.length === 0) return undefined;
  const observed = {
    pod,
    containers: [...pod.status.initContainerStatuses, ...pod.status.containerStatuses],
    warnings: cluster.eventsOf(pod).filter(({ type }) => type === "Warning"),
    now,
  };
  return neverStarted(observed) ?? crashed(observed) ?? unready(observed);
}
