// Real Prometheus, loaded with the series that each library's and exporter's documentation gives.

import { afterAll, beforeAll, expect, it } from "vitest";
import { remoteWrite } from "../../../../bench/estate/replay/remote-write.ts";
import { startPrometheus } from "../../../../bench/estate/servers/prometheus.ts";
import { identify } from "../../../../src/incident/identity.ts";
import { scratchDir, serveJson } from "../../../support/basics.ts";
import { writeConfig } from "../../../support/bot.ts";
import { sitrep } from "../../../support/cli.ts";
import { telemetryFor } from "../../../support/telemetry.ts";

const MINUTE = 60_000;
const END = Date.now() - MINUTE;
const [START, FAULT] = [END - 45 * MINUTE, END - 8 * MINUTE];
const iso = (time) => new Date(time).toISOString();

const steady = (value) => () => value;
const breaking = (before, after) => (time) => (time < FAULT ? before : after);

/** `target` may say how often it is scraped, and from when to when. */
function gauge(name, { every = 15_000, from = START, to = END, ...labels }, value) {
  const times = Array.from({ length: Math.floor((to - from) / every) + 1 }, (_, n) => from + n * every);
  const samples = times.map((time) => [time, value(time)]);
  return { labels: { __name__: name, ...labels }, samples: to < END ? [...samples, [to + every, null]] : samples };
}

function counter(name, target, perSecond) {
  let total = 0;
  return gauge(name, target, (time) => {
    total += (perSecond(time) * (target.every ?? 15_000)) / 1000;
    return total;
  });
}

function timer(name, target, perSecond, length, bounds = []) {
  const within = (bound) => (time) => (length(time) <= Number(bound.replace("+Inf", "Infinity")) ? perSecond(time) : 0);
  return [
    counter(`${name}_count`, target, perSecond),
    counter(`${name}_sum`, target, (time) => perSecond(time) * length(time)),
    ...bounds.map((le) => counter(`${name}_bucket`, { ...target, le }, within(le))),
  ];
}

const up = (target) => gauge("up", target, steady(1));
const pod = (namespace, job, name, rest) => ({
  job,
  namespace,
  pod: name,
  instance: `${name}.${namespace}:80`,
  ...rest,
});

function micrometer() {
  const target = { job: "spring", instance: "10.0.0.5:8080", every: MINUTE };
  const own = { ...target, application: "Ledger" };
  return [
    up(target),
    ...timer("http_server_requests_seconds", { ...own, uri: "/pay", status: "200" }, breaking(10, 6), steady(0.05)),
    ...timer(
      "http_server_requests_seconds",
      { ...own, uri: "/pay", status: "500", from: FAULT },
      steady(4),
      steady(0.05),
    ),
    ...timer(
      "http_server_requests_seconds",
      { ...own, uri: "/actuator/health", status: "200" },
      steady(30),
      steady(0.001),
    ),
    ...timer(
      "http_client_requests_seconds",
      { ...own, client_name: "bank.example", status: "200" },
      breaking(2, 0),
      steady(0.1),
    ),
    ...timer(
      "http_client_requests_seconds",
      { ...own, client_name: "bank.example", status: "CLIENT_ERROR" },
      breaking(0, 2),
      steady(0.1),
    ),
    gauge("ledger_build_info", { ...own, version: "1.4.0", to: FAULT - MINUTE }, steady(1)),
    gauge("ledger_build_info", { ...own, version: "1.5.0", from: FAULT }, steady(1)),
    gauge("jvm_info", { ...own, version: "21" }, steady(1)),
  ];
}

function redis() {
  const target = { job: "redis-exporter", instance: "10.0.0.6:9121" };
  const internals = Array.from({ length: 80 }, (_, n) => gauge(`redis_memory_part${n}_bytes`, target, breaking(1, 9)));
  return [up(target), gauge("redis_up", target, breaking(1, 0)), ...internals];
}

