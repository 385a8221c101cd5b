import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { connectKubernetes } from "../../../../../src/telemetry/kubernetes/client.ts";
import { until } from "../../../../support/basics.ts";
import { startKubernetes } from "../../../../support/kubernetes.ts";
import { call } from "../../../../support/model.ts";
import { startProxy } from "../../../../support/network.ts";
import { scriptRemedy, twoProviders } from "../../../../support/scripts.ts";
import { labelsOn, startWorld, textOf } from "../../../../support/world.ts";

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

it("reads the cluster through HTTPS_PROXY", async () => {
  const proxy = await startProxy();
  const client = await connectKubernetes({}, { KUBECONFIG: cluster.writer, HTTPS_PROXY: proxy.url });
  expect(await client.list("Service", "default", AbortSignal.timeout(20_000))).toBeInstanceOf(Array);
  expect(proxy.log()).toContain("CONNECT 127.0.0.1");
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

describe("with a kubernetes provider and no template", () => {
  let bot;
  const inShop = (...args) => cluster.kubectl("-n", "shop", ...args);
  const read = (object, path) => inShop("get", object, "-o", `jsonpath={${path}}`);
  const image = (object) => read(object, ".spec.template.spec.containers[0].image");
  const podsOf = async (name) =>
    (await inShop("get", "pods", "-l", `app=${name}`, "-o", "name")).match(/(?<=\/).+/g) ?? [];

  async function deploy(kind, name, { namespace = "shop", metadata, tags = ["v1"] } = {}) {
    for (const [index, tag] of tags.entries()) {
      const labels = { app: name };
      const template = { metadata: { labels }, spec: { containers: [{ name, image: `acme.io/${name}:${tag}` }] } };
      const spec = { selector: { matchLabels: labels }, template };
      const object = { apiVersion: "apps/v1", kind, metadata: { name, namespace, ...metadata }, spec };
      await cluster.kubectl("apply", "-f", cluster.file("object.json", JSON.stringify(object)));
      const history = ["-n", namespace, "rollout", "history", `${kind}/${name}`];
      await until(async () => new RegExp(`^${index + 1} `, "m").test(await cluster.kubectl(...history).catch(String)));
    }
  }

  async function ask(service, words) {
    const incident = await bot.open({ service });
    expect(await incident.type(bot.bystander, `action ${words}`)).toMatch(/^Proposed/);
    return { incident, card: await incident.sees(/Approval needed|Suggested action|Not run/) };
  }

  async function approve({ incident, card }) {
    await incident.click(bot.approver, card, "Approve");
    await until(() => textOf(card).includes("✅"));
  }

  async function undo({ incident }) {
    await incident.type(bot.approver, "rollback");
    await incident.click(bot.approver, await incident.sees("Approval needed for a2"), "Approve");
    await incident.sees("The rollback is complete");
  }

  beforeAll(async () => {
    await Promise.all(["shop", "staging"].map((name) => cluster.kubectl("create", "namespace", name)));
    // The least that docs/actions.md asks for, and only in one namespace.
    const rules = [
      { apiGroups: ["apps"], resources: ["deployments", "statefulsets", "daemonsets"], verbs: ["get", "patch"] },
      { apiGroups: ["apps"], resources: ["deployments/scale", "statefulsets/scale"], verbs: ["patch"] },
      { apiGroups: ["apps"], resources: ["replicasets", "controllerrevisions"], verbs: ["list"] },
      { apiGroups: [""], resources: ["pods"], verbs: ["get", "delete"] },
    ];
    const role = { apiVersion: "rbac.authorization.k8s.io/v1", kind: "Role", metadata: { name: "remedies" }, rules };
    await inShop("apply", "-f", cluster.file("role.json", JSON.stringify(role)));
    await inShop("create", "rolebinding", "remedies", "--role=remedies", "--user=operator");
    bot = await startWorld({
      withModel: false,
      env: { PATH: process.env.PATH, HOME: cluster.home, KUBECONFIG: cluster.reader },
      config: {
        providers: [{ type: "kubernetes" }],
        playbooks: { shipped: false },
        commands: { writeEnv: { KUBECONFIG: cluster.kubeconfig("operator") } },
      },
    });
  });
  afterAll(() => bot?.stop());

  it.each(["Deployment", "StatefulSet", "DaemonSet"])("rolls a %s back, and forward again", async (kind) => {
    const name = `a-${kind.toLowerCase()}`;
    const object = `${kind.toLowerCase()}/${name}`;
    await deploy(kind, name, { tags: ["v1", "v2"] });
    const asked = await ask(name, "rollback");
    expect(textOf(asked.card)).toContain(`Roll ${name} back to revision 1 (${name}:v1)`);
    expect(textOf(asked.card)).toContain(
      `kubectl rollout undo ${object} --to-revision=1 --namespace=shop --context=test`,
    );
    expect(await image(object)).toMatch(/v2$/);
    await approve(asked);
    expect(await image(object)).toMatch(/v1$/);
    await undo(asked);
    expect(await image(object)).toMatch(/v2$/);
  });

  it("does not roll back past a fix that was deployed while the request waited", async () => {
    await deploy("Deployment", "fixed", { tags: ["v1", "v2"] });
    const { incident, card } = await ask("fixed", "rollback");
    await inShop("set", "image", "deployment/fixed", "fixed=fixed:v3");
    await until(async () => (await inShop("rollout", "history", "deployment/fixed")).includes("\n3 "));
    await incident.click(bot.approver, card, "Approve");
    await until(() => textOf(card).includes("Not run: its precondition does not hold"));
    expect(await image("deployment/fixed")).toBe("fixed:v3");
  });

  it("restarts, and a rollback then goes past the restart", async () => {
    await deploy("Deployment", "leaky", { tags: ["v1", "v2"] });
    const asked = await ask("leaky", "restart");
    await approve(asked);
    expect(await read("deployment/leaky", ".spec.template.metadata.annotations")).toContain("restartedAt");
    await asked.incident.type(bot.approver, "action rollback");
    await asked.incident.sees("Roll leaky back to revision 1");
  });

  it("scales as edited, and says who will undo it", async () => {
    const annotations = { "argocd.argoproj.io/tracking-id": "shop-prod:apps/Deployment:shop/busy" };
    const labels = { "kustomize.toolkit.fluxcd.io/name": "apps" };
    await deploy("Deployment", "busy", { metadata: { annotations, labels } });
    await inShop("autoscale", "deployment/busy", "--max=3");
    const { incident, card } = await ask("busy", "scale");
    expect(textOf(card)).toMatch(
      /from 1 to 2 replicas.*autoscaler busy \(at most 3.*Argo CD \(application shop-prod\).*Flux \(Kustomization apps\)/s,
    );
    await incident.click(bot.approver, card, "Edit");
    expect(await bot.submit(bot.approver, { replicas: "many" })).toEqual({ replicas: "This must be a whole number." });
    await bot.submit(bot.approver, { replicas: "3" });
    await approve({ incident, card: await incident.sees("Approval needed for a2") });
    expect(await read("deployment/busy", ".spec.replicas")).toBe("3");
  });

  it("replaces one pod, and only one of that workload", async () => {
    await deploy("Deployment", "flaky");
    const pod = await until(async () => (await podsOf("flaky"))[0]);
    const asked = await ask("flaky", `replace-pod pod=${pod}`);
    expect(await asked.incident.type(bot.approver, "action replace-pod pod=etcd-0")).toContain(
      `a pod of flaky: ${pod}`,
    );
    await approve(asked);
    expect(await podsOf("flaky")).not.toContain(pod);
  });

  it("shows the command for a person where the write credentials do not reach, and never guesses a namespace", async () => {
    await deploy("Deployment", "twin", { namespace: "staging" });
    await deploy("Deployment", "twin");
    const incident = await bot.open({ service: "twin" });
    expect(await incident.type(bot.approver, "action restart")).toMatch(/could be shop\/twin.* or staging\/twin/);
    await incident.type(bot.approver, "action staging/twin/restart");
    const card = await incident.sees("Suggested action");
    expect(textOf(card)).toMatch(
      /rollout restart deployment\/twin --namespace=staging.*A person must run this.*may not.*patch deployment\/twin in staging/s,
    );
    expect(labelsOn(card)).toEqual([]);
  });
});
