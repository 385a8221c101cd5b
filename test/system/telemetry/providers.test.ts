import { createHmac } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { join } from "node:path";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { z } from "zod";
import { emptyIncident } from "../../../src/incident/state.ts";
import { freePort, ROOT, scratchDir, until } from "../../support/basics.ts";
import { call } from "../../support/model.ts";
import { startPrometheus } from "../../support/monitoring.ts";
import { daemon } from "../../support/programs.ts";
import { telemetryFor } from "../../support/telemetry.ts";
import { useWorld } from "../../support/world.ts";
import { createServer } from "../fixtures/mcp-server.mjs";

const signal = new AbortController().signal;
const fixture = (name) => join(import.meta.dirname, "../fixtures", name);

describe("a real Prometheus", () => {
  let checkout, prometheus;
  beforeAll(async () => {
    const port = await freePort();
    checkout = await daemon(process.execPath, [fixture("checkout.mjs"), port, "missing.json"], { port });
    prometheus = await startPrometheus({ scrapePort: port });
  });
  afterAll(() => Promise.all([checkout?.stop(), prometheus?.stop()]));

  it("gives triage a service's metrics with no queries configured, and says when they were last scraped", async () => {
    const telemetry = telemetryFor({
      providers: [{ type: "prometheus", url: prometheus.url }],
      telemetry: { lookbackMinutes: 1 },
    });
    const incident = { ...emptyIncident("inc"), service: "checkout", openedAt: new Date().toISOString() };
    const failing = await until(async () =>
      (await telemetry.collect(incident, signal)).metrics.find(
        ({ metric, values }) => metric === "error ratio" && values.some((value) => value > 0),
      ),
    );
    expect(failing).toMatchObject({ service: "checkout", meaning: "errors", unit: "ratio" });

    const end = new Date(Date.now() + 120_000).toISOString();
    const [scraped] = await telemetry.metrics
      .get("prometheus")
      .lastScrapeTimes("sum(checkout_requests_total)", { start: end, end }, signal);
    expect(Date.parse(scraped)).toBeLessThanOrEqual(Date.now());
  });

  it("is read through a third party's MCP server", async () => {
    const command = join(ROOT, "node_modules/.bin/prometheus-mcp");
    const provider = {
      type: "mcp",
      name: "prom",
      signal: "metrics",
      command,
      args: ["stdio"],
      env: { PROMETHEUS_URL: prometheus.url },
    };
    const tools = await telemetryFor({ providers: [provider], telemetry: { timeoutSeconds: 60 } }).allTools();
    const query = tools.find(({ name }) => name === "obs__prom__prometheus_query");
    expect(z.toJSONSchema(query.input, { io: "input" })).toMatchObject({ properties: { query: { type: "string" } } });
    await until(async () => (await query.read({ query: "up" }, signal)).output.includes("checkout"));
  });

  const scrapeTimes = (query) => {
    const end = new Date().toISOString();
    const source = telemetryFor({ providers: [{ type: "prometheus", url: prometheus.url }] }).metrics.get("prometheus");
    return source.lastScrapeTimes(query, { start: end, end }, signal);
  };

  it("does not vouch for a query that reads no metric", () =>
    expect(scrapeTimes("vector(0)")).rejects.toThrow("reads no metric"));

  it("calls a dead service's rate stale, though it goes on being computed from old samples", async () => {
    const errors = 'sum(rate(checkout_requests_total{code="500"}[5m]))';
    await until(async () => (await scrapeTimes(errors)).length > 0);
    await checkout.stop();
    await until(async () => (await scrapeTimes(errors).catch(() => [])).length === 0);

    await expect(scrapeTimes(errors)).rejects.toThrow("the data is stale");
    await expect(scrapeTimes("absent(checkout_requests_total)")).resolves.toEqual([]);
  });
});