function istio(namespace, failing) {
  const [web, cart] = ["web-6d8f7c9b54-x2lqp", "cart-5d85b59fc8-c7vxf"].map((name) =>
    pod(namespace, "kubernetes-pods", name),
  );
  const calls = (target, reporter) => {
    const labels = { ...target, reporter, source_workload: "web", destination_service_name: "cart" };
    return [
      counter("istio_requests_total", { ...labels, response_code: "200" }, steady(8)),
      counter("istio_requests_total", { ...labels, response_code: "503" }, breaking(0, failing)),
      ...timer("istio_request_duration_milliseconds", labels, steady(8), steady(40), ["25", "50", "+Inf"]),
    ];
  };
  return [up(web), up(cart), ...calls(web, "source"), ...calls(cart, "destination")];
}

function kubeState() {
  const about = (name, rest) => ({
    job: "kube-state-metrics",
    instance: "ksm:8080",
    namespace: "jobs",
    pod: name,
    container: "mailer",
    ...rest,
  });
  const [old, next] = ["mailer-7f5fdffb66-8z68s", "mailer-64b84bf7b-8kd2f"];
  return [
    gauge("kube_pod_container_info", about(old, { image: "shop/mailer:v1" }), steady(1)),
    gauge("kube_pod_container_status_restarts_total", about(old), steady(0)),
    gauge("kube_pod_container_info", about(next, { image: "shop/mailer:v2", from: FAULT }), steady(1)),
    gauge(
      "kube_pod_container_status_waiting_reason",
      about(next, { reason: "ImagePullBackOff", from: FAULT }),
      steady(1),
    ),
  ];
}

function collector() {
  const target = { job: "otel-collector", instance: "collector:8889" };
  const of = (name) => ({ ...target, exported_job: `demo/${name}`, http_response_status_code: "200" });
  return [
    up(target),
    ...timer("http.server.request.duration", of("quotes"), steady(3), breaking(0.02, 0.9), ["0.1", "1", "+Inf"]),
    ...timer("http.server.request.duration", of("ads"), steady(7), steady(0.02), ["0.1", "1", "+Inf"]),
  ];
}

/** Every request falls in the bucket from 0.25 to 0.5 s. */
function nativeHistogram() {
  const target = { job: "search", instance: "10.0.0.9:80" };
  const { labels, samples } = counter("http_request_duration_seconds", { ...target, code: "200" }, steady(2));
  const histograms = samples.map(([time, count]) => ({ time, count, sum: count * 0.3, bucket: -1 }));
  return [up(target), { labels, samples: [], histograms }];
}

const fleet = () =>
  Array.from({ length: 60 }, (_, n) => ({
    job: "fleet",
    instance: "fleet:80",
    service: `svc-${n}`,
    every: MINUTE,
  })).flatMap((target, n) => [
    counter("http_requests_total", { ...target, code: "200" }, steady(5)),
    counter("http_requests_total", { ...target, code: "500" }, breaking(0.01, n === 53 ? 3 : 0.01)),
  ]);

let prometheus;
beforeAll(async () => {
  prometheus = await startPrometheus(scratchDir(), { storage: { tsdb: { out_of_order_time_window: "2h" } } });
  const firing = gauge(
    "ALERTS",
    { alertname: "LedgerFailing", alertstate: "firing", application: "Ledger", from: FAULT + 3 * MINUTE },
    steady(1),
  );
  const disk = gauge("node_filesystem_avail_bytes", { job: "node", instance: "db1:9100" }, breaking(9e9, 1e6));
  const estates = [
    micrometer(),
    redis(),
    istio("prod", 2),
    istio("staging", 8),
    kubeState(),
    collector(),
    nativeHistogram(),
    fleet(),
  ];
  await remoteWrite(prometheus.url, [...estates.flat(), firing, disk]);
});
afterAll(() => prometheus?.stop());

