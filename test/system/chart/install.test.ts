import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, expect, it } from "vitest";
import { parse, parseAllDocuments, stringify } from "yaml";
import { startControlPlane } from "../../../bench/estate/servers/kubernetes.ts";
import { conda } from "../../../bench/estate/servers/programs.ts";
import { parseConfig } from "../../../src/config/config-file.ts";
import { BUILT_INS } from "../../../src/incident/actions/kubernetes/remedies.ts";
import { connectKubernetes } from "../../../src/telemetry/kubernetes/client.ts";
import { workloadFinder } from "../../../src/telemetry/kubernetes/find-workload.ts";
import { kubernetes } from "../../../src/telemetry/kubernetes/provider.ts";
import { ROOT, scratchDir, until } from "../../support/basics.ts";

const CHART = join(ROOT, "chart");
const ACCOUNT = "system:serviceaccount:ops:sitrep";
const KINDS = ["Deployment", "StatefulSet", "DaemonSet"];
const PROVIDER = { type: "kubernetes", name: "kubernetes" };
const VALUES = { image: { repository: "example.com/sitrep" }, writeNamespaces: ["shop"] };

let dir;
let cluster;
/** The variables of a process that acts as the chart's service account. */
let asSitrep;

function file(name, content) {
  writeFileSync(join(dir, name), stringify(content));
  return join(dir, name);
}

async function helm(args, values) {
  const flags = ["--namespace=ops", `--values=${file("values.yml", { ...VALUES, ...values })}`];
  const env = { KUBECONFIG: cluster.kubeconfig, HOME: dir };
  return execa(conda("helm", "helm"), [...args, CHART, ...flags], { env });
}
const install = (values) => helm(["upgrade", "--install", "sitrep"], values);
const get = async (...args) => JSON.parse(await cluster.kubectl(["get", ...args, "--output=json"]));

/** As "verb resource", without what every account may do. */
async function allowedIn(namespace) {
  async function rulesOf(user) {
    const review = { apiVersion: "authorization.k8s.io/v1", kind: "SelfSubjectRulesReview", spec: { namespace } };
    const path = "/apis/authorization.k8s.io/v1/selfsubjectrulesreviews";
    const { status } = JSON.parse(await cluster.kubectl([`--as=${user}`, "create", "--raw", path, "-f", "-"], review));
    return status.resourceRules.flatMap(({ verbs, resources }) =>
      verbs.flatMap((v) => resources.map((r) => `${v} ${r}`)),
    );
  }
  const [own, anyones] = await Promise.all([ACCOUNT, `${ACCOUNT}-other`].map(rulesOf));
  return own.filter((right) => !anyones.includes(right)).sort();
}

function workload(kind, image) {
  const [name, labels] = [kind.toLowerCase(), { app: kind.toLowerCase() }];
  const template = { metadata: { labels }, spec: { containers: [{ name: "app", image }] } };
  const spec = { selector: { matchLabels: labels }, template };
  return { apiVersion: "apps/v1", kind, metadata: { name, namespace: "shop" }, spec };
}

beforeAll(async () => {
  dir = scratchDir();
  const policy = { apiVersion: "audit.k8s.io/v1", kind: "Policy", rules: [{ level: "Metadata", users: [ACCOUNT] }] };
  const auditing = [`--audit-policy-file=${file("audit.yml", policy)}`, `--audit-log-path=${join(dir, "audit.log")}`];
  cluster = await startControlPlane(dir, ["deployment", "replicaset", "statefulset", "daemonset"], auditing);
  for (const name of ["ops", "shop", "bank"]) await cluster.call("POST", "/api/v1/namespaces", { metadata: { name } });
  await cluster.kubectl(["label", "namespace", "ops", "pod-security.kubernetes.io/enforce=restricted"]);
  await install({ config: { approvers: ["U0APPROVER"], actions: { timeoutSeconds: 600 } } });

  const kubeconfig = parse(readFileSync(cluster.kubeconfig, "utf8"));
  kubeconfig.users[0].user.token = await cluster.kubectl(["--namespace=ops", "create", "token", "sitrep"]);
  asSitrep = { KUBECONFIG: file("sitrep.kubeconfig", kubeconfig), HOME: dir };
});
afterAll(() => cluster?.stop());

it("passes the linter, and names values that cannot work", async () => {
  await helm(["lint", "--strict"]);
  await expect(helm(["template"], { replicas: 2 })).rejects.toThrow("The embedded store serves one pod");
  await expect(helm(["template"], { readNamespaces: ["bank"] })).rejects.toThrow("must be in readNamespaces too");
  await expect(helm(["template"], { writeNamespaces: [""] })).rejects.toThrow("writeNamespaces");
  await expect(helm(["template"], { writeNamespace: ["shop"] })).rejects.toThrow("writeNamespace");
});