it("reads a service's recent commits as changes, and an older one that was just deployed", async () => {
  const dir = scratchDir();
  const now = new Date().toISOString();
  const git = (args, env) =>
    execa("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], { cwd: dir, env });
  async function commit(message, size, date) {
    writeFileSync(join(dir, "pool.conf"), `size = ${size}\n`);
    await git(["add", "."]);
    await git(["commit", "-m", message], { GIT_COMMITTER_DATE: date });
    return (await git(["rev-parse", "HEAD"])).stdout;
  }
  await git(["init"]);
  const old = await commit("Shrink the pool", 2, "2020-01-01T00:00:00Z");
  await commit("Grow the pool", 9, now);
  const deploys = [old, "v7", "deadbeef"].map((ref) => ({
    timestamp: now,
    kind: "deploy",
    service: "web",
    ref,
    description: "Deploy",
  }));
  writeFileSync(join(dir, "changes.json"), JSON.stringify(deploys));

  const config = { services: { web: { repository: dir } }, providers: [{ type: "snapshot", path: dir }] };
  const { changes, degraded } = await telemetryFor(config).collect({ ...emptyIncident("inc"), openedAt: now }, signal);
  expect(degraded).toEqual([]);
  expect(changes.filter(({ kind }) => kind === "commit")).toMatchObject([
    { service: "web", ref: old, description: "Shrink the pool", diff: expect.stringContaining("+size = 2") },
    { service: "web", description: "Grow the pool", diff: expect.stringContaining("+size = 9") },
  ]);
});

describe("an MCP server", () => {
  const settings = (provider) => ({ providers: [{ type: "mcp", ...provider }], telemetry: { timeoutSeconds: 60 } });

  it("on stdio offers only allowed tools, and gets only the environment configured for it", async () => {
    const provider = {
      command: process.execPath,
      args: [fixture("mcp-server.mjs"), "stdio"],
      env: { GIVEN: "$SOURCE" },
      tools: ["unmarked"],
    };
    const tools = await telemetryFor(settings(provider), scratchDir(), {
      SOURCE: "x",
      SITREP_API_TOKEN: "secret",
    }).allTools();
    expect(tools.map(({ name }) => name)).toEqual(["obs__mcp__environment", "obs__mcp__unmarked"]);
    expect((await tools[0].read({}, signal)).output).toBe("GIVEN,PATH");
  });

  it("is reached over HTTP", async () => {
    const server = createHttpServer(async (request, response) => {
      const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
      await createServer().connect(transport);
      await transport.handleRequest(request, response);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close().closeAllConnections());
    const tools = await telemetryFor(
      settings({ url: `http://127.0.0.1:${server.address().port}`, tools: ["unmarked"] }),
    ).allTools();
    expect((await tools[1].read({}, signal)).output).toBe("read");
  });
});

describe("change webhooks", () => {
  const world = useWorld({ env: { SITREP_GITHUB_SECRET: "shared-with-github" } });
  const github = (state, { environment = "production", id = 7, sha = "abc123", name = "web" } = {}) =>
    JSON.stringify({
      deployment_status: { state, environment, created_at: new Date(Date.now() - 5000 + id) },
      deployment: { id, sha, ref: "main" },
      repository: { name },
    });
  const signed = (body, secret) => ({
    "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`,
  });

  it("records each change once, and shows them to the diagnoser", async () => {
    const body = github("success");
    for (const _delivery of [1, 2]) await world.post("/changes/github", body, signed(body, "shared-with-github"));
    await world.post("/changes/argocd", {
      app: "db",
      revision: "def456",
      phase: "Succeeded",
      finishedAt: "<no value>",
    });
    const { body: answer } = await world.post("/changes", { kind: "Deploy", service: "web", ref: 42 });
    expect(answer.changes).toMatchObject([{ ref: "42", previousRef: "abc123" }]);

    let seen;
    world.model.on("submit_diagnosis", "Changed", ({ turn, results }) => {
      seen = results[0]?.text;
      return turn === 0 ? [call("recent_changes")] : { stop_reason: "refusal" };
    });
    await world.open({ title: "Changed" });
    expect((await until(() => seen)).match(/deploy \w+ \w+/g).slice(0, 3)).toEqual([
      "deploy web abc123",
      "deploy db def456",
      "deploy web 42",
    ]);
  });

  it("never takes the version to go back to from another environment", async () => {
    const deploy = (id, environment, sha) =>
      world.post("/changes/github", github("success", { id, environment, sha, name: "api" }));
    await deploy(10, "eu-west", "v1");
    await deploy(20, "canary", "v2");
    expect((await deploy(30, "eu-west", "v3")).body.changes).toMatchObject([{ previousRef: "v1" }]);
  });

  it("ignores what is no change, and refuses what is wrong", async () => {
    for (const body of [github("pending"), github("success", { environment: "Staging EU" }), '{"zen": "ping"}']) {
      expect(await world.post("/changes/github", body)).toEqual({ status: 202, body: { changes: [] } });
    }
    expect((await world.post("/changes/github", "{}", signed("{}", "wrong"))).status).toBe(401);
    expect(await world.post("/changes", { ref: "v1", timestamp: "soon" })).toEqual({
      status: 400,
      body: { error: "timestamp: must be a date" },
    });
  });
});
