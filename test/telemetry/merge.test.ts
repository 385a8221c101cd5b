import { expect, it } from "vitest";
import { mergeAnswers } from "../../src/telemetry/merge.ts";

const at = (minutes) => new Date(Date.UTC(2026, 0, 1, 12, minutes)).toISOString();
const alert = { title: "Failing", service: "cart", firedAt: at(30) };
const workload = { name: "cart", namespace: "shop" };
const change = (minutes, ref, rest) => ({
  timestamp: at(minutes),
  kind: "deploy",
  service: "cart",
  ref,
  description: ref,
  ...rest,
});
const changesOf = (...changes) => mergeAnswers(alert, [{ name: "any", changes }], {}).changes;

it("joins a deploy that CI reported late by its SHA, the cluster by its tag and Prometheus by its pods", () => {
  const rollout = { workload, revision: 7, version: "5d85b59fc8" };
  expect(
    changesOf(
      change(22, "4c0a9e3"),
      change(20, "v2", { previousRef: "v1", rollout }),
      change(21, "5d85b59fc8", { rollout: { workload, version: "5d85b59fc8" } }),
    ),
  ).toEqual([change(20, "4c0a9e3", { previousRef: "v1", rollout })]);
});

it("keeps apart two changes of one service, and one change of each of two", () => {
  const rollout = (revision) => ({ rollout: { workload, revision } });
  expect(changesOf(change(20, "v2"), change(20, "v2", rollout(2)), change(21, "v3", rollout(3)))).toHaveLength(2);
  expect(changesOf(change(20, "dark-mode", { kind: "flag" }), change(20, "v2", rollout(2)))).toHaveLength(2);
  expect(changesOf(change(20, "v2", { service: "web" }), change(20, "v2", rollout(2)))).toHaveLength(2);
});

it("counts a log line once when two stores hold it, and takes pod logs only where there are no others", () => {
  const line = (service, message) => ({ time: 1000, service, level: "ERROR", message });
  const answers = [
    { name: "kubernetes", logs: [line("cart", "from the pod"), line("web", "from the pod")], logsAreFallback: true },
    { name: "files", logs: [line("cart", "boom"), line("cart", "boom")] },
    { name: "opensearch", logs: [line("Cart", "boom"), line("Cart", "boom"), line("Cart", "bang")] },
  ];
  expect(mergeAnswers(alert, answers, {}).logs.map(({ service, message }) => `${service} ${message}`)).toEqual([
    "cart boom",
    "cart boom",
    "cart bang",
    "web from the pod",
  ]);
});
