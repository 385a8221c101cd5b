import { afterAll, beforeAll, expect, it } from "vitest";
import { until } from "../support/basics.ts";
import { startKubernetes } from "../support/kubernetes.ts";
import { call } from "../support/model.ts";
import { scriptRemedy, twoProviders } from "../support/scripts.ts";
import { startWorld, textOf } from "../support/world.ts";

const IMAGE = "jsonpath={.spec.template.spec.containers[0].image}";
const runs = (name, image) => ({ command: `kubectl get deployment ${name} -o '${IMAGE}' | grep -qx ${image}` });

const scale = {
  description: "Scale cart to {{replicas}}",
  parameters: { replicas: { type: "integer", max: 10 } },
  command: "kubectl scale deployment/cart --replicas={{replicas}}",
  inverse: { description: "Scale it back to 1", command: "kubectl scale deployment/cart --replicas=1" },
  precondition: { command: "kubectl get deployment cart" },
  // The cluster has no nodes, so this never comes true.
  postcondition: { command: "kubectl wait deployment/cart --for=condition=Available --timeout=1s" },
};

let cluster;
let world;
const imageOf = (name) => cluster.kubectl("get", "deployment", name, "-o", IMAGE);
const field = (name, path) => cluster.kubectl("get", "deployment", name, "-o", `jsonpath={${path}}`);

beforeAll(async () => {
  cluster = await startKubernetes();
  world = await startWorld({
    env: { PATH: process.env.PATH },
    config: ({ prometheus }) => ({
      providers: twoProviders(prometheus.url),
      playbooks: { shipped: false },
      actions: { settleSeconds: 0 },
      services: { cart: { actions: { scale } } },
      commands: {
        env: { HOME: cluster.home },
        readEnv: { KUBECONFIG: cluster.reader },
        writeEnv: { KUBECONFIG: cluster.writer },
      },
    }),
  });
});
afterAll(async () => {
  await world?.stop();
  await cluster?.stop();
});

/** A deployment whose second revision is bad, and an incident in which the deployer proposes to undo it. */
async function badRollout(name) {
  const atRevision = (number) =>
    until(async () => (await field(name, ".metadata.annotations.deployment\\.kubernetes\\.io/revision")) === number);
  await cluster.kubectl("create", "deployment", name, "--image=shop:v1");
  await atRevision("1");
  await cluster.kubectl("set", "image", `deployment/${name}`, "shop=shop:v2");
  await atRevision("2");

  world.prometheus.metrics[name] = () => 0.4;
  scriptRemedy(world.model, name, { query: name });
  const proposal = {
    description: `Undo the last rollout of ${name}`,
    reasoning: "Errors began with it",
    command: `kubectl rollout undo deployment/${name}`,
    inverse: { description: "Deploy v2 again", command: `kubectl set image deployment/${name} shop=shop:v2` },
    precondition: runs(name, "shop:v2"),
    postcondition: runs(name, "shop:v1"),
  };
  world.model.on("submit_proposal", name, () => [call("submit_proposal", { proposal })]);
  const incident = await world.open({ title: `Trouble in ${name}`, service: name });
  return { incident, request: await incident.sees("Approval needed") };
}

it("undoes a rollout on approval, proves recovery, and rolls that back on a second approval", async () => {
  const { incident, request } = await badRollout("checkout");
  expect(await imageOf("checkout")).toBe("shop:v2");
  world.prometheus.metrics.checkout = () => 0.01;
  await incident.click(world.approver, request, "Approve");
  await incident.sees("Recovery proven");
  expect(await imageOf("checkout")).toBe("shop:v1");
  expect(await incident.events("action_finished")).toMatchObject([
    {
      result: { exitCode: 0, output: expect.stringContaining("rolled back") },
      approvedBy: [{ id: world.approver.id }],
    },
  ]);

  await incident.type(world.approver, "rollback");
  await incident.click(world.approver, await incident.sees("Approval needed for a2"), "Approve");
  await incident.sees("The rollback is complete");
  expect(await imageOf("checkout")).toBe("shop:v2");
});

it("reverts a change whose postcondition fails", async () => {
  await cluster.kubectl("create", "deployment", "cart", "--image=shop:v1");
  const incident = await world.open({ service: "cart" });
  await incident.type(world.approver, "action scale replicas=4");
  const request = await incident.sees("Approval needed");
  await incident.click(world.approver, request, "Approve");
  await until(() => textOf(request).includes("It has been undone"));
  expect(await field("cart", ".spec.replicas")).toBe("1");
  // One generation for its creation, one for the change and one for the revert.
  expect(await field("cart", ".metadata.generation")).toBe("3");
});

it("changes nothing after a rejection", async () => {
  const { incident, request } = await badRollout("search");
  const before = await field("search", ".metadata.generation");
  await incident.click(world.approver, request, "Reject");
  await until(async () => (await incident.events("deploy_ended")).length > 0);
  expect(await incident.events("action_started")).toEqual([]);
  expect(await field("search", ".metadata.generation")).toBe(before);
  expect(await imageOf("search")).toBe("shop:v2");
});

it("does not undo a rollout that someone undid while the request waited", async () => {
  const { incident, request } = await badRollout("login");
  await cluster.kubectl("rollout", "undo", "deployment/login");
  await incident.click(world.approver, request, "Approve");
  await until(() => textOf(request).includes("Not run: its precondition does not hold"));
  expect(await imageOf("login")).toBe("shop:v1");
});

it("undoes nothing when the cluster does not let the postcondition be read", async () => {
  const incident = await world.open();
  await incident.type(world.approver, "run");
  await world.submit(world.approver, {
    command: "kubectl create configmap flags",
    undo: "kubectl delete configmap flags",
    postcondition: "kubectl get configmap flags",
  });
  await incident.click(world.approver, await incident.sees("Approval needed"), "Approve");
  await incident.sees("its postcondition could not be evaluated. Nothing was undone");
  expect(await cluster.kubectl("get", "configmap", "flags", "-o", "name")).toBe("configmap/flags");
});
