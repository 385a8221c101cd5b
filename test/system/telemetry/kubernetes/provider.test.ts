import { afterAll, beforeAll, expect, it } from "vitest";
import { scratchDir, until } from "../../../support/basics.ts";
import { startKubernetes } from "../../../support/kubernetes.ts";
import { collectNow, telemetryFor } from "../../../support/telemetry.ts";

const signal = new AbortController().signal;
let cluster;

const shop = (...args) => cluster.kubectl("-n", "shop", ...args);
const podsOf = async (name) => JSON.parse(await shop("get", "pods", "-l", `app=${name}`, "-o", "json")).items;
const reading = (KUBECONFIG, settings = {}) =>
  telemetryFor({ providers: [{ type: "kubernetes", ...settings }], telemetry: { timeoutSeconds: 60 } }, scratchDir(), {
    KUBECONFIG,
  });

beforeAll(async () => {
  cluster = await startKubernetes();
  await cluster.kubectl("create", "namespace", "shop");
  await until(() => shop("get", "serviceaccount", "default").catch(() => false));
  await shop("create", "secret", "generic", "db", "--from-literal=PASSWORD=hunter2-hunter2");
  await shop("create", "service", "clusterip", "stock", "--tcp=80");
  await shop("create", "deployment", "stock", "--image=stock:v1");
  await shop("create", "deployment", "cart", "--image=cart:v1");
  await until(async () => (await podsOf("cart")).length === 1);
  const env = [
    { name: "STOCK_URL", value: "http://stock.shop.svc" },
    { name: "PASSWORD", valueFrom: { secretKeyRef: { name: "db", key: "PASSWORD" } } },
  ];
  const patch = { spec: { template: { spec: { containers: [{ name: "cart", image: "cart:v2", env }] } } } };
  await shop("patch", "deployment", "cart", "-p", JSON.stringify(patch));
  const pod = await until(async () =>
    (await podsOf("cart")).find(({ spec }) => spec.containers[0].image === "cart:v2"),
  );
  // There is no kubelet to say so.
  const state = { waiting: { reason: "ImagePullBackOff", message: "Back-off pulling image" } };
  const status = {
    containerStatuses: [{ name: "cart", image: "cart:v2", imageID: "", ready: false, restartCount: 0, state }],
  };
  await shop("patch", "pod", pod.metadata.name, "--subresource=status", "-p", JSON.stringify({ status }));
});
afterAll(() => cluster?.stop());

it("reads a rollout as a change, a pod's trouble as a condition, and an address as a call", async () => {
  const snapshot = await collectNow(reading(cluster.reader), "Cart");
  expect(snapshot.degraded).toEqual([]);
  expect(snapshot.changes).toMatchObject([
    { service: "Cart", kind: "deploy", ref: "v2", previousRef: "v1", rollout: { revision: 2, previousRevision: 1 } },
  ]);
  expect(snapshot.changes[0].diff).toContain("+STOCK_URL=http://stock.shop.svc");
  expect(snapshot.conditions).toContainEqual(expect.objectContaining({ service: "Cart", kind: "image_pull" }));
  expect(snapshot.topology).toEqual([{ caller: "Cart", callee: "stock" }]);
});

it("reads no Secret, even when it may", async () => {
  const snapshot = JSON.stringify(await collectNow(reading(cluster.writer), "cart"));
  expect(snapshot).toContain("secretKeyRef");
  expect(snapshot).not.toContain("hunter2");
  const requests = (await cluster.kubectl("get", "--raw", "/metrics")).split("\n");
  const reads = (resource) =>
    requests.filter((line) => new RegExp(`^apiserver_request_total.*resource="${resource}".*verb="GET"`).test(line));
  expect(reads("secrets")).toEqual([]);
  expect(reads("serviceaccounts")).not.toEqual([]);
});

it("reads what a narrow role allows, and names what it may not", async () => {
  await shop("create", "role", "some", "--verb=list", "--resource=deployments,replicasets,pods,services,endpoints");
  await shop("create", "rolebinding", "some", "--role=some", "--user=operator");
  const telemetry = reading(cluster.kubeconfig("operator"));
  const { changes, degraded } = await until(async () => {
    const snapshot = await collectNow(telemetry, "shop/cart");
    return snapshot.changes.length > 0 && snapshot;
  });
  expect(changes).toHaveLength(1);
  expect(degraded).toEqual(["kubernetes could not read Event objects: its credentials may not list them"]);
});

it("asks no cluster when the kubeconfig or its context is missing", async () => {
  const problems = async (...given) => (await collectNow(reading(...given), "cart")).degraded.join();
  expect(await problems("/nonexistent")).toContain("KUBECONFIG names no file that exists");
  expect(await problems(cluster.reader, { context: "prod" })).toContain("no context “prod” (it has test)");
});

it("gives Claude the workload, its rollouts, and the known names for one that is not", async () => {
  const tools = await reading(cluster.reader).allTools();
  const ask = async (name, input) => {
    const tool = tools.find((one) => one.name === `kubernetes_${name}`);
    return (await tool.read(tool.input.parse(input), signal)).output;
  };
  expect(await ask("overview", {})).toContain("shop/cart cannot pull its image cart:v2");
  expect(await ask("workload", { service: "cart" })).toMatch(/pod cart-\S+ is not ready.*ImagePullBackOff/);
  expect(await ask("rollouts", { service: "shop/cart" })).toContain("-image=cart:v1\n+image=cart:v2");
  await expect(ask("pod_logs", { service: "basket" })).rejects.toThrow("Choose from: shop/cart, shop/stock");
});
