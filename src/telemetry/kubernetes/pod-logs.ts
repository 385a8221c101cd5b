import { setImmediate } from "node:timers/promises";
import pLimit from "p-limit";
import type { LogRow } from "../../incident/snapshot.ts";
import { sortBy } from "../../lib/collections.ts";
import { messageOf } from "../../lib/errors.ts";
import { logRows } from "../logs/rows.ts";
import { isDuring, type Scope } from "../provider.ts";
import { hasStatus, type KubernetesClient, type LogRequest } from "./client.ts";
import { type ClusterWorkload, isReady } from "./cluster.ts";
import type { Pod } from "./objects.ts";

const MOST_LOGS = 60;
const PODS_OF_A_WORKLOAD = 4;
const LINES = 4000;
const LOGS_AT_ONCE = 4;

const IS_SIDECAR = /^(?:istio|linkerd|kube-rbac)-proxy|exporter$|^metrics$/;

/** Each container's log that has something in it, and that of its run before the last restart. */
function requestsFor({ metadata: { namespace, name: pod }, status }: Pod): Omit<LogRequest, "tailLines">[] {
  const failedInits = status.initContainerStatuses.filter(({ restartCount }) => restartCount > 0);
  const own = status.containerStatuses.filter(({ name }) => !IS_SIDECAR.test(name));
  return [...failedInits, ...(own.length > 0 ? own : status.containerStatuses)].flatMap((container) => {
    const which = { namespace, pod, container: container.name };
    return [
      ...(container.lastState.terminated ? [{ ...which, previous: true }] : []),
      ...(container.state.waiting ? [] : [which]),
    ];
  });
}

/** `workloads` come with the most wanted first. A log that cannot be read is left out, and named. */
export async function readPodLogs(
  client: KubernetesClient,
  workloads: ClusterWorkload[],
  { window, timely }: Pick<Scope, "window" | "timely">,
): Promise<{ logs: LogRow[]; failures: string[] }> {
  const requests = workloads
    .flatMap(({ id, pods }) =>
      sortBy(pods, [(pod) => Number(isReady(pod))])
        .slice(0, PODS_OF_A_WORKLOAD)
        .flatMap(requestsFor)
        .map((request) => ({ service: id, request })),
    )
    .slice(0, MOST_LOGS);
  const sinceSeconds = Math.ceil((Date.now() - Date.parse(window.start)) / 1000);
  const inWindow = isDuring(window);
  const failures: string[] = [];
  const logs = await pLimit(LOGS_AT_ONCE).map(requests, async ({ service, request }) => {
    try {
      const text = await timely((signal) => client.logs({ ...request, sinceSeconds, tailLines: LINES }, signal));
      await setImmediate();
      const lines = text.trimEnd().split("\n");
      const rows = logRows(lines, { service, instance: request.pod });
      if (lines.length >= LINES && rows.every(({ time }) => time > Date.parse(window.end)))
        throw new Error(`its last ${LINES} lines are all from a later time`);
      return rows.filter(({ time }) => inWindow(time));
    } catch (error) {
      // A pod may end, and its kubelet clear an old container away, at any moment.
      if (!hasStatus(error, 400, 404)) failures.push(`the log of ${request.pod}: ${messageOf(error)}`);
      return [];
    }
  });
  return { logs: logs.flat(), failures };
}
