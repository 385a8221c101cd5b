import { readFileSync } from "node:fs";
import { describe, expect, it, onTestFinished } from "vitest";
import { closeAll, postgresBroker } from "../../../src/queue/broker.ts";
import { until } from "../../support/basics.ts";
import { runBuilt } from "../../support/bot.ts";
import { log } from "../../support/logger.ts";
import { connect, usePostgres } from "../../support/postgres.ts";
import { startRedis } from "../../support/programs.ts";
import { worldFor } from "../../support/world.ts";

const postgres = usePostgres();

describe("with Redis down", () => {
  it("starts, works, says that it is not ready, recovers, and stops", async () => {
    const redis = await startRedis();
    onTestFinished(() => redis.stop());
    await redis.stop();
    const world = await worldFor({ run: runBuilt, env: { REDIS_URL: redis.url } });
    await (await world.open()).sees("Alert from");
    expect(await world.get("/readyz")).toMatchObject({ ok: false, checks: { store: "ok", queue: "not answering" } });

    await redis.start();
    await until(async () => (await world.get("/readyz")).ok);
    await (await world.open()).sees("Alert from");
    await redis.stop("SIGKILL");
    await (await world.open()).sees("Alert from");
    await redis.start();
    await until(async () => (await world.get("/readyz")).ok);
    await (await world.open()).sees("Alert from");
    await redis.stop("SIGKILL");
    expect((await world.bot.stop()).exitCode).toBe(0);
  });
});

describe("with jobs stuck on every connection", () => {
  it("still takes alerts", async () => {
    const url = await postgres.createDatabase();
    const world = await worldFor({ env: { DATABASE_URL: url } });
    const db = await connect(url);
    const waiters = async () => (await db.query("SELECT FROM pg_locks WHERE NOT granted")).rows.length;
    await db.transaction(async (sql) => {
      await sql.query("LOCK TABLE slack_cursors");
      const alerts = Array.from({ length: 16 }, (_, n) => ({ labels: { alertname: `Stuck ${n}`, service: `s${n}` } }));
      await Promise.all(alerts.map((alert) => world.post("/alerts/alertmanager", { alerts: [alert] })));
      await until(async () => (await waiters()) >= 9);
      for (const n of [1, 2, 3]) expect((await world.post("/alerts", { title: `One more ${n}` })).status).toBe(202);
    });
  });
});

describe("an idle connection to PostgreSQL", () => {
  it("is probed within a minute, before a firewall forgets it", async () => {
    const { rows } = await (await connect(await postgres.createDatabase())).transaction((sql) =>
      sql.query("SELECT inet_client_port() AS near, inet_server_port() AS far"),
    );
    const hex = (port) => port.toString(16).padStart(4, "0");
    // The kernel's timer 02 is the keep-alive, in hundredths of a second.
    const timer = new RegExp(`:${hex(rows[0].near)} \\w+:${hex(rows[0].far)} 01 \\S+ 02:(\\w+)`, "i");
    const [, ticks] = await until(() => timer.exec(readFileSync("/proc/net/tcp", "utf8")));
    expect(Number.parseInt(ticks, 16) / 100).toBeLessThan(60);
  });
});

describe("with PostgreSQL down", () => {
  it("refuses alerts so that they are sent again, says that it is not ready, and recovers", async () => {
    const world = await worldFor({ env: { DATABASE_URL: await postgres.createDatabase() } });
    await postgres.stop();
    try {
      expect((await world.post("/alerts", { title: "In the dark" })).status).toBe(503);
      expect(await world.get("/readyz")).toMatchObject({ ok: false, checks: { store: "not answering", slack: "ok" } });
    } finally {
      await postgres.start();
    }
    await until(async () => (await world.get("/readyz")).ok);
    await (await world.open({ title: "In the dark" })).sees("Alert from");
  });

  it("runs jobs afterwards, though the queue was first used during the outage", async () => {
    const broker = await postgresBroker(await connect(await postgres.createDatabase()), log);
    const done = [];
    const queue = await broker.queue("agents");
    const worker = await broker.worker("agents", { runRetryDelay: 100 }, async ({ data }) => done.push(data));
    onTestFinished(() => closeAll([queue, worker], broker, log).then(broker.close));
    await postgres.stop();
    const add = () => queue.add("job", { id: 1 }, { jobId: "job-1" });
    try {
      await expect(add()).rejects.toThrow();
    } finally {
      await postgres.start();
    }
    await add();
    await until(() => done.length > 0);
    expect(done).toEqual([{ id: 1 }]);
  });
});