async function collect(labels, { url = prometheus.url, rule, timeoutSeconds = 120 } = {}) {
  const { service, workload } = identify(labels);
  const alert = {
    title: "Alert",
    service,
    workload,
    labels,
    url: rule && `http://elsewhere.invalid/graph?g0.expr=${encodeURIComponent(rule)}`,
  };
  const focus = {
    title: "Alert",
    service,
    alerts: [alert],
    firedAt: iso(END),
    window: { start: iso(END - 30 * MINUTE), end: iso(END) },
  };
  const telemetry = telemetryFor({ providers: [{ type: "prometheus", url }], telemetry: { timeoutSeconds } });
  const snapshot = await telemetry.collectAround(focus, new AbortController().signal);
  const series = (name, metric, peer) =>
    snapshot.metrics.find((one) => one.service === name && one.metric === metric && one.peer === peer && !one.instance);
  const ends = (...which) =>
    [series(...which)?.values[0], series(...which)?.values.at(-1)].map((value) => Number(value?.toPrecision(2)));
  return { ...snapshot, series, ends };
}

it("derives a service's traffic, errors and latency at a 60 s scrape interval, without its health checks", async () => {
  const { ends, series, degraded, topology, changes } = await collect({ application: "Ledger" });
  expect(degraded).toEqual([]);
  expect(ends("Ledger", "request rate")).toEqual([10, 10]);
  expect(ends("Ledger", "error ratio")).toEqual([0, 0.4]);
  expect(ends("Ledger", "mean latency")).toEqual([0.05, 0.05]);
  expect(series("Ledger", "mean latency")).toMatchObject({ meaning: "latency", unit: "seconds", side: "server" });
  expect(ends("Ledger", "call error ratio", "bank.example")).toEqual([0, 1]);
  expect(topology).toContainEqual({ caller: "Ledger", callee: "bank.example" });
  expect(changes.filter(({ service }) => service === "Ledger")).toMatchObject([
    { kind: "deploy", ref: "1.5.0", previousRef: "1.4.0" },
  ]);
});

it("reads whether a database is up, and leaves its exporter's internals", async () => {
  const { metrics } = await collect({ application: "Ledger" });
  expect(metrics.filter(({ service }) => service === "redis")).toMatchObject([
    { metric: "redis_up", meaning: "liveness" },
  ]);
});

it("tells a mesh's client side from its server side, and production from staging", async () => {
  const { ends, metrics } = await collect({ namespace: "prod", pod: "web-6d8f7c9b54-x2lqp" });
  expect(ends("cart", "error ratio")).toEqual([0, 0.2]);
  expect(ends("web", "call error ratio", "cart")).toEqual([0, 0.2]);
  expect(ends("cart", "p95 latency")).toEqual([0.049, 0.049]);
  expect(metrics.filter(({ service, side }) => service === "web" && side === "server")).toEqual([]);
  expect(metrics.filter(({ service }) => service.includes("staging"))).toEqual([]);
});

it("learns of a rollout and of why it is stuck from kube-state-metrics alone", async () => {
  const { changes, conditions } = await collect({
    job: "kube-state-metrics",
    namespace: "jobs",
    pod: "mailer-64b84bf7b-8kd2f",
  });
  expect(changes.filter(({ service }) => service === "mailer")).toMatchObject([
    { kind: "deploy", ref: "v2", previousRef: "v1" },
  ]);
  expect(conditions).toMatchObject([
    { service: "mailer", kind: "image_pull", reason: "cannot pull its image shop/mailer:v2" },
  ]);
});

it("keeps apart the services behind one collector, with dots in their metrics' names", async () => {
  const { ends } = await collect({ job: "otel-collector", exported_job: "demo/quotes" });
  expect(ends("quotes", "mean latency")).toEqual([0.02, 0.9]);
  expect(ends("quotes", "request rate")).toEqual([3, 3]);
});

