// A workload's state as kube-state-metrics tells it, for a team that gives Sitrep no access to its cluster.
import type { Condition } from "../../incident/snapshot.ts";
import { groupBy, sumBy, uniq } from "../../lib/collections.ts";
import { equals, oneOf, selector } from "../../lib/promql.ts";
import { pluralize } from "../../lib/text.ts";
import { plainName } from "../service-map.ts";
import type { RawSeries } from "./api.ts";
import type { Found } from "./survey.ts";

export const CONTAINER_INFO = "kube_pod_container_info";
const WAITING = "kube_pod_container_status_waiting_reason";
const LAST_ENDED = "kube_pod_container_status_last_terminated_reason";
const RESTARTS = "kube_pod_container_status_restarts_total";
const UNSCHEDULABLE = "kube_pod_status_unschedulable";
const READY = "kube_pod_status_ready";
const REPLICAS = ["kube_deployment_spec_replicas", "kube_statefulset_replicas"];
const ADDRESSES = ["kube_endpoint_address", "kube_endpoint_address_available"];

/** Each reads one metric. `pods` are the matchers of the workload's pods. */
export function stateSelectors({ name, namespace = "", workload }: Found, pods: string[]): string[] {
  const here = equals("namespace", namespace);
  const own = workload?.name ?? plainName(name);
  return [
    ...[CONTAINER_INFO, WAITING, LAST_ENDED, RESTARTS, UNSCHEDULABLE].map((metric) => selector(metric, pods)),
    selector(READY, [...pods, 'condition="true"']),
    ...REPLICAS.map((metric) => selector(metric, [here, equals(metric.split("_")[1] ?? "", own)])),
    ...ADDRESSES.map((metric) =>
      selector(metric, [here, oneOf("endpoint", uniq([own, plainName(name)])), 'ready!="false"']),
    ),
  ];
}

type Problem = Pick<Condition, "kind" | "reason" | "detail" | "since"> & { pod?: string };

/** `rows` are the answers to `stateSelectors`, and `end` the time of their last step. */
export function conditionsOf(service: string, rows: RawSeries[], end: number): Condition[] {
  const of = (...metrics: string[]): RawSeries[] =>
    rows.filter(({ labels }) => metrics.includes(labels.__name__ ?? ""));
  const now = ({ times, values }: RawSeries): number => (times.at(-1) === end ? (values.at(-1) ?? 0) : 0);
  const lastTime = (test: (value: number) => boolean, some: RawSeries[]): number | undefined =>
    some.length > 0
      ? Math.max(0, ...some.map(({ times, values }) => times[values.findLastIndex(test)] ?? 0)) || undefined
      : undefined;
  const sameContainer =
    ({ labels: own }: RawSeries) =>
    ({ labels }: RawSeries): boolean =>
      labels.pod === own.pod && labels.container === own.container;

  const crashes = of(RESTARTS).flatMap((row): Problem[] => {
    const { pod, container } = row.labels;
    const [first = 0] = row.values;
    const restarts = now(row) - first;
    const isLooping = of(WAITING).some(
      (one) => sameContainer(row)(one) && one.labels.reason === "CrashLoopBackOff" && now(one),
    );
    if (restarts < 1 && !isLooping) return [];
    const ended = of(LAST_ENDED).find((one) => sameContainer(row)(one) && now(one))?.labels.reason;
    const detail = `container ${container} has restarted ${pluralize(Math.max(restarts, 0), "time")}${ended ? `, last ending with ${ended}` : ""}`;
    const found = { pod, detail, since: row.times[row.values.findIndex((value) => value > first)] ?? row.times[0] };
    if (ended === "OOMKilled") return [{ ...found, kind: "oom_killed", reason: "is OOM-killed" }];
    return isLooping || restarts > 2
      ? [{ ...found, kind: "crash_loop", reason: "is in a crash loop" }]
      : [{ ...found, kind: "restarted", reason: `crashed, and has been restarted ${pluralize(restarts, "time")}` }];
  });

  const stuck = of(WAITING, UNSCHEDULABLE)
    .filter(now)
    .flatMap((row): Problem[] => {
      const { pod, container, reason = "" } = row.labels;
      const found = { pod, since: row.times[0], detail: `container ${container} is waiting with ${reason}` };
      const image = of(CONTAINER_INFO).find(sameContainer(row))?.labels;
      if (!reason)
        return [
          { ...found, kind: "unschedulable", reason: "cannot be scheduled", detail: `pod ${pod} is unschedulable` },
        ];
      if (/Image/.test(reason))
        return [
          {
            ...found,
            kind: "image_pull",
            reason: `cannot pull its image ${image?.image_spec ?? image?.image ?? ""}`.trim(),
          },
        ];
      return /Error$/.test(reason) ? [{ ...found, kind: "bad_config", reason: "cannot create its container" }] : [];
    });

  const ready = sumBy(of(READY), now);
  const wanted = of(...REPLICAS).length > 0 ? sumBy(of(...REPLICAS), now) : undefined;
  const had = (some: RawSeries[]): number | undefined =>
    some.some(now) ? undefined : lastTime((value) => value > 0, some);
  const [scaled, served, wasReady] = [had(of(...REPLICAS)), had(of(...ADDRESSES)), had(of(READY))];
  const whole: (Problem | false)[] = [
    !!scaled && {
      kind: "scaled_to_zero",
      reason: "is scaled to zero and has no endpoints",
      detail: "it has 0 replicas",
      since: scaled,
    },
    !!served &&
      ready > 0 && {
        kind: "no_endpoints",
        reason: "has no endpoints, though its pods are ready",
        detail: `its Service has no endpoints, with ${pluralize(ready, "pod")} ready`,
        since: served,
      },
    !!wasReady &&
      !scaled &&
      crashes.length + stuck.length === 0 && {
        kind: "not_ready",
        reason: "is not ready",
        detail: "none of its pods is ready",
        since: wasReady,
      },
  ];
  const problems = [...crashes, ...stuck, ...whole.filter((problem) => problem !== false)];
  return [...groupBy(problems, ({ kind }) => kind).values()].map((same) => {
    const { pod: _, ...first } = same[0];
    return { ...first, service, instances: uniq(same.flatMap(({ pod }) => pod ?? [])), ready, wanted };
  });
}