it("makes a pod that the restricted security standard admits, with a volume and a config that Sitrep accepts", async () => {
  const { spec } = await until(async () => (await get("pods", "--namespace=ops")).items[0]);
  expect(spec).toMatchObject({ serviceAccountName: "sitrep", terminationGracePeriodSeconds: 720 });
  const { claimName } = spec.volumes.find(({ name }) => name === "data").persistentVolumeClaim;
  expect((await get("pvc", claimName, "--namespace=ops")).spec.resources.requests.storage).toBe("10Gi");
  const { data } = await get("configmap", "sitrep", "--namespace=ops");
  expect(parseConfig(data["sitrep.yml"], "sitrep.yml")).toMatchObject({
    config: { approvers: ["U0APPROVER"], providers: [PROVIDER] },
    problems: [],
  });
});

it("allows exactly what the provider and the remedies use, and writes only where it was told", async () => {
  const signal = new AbortController().signal;
  const stateOf = (kind) =>
    workloadFinder([PROVIDER], asSitrep)({ kind, name: kind.toLowerCase(), namespace: "shop" }, undefined, signal);
  const sh = (command) => execa("sh", ["-c", command], { env: asSitrep });
  const asked = [];

  async function tryRemedies(kind) {
    for (const [index, image] of ["shop:1", "shop:2"].entries()) {
      await cluster.kubectl(["apply", "--validate=false", "-f", "-"], workload(kind, image));
      await until(async () => (await stateOf(kind)).revisions.length > index);
    }
    // With no node, a DaemonSet has no pod.
    for (const name of kind === "DaemonSet" ? ["rollback", "restart"] : Object.keys(BUILT_INS)) {
      const state = await stateOf(kind);
      const remedy = BUILT_INS[name].write(state, { parameters: { pod: state.pods[0]?.name } });
      for (const { command } of remedy.preconditions) await sh(command);
      await sh(remedy.command);
      for (const { command } of remedy.postconditions) await until(() => sh(command));
      asked.push(...remedy.access);
    }
  }
  await Promise.all(KINDS.map(tryRemedies));
  expect(await kubernetes(PROVIDER, asSitrep).check(signal)).toBe("4 workloads");
  const pod = (await stateOf("Deployment")).pods[0].name;
  const client = await connectKubernetes({}, asSitrep);
  expect(await client.logs({ namespace: "shop", pod, tailLines: 1 }, signal)).toBe("");

  const requests = readFileSync(join(dir, "audit.log"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const used = [
    ...requests.flatMap(({ verb, objectRef }) => (objectRef ? { verb, ...objectRef } : [])),
    ...asked.map((access) => ({ ...access, resource: `${access.resource.split("/")[0]}s` })),
  ].map(({ verb, resource, subresource }) => `${verb} ${resource}${subresource ? `/${subresource}` : ""}`);
  const allowed = await allowedIn("shop");
  expect(allowed).toEqual([...new Set(used)].sort());
  expect(await allowedIn("bank")).toEqual(allowed.filter((right) => /^(get|list) /.test(right)));
});

it("keeps its pod when the config changes, and reads only the namespaces that are named", async () => {
  const podTemplate = async () => (await get("deployment", "sitrep", "--namespace=ops")).spec.template;
  const before = await podTemplate();
  const config = { approvers: ["U0OTHER"], actions: { timeoutSeconds: 600 } };
  await install({ config, readNamespaces: ["shop"], playbooks: { "drain.md": "Drain {{service}}" } });

  expect(await podTemplate()).toEqual(before);
  expect(await allowedIn("bank")).toEqual([]);
  const { data } = await get("configmap", "sitrep", "--namespace=ops");
  const [provider] = parseConfig(data["sitrep.yml"], "sitrep.yml").config.providers;
  expect(await kubernetes(provider, asSitrep).check(new AbortController().signal)).toBe("3 workloads");
});

it("runs several pods on PostgreSQL, none of which starts without its address", async () => {
  const { stdout } = await helm(["template", "sitrep"], { store: "postgresql", replicas: 3 });
  const objects = parseAllDocuments(stdout).map((document) => document.toJS());
  expect(objects.map(({ kind }) => kind)).not.toContain("PersistentVolumeClaim");
  await install({ store: "postgresql", replicas: 3 });
  const { spec } = await get("deployment", "sitrep", "--namespace=ops");
  expect(spec.replicas).toBe(3);
  expect(spec.template.spec.containers[0].env).toContainEqual({
    name: "DATABASE_URL",
    valueFrom: { secretKeyRef: { name: "sitrep", key: "DATABASE_URL" } },
  });
});