it("reads a native histogram", async () => {
  const { ends } = await collect({ job: "search" });
  expect(ends("search", "request rate")).toEqual([2, 2]);
  expect(ends("search", "error ratio")).toEqual([0, 0]);
  expect(ends("search", "mean latency")).toEqual([0.3, 0.3]);
  expect(ends("search", "p95 latency")).toEqual([0.49, 0.49]);
});

it("finds the one service that moved among more than it reads, and asks for only a few things at once", async () => {
  let [open, most] = [0, 0];
  const proxy = await serveJson(async ({ url, body }) => {
    most = Math.max(most, ++open);
    const json = await (await fetch(`${prometheus.url}${url.pathname}${url.search || `?${body}`}`)).json();
    open--;
    return { json };
  });
  const { ends, metrics } = await collect({ job: "fleet", service: "svc-1" }, proxy).finally(proxy.close);
  expect(ends("svc-53", "error ratio")).toEqual([0.002, 0.38]);
  expect(new Set(metrics.map(({ service }) => service)).size).toBeLessThanOrEqual(30);
  expect(most).toBeLessThanOrEqual(4);
});

it("keeps what it has read when Prometheus stops answering, and says what it lacks", async () => {
  const proxy = await serveJson(async ({ url, body }) => {
    const query = url.search || `?${body}`;
    if (query.includes("svc-")) await new Promise(() => {});
    return { json: await (await fetch(`${prometheus.url}${url.pathname}${query}`)).json() };
  });
  const { ends, degraded } = await collect({ job: "search" }, { url: proxy.url, timeoutSeconds: 6 }).finally(
    proxy.close,
  );
  expect(ends("search", "request rate")).toEqual([2, 2]);
  expect(degraded).toEqual([expect.stringMatching(/^prometheus could not read the metrics of .*no answer/)]);
});

it("reads what an alert's rule measures when that belongs to no service", async () => {
  const labels = { alertname: "DiskFull", job: "node", instance: "db1:9100" };
  const { metrics } = await collect(labels, { rule: "node_filesystem_avail_bytes < 1e9" });
  expect(metrics.find(({ metric }) => metric === "DiskFull")).toMatchObject({
    service: "db1:9100",
    lowerIsWorse: true,
  });
});

const runIn = (cwd, ...args) => {
  writeConfig(cwd, { providers: [{ type: "prometheus", url: prometheus.url }], telemetry: { timeoutSeconds: 120 } });
  return sitrep(args, { PATH: process.env.PATH }, cwd);
};

it("investigate starts from the alert that was firing, and saves a snapshot that replays to the same answer", async () => {
  const cwd = scratchDir();
  const live = await runIn(cwd, "investigate", "--at", iso(END), "--save", "saved", "--json");
  expect(live.stderr).toContain("LedgerFailing had been firing for Ledger");
  const leads = ({ stdout }) => JSON.parse(stdout).hypotheses.map(({ service, confidence }) => [service, confidence]);
  expect(leads(live).length).toBeGreaterThan(0);
  expect(leads(await runIn(cwd, "replay", "saved", "--json"))).toEqual(leads(live));
});

it("investigate names what is wrong with a question", async () => {
  const cwd = scratchDir();
  expect(await runIn(cwd, "investigate", "--at", "teatime")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("is not a time"),
  });
  expect((await runIn(cwd, "investigate", "--at", "9 days ago")).stderr).toContain("no telemetry from that time");
  expect((await runIn(cwd, "investigate", "legder")).stderr).toMatch(/No provider knows a service “legder”.*Ledger/);
});

it("doctor shows the services, their signals and calls, and what a confident diagnosis lacks", async () => {
  const { stdout } = await runIn(scratchDir(), "doctor");
  expect(stdout).toMatch(
    /note {2}Service Ledger: metrics \(traffic, errors, latency, liveness\); calls bank.example\n.*Add its logs/,
  );
  expect(stdout).toMatch(/Known only from their callers: bank.example/);
  expect(stdout).toMatch(/Deploys: those of .* are seen only if they are reported/);
});
