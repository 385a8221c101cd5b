import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { checkQueue, checkStore } from "../../../src/app/doctor/backends.ts";
import { until } from "../../support/basics.ts";
import { runBuilt, writeConfig } from "../../support/bot.ts";
import { sitrep } from "../../support/cli.ts";
import { log } from "../../support/logger.ts";
import {
  makeCertificate,
  overTls,
  redisCli,
  startPooler,
  startProxy,
  startRedisCluster,
  startRedisWith,
} from "../../support/network.ts";
import { usePostgres } from "../../support/postgres.ts";
import { worldFor } from "../../support/world.ts";

const doctorOnQueue = (env) => checkQueue({ env }, log);
const postgres = usePostgres();

/** Work also goes on with the queue down, so the log must show that it was not. */
async function worksThroughTheQueue(world) {
  await until(async () => (await world.get("/readyz")).ok);
  const before = world.logs.length;
  await (await world.open()).sees("Alert from");
  expect(world.logs.slice(before).filter((line) => /relay|Redis|Queue/.test(line))).toEqual([]);
}

describe("behind a proxy", () => {
  it("reaches Slack, its socket, the model, a provider and MCP through it, and what NO_PROXY names directly", async () => {
    const [proxy, certificate] = await Promise.all([startProxy(), makeCertificate()]);
    const addresses = {};
    const world = await worldFor({
      withModel: true,
      async run(given) {
        addresses.model = await overTls(given.variables.ANTHROPIC_BASE_URL, certificate);
        addresses.direct = await overTls(given.prometheus.url, certificate);
        const providers = [given.prometheus.url, addresses.direct].map((url, n) => ({
          type: "prometheus",
          name: `metrics${n}`,
          url,
        }));
        providers.push({ type: "mcp", url: `${given.prometheus.url}/mcp` });
        writeConfig(given.dir, { approvers: [given.approver.id], providers });
        const NO_PROXY = `10.0.0.0/8,${new URL(addresses.direct).host}`;
        writeFileSync(
          join(given.dir, ".env"),
          `HTTPS_PROXY=${proxy.url}\nhttp_proxy=${proxy.url}\nNO_PROXY=${NO_PROXY}`,
        );
        Object.assign(given.variables, { ANTHROPIC_BASE_URL: addresses.model, NODE_EXTRA_CA_CERTS: certificate.cert });
        return runBuilt(given);
      },
    });
    const incident = await world.open();
    await incident.type(world.approver, "status");
    await until(() => world.model.requests.length > 0);

    const slack = world.slack.workspace.url;
    for (const call of [
      `POST ${slack}/api/chat.postMessage`,
      `CONNECT ${new URL(slack).host}`,
      `CONNECT ${new URL(addresses.model).host}`,
      `${world.prometheus.url}/api/v1/`,
      `${world.prometheus.url}/mcp`,
    ]) {
      await until(() => proxy.log().includes(call));
    }
    expect(proxy.log()).not.toContain(new URL(addresses.direct).host);

    const env = { ...world.variables, HTTPS_PROXY: proxy.url.replace("hunter2", "hunter3") };
    const { stdout } = await sitrep(["doctor"], { ...env, https_proxy: env.HTTPS_PROXY }, world.dir);
    expect(stdout).toMatch(/^ok +HTTPS_PROXY: 127.*all but 10.*^ok +Slack connection.*^FAIL +Model/ms);
    expect(stdout + world.logs.join()).not.toContain("hunter");
  });
});

describe("through PgBouncer", () => {
  it.for(["transaction", "session"])("works in %s mode, with the queue in PostgreSQL", async (mode) => {
    const env = { DATABASE_URL: await startPooler(await postgres.createDatabase(), mode) };
    expect(await checkStore({ env })).toMatchObject({ detail: "PostgreSQL, without TLS, through a pooler" });
    expect(await doctorOnQueue(env)).toMatchObject({ status: "ok" });
    await worksThroughTheQueue(await worldFor({ env }));
  });
});

describe("with Redis as teams run it", () => {
  it("works on a Cluster, given any one node or several", async () => {
    const [first, second] = await startRedisCluster();
    const REDIS_URL = `redis://127.0.0.1:${first.port}`;
    for (const url of [REDIS_URL, `${REDIS_URL}?addr=127.0.0.1:${second.port}`]) {
      expect(await doctorOnQueue({ REDIS_URL: url })).toMatchObject({ status: "ok", detail: "Redis Cluster" });
    }
    await worksThroughTheQueue(await worldFor({ env: { REDIS_URL } }));
  });

  it("follows Sentinel to a new master, and doctor refuses a replica", async () => {
    const secured = "requirepass hunter2\nmasterauth hunter2\nrepl-diskless-sync-delay 0";
    const master = await startRedisWith(secured);
    const replica = await startRedisWith(`${secured}\nreplicaof 127.0.0.1 ${master.port}`);
    const onReplica = (...words) => redisCli(replica.port, "-a", "hunter2", ...words);
    await until(async () => (await onReplica("role")).includes("connected"));
    const sentinel = await startRedisWith(
      `sentinel monitor main 127.0.0.1 ${master.port} 1\nsentinel auth-pass main hunter2`,
      "redis-sentinel",
    );
    const urlOf = ({ port }) => `redis://:hunter2@127.0.0.1:${port}`;
    const REDIS_URL = `${urlOf(sentinel)}?master_name=main`;
    expect(await doctorOnQueue({ REDIS_URL })).toMatchObject({ status: "ok", detail: "Redis Sentinel" });
    for (const [url, cause] of [
      [urlOf(replica), "READONLY"],
      [urlOf(sentinel), "master_name"],
      [`${REDIS_URL}-typo`, "entinel"],
    ]) {
      expect(await doctorOnQueue({ REDIS_URL: url })).toMatchObject({
        status: "fail",
        detail: expect.stringContaining(cause),
      });
    }

    const world = await worldFor({ env: { REDIS_URL } });
    await worksThroughTheQueue(world);
    await until(async () => (await redisCli(sentinel.port, "sentinel", "failover", "main")) === "OK");
    await until(async () => (await onReplica("role")).startsWith("master"));
    await master.stop();
    await until(async () => (await onReplica("client", "list")).includes("cmd=bzpopmin"));
    await worksThroughTheQueue(world);
  });
});
