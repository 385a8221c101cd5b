import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { SYSTEM } from "../../../src/incident/basics.ts";
import { createLogger } from "../../../src/observability/logger.ts";
import { closeAll, postgresBroker } from "../../../src/queue/broker.ts";
import { tablesOf } from "../../../src/store/backup/catalog.ts";
import { connectToRunningBot } from "../../../src/store/embedded/socket.ts";
import { createVacuum } from "../../../src/store/embedded/vacuum.ts";
import { createIncidentStore } from "../../../src/store/incidents.ts";
import { appliedMigrations, knownMigrations, migrateTo, rehearseMigration } from "../../../src/store/migrate.ts";
import { openDatabase } from "../../../src/store/open.ts";
import { connectPostgres } from "../../../src/store/postgres.ts";
import { createPace } from "../../../src/store/slack-pace.ts";
import { CLI, dataDir, ROOT, scratchDir, serveJson, until } from "../../support/basics.ts";
import { runBuilt, runInProcess } from "../../support/bot.ts";
import { apt, program, startPostgres, startRedis } from "../../support/programs.ts";
import { labelsOn, startWorld, textOf } from "../../support/world.ts";

const log = createLogger("silent", String);
const sitrep = (args, env, cwd = scratchDir()) =>
  execa(process.execPath, [CLI, ...args], { cwd, env, extendEnv: false, reject: false });
const approvalCard = (incident) =>
  until(() => incident.channel.messages.find((one) => labelsOn(one).includes("Approve")));

async function worldFor(options) {
  const world = await startWorld({ withModel: false, ...options });
  onTestFinished(world.stop);
  return world;
}

async function connect(url) {
  const db = await connectPostgres(url, log);
  onTestFinished(db.close);
  return db;
}

let postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres?.remove());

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

describe("one process on the embedded store", () => {
  it("refuses a second, lets a command finish on SIGTERM, and starts again after SIGKILL", async () => {
    const world = await worldFor({ run: runBuilt });
    const second = await sitrep(["start"], world.variables, world.dir);
    expect([second.exitCode, second.stderr]).toEqual([
      1,
      expect.stringContaining(`another Sitrep (process ${world.bot.pid})`),
    ]);

    const incident = await world.open();
    await incident.type(
      world.approver,
      "run touch began; until test -e go; do sleep 0.05; done; touch ended --undo rm began ended",
    );
    await incident.click(world.approver, await approvalCard(incident), "Approve");
    await until(() => existsSync(join(world.dir, "began")));
    const stopping = world.bot.stop("SIGTERM");
    await until(() =>
      fetch(`${world.bot.url}/healthz`).then(
        () => false,
        () => true,
      ),
    );
    writeFileSync(join(world.dir, "go"), "");
    expect((await stopping).exitCode).toBe(0);
    expect(existsSync(join(world.dir, "ended"))).toBe(true);

    await world.start();
    await world.bot.stop("SIGKILL");
    await world.start();
    expect(await incident.events("action_finished")).toMatchObject([{ result: { exitCode: 0 } }]);
  });

  it("takes up a killed process's jobs without waiting for their leases", async () => {
    const world = await worldFor({ run: runBuilt, config: { jobs: { leaseSeconds: 3600 } } });
    world.slack.faults.add({ method: "conversations.create", delayMs: 1000 });
    const { body } = await world.post("/alerts", { title: "Cut short" });
    await until(() => world.slack.calls.some(({ method }) => method === "conversations.create"));
    await world.bot.stop("SIGKILL");
    await world.start();
    await (await world.incident(body.alerts[0].incidentId)).sees("Alert from");
  });

  it("stores alerts that arrive together in a few commits", async () => {
    const world = await worldFor();
    const incident = await world.open({ service: "crowd" });
    await Promise.all(
      Array.from({ length: 100 }, (_, n) => world.post("/alerts", { title: `Host ${n}`, service: "crowd" })),
    );
    const db = await connectToRunningBot(world.variables.SITREP_DATA_DIR);
    onTestFinished(db.close);
    const { rows } = await db.query("SELECT DISTINCT xmin::text FROM events WHERE body->>'type' = 'alert_fired'");
    expect(await incident.events("alert_fired")).toHaveLength(101);
    expect(rows.length).toBeLessThan(50);
  });

  it("reuses the space of finished jobs", async () => {
    const db = await openDatabase({ dataDir: dataDir() }, log);
    onTestFinished(db.close);
    const { id } = await createIncidentStore(db, String, () => {}).open(
      { title: "T", severity: "sev3", private: false },
      SYSTEM,
    );
    const bytes = async () => Number((await db.query("SELECT pg_relation_size('pending_work') AS n")).rows[0].n);
    const fill =
      "INSERT INTO pending_work (incident_id, kind, ref, lane) SELECT $1, 'job', generate_series(1, 5000), 'agents'";
    await db.query(fill, [id]);
    await db.query("DELETE FROM pending_work WHERE kind = 'job'");
    const bloated = await bytes();
    await createVacuum(db)();
    expect(await bytes()).toBeLessThan(bloated / 10);
  });
});

describe("a gateway and a worker", () => {
  it("report stuck work, and beat only while they are ready", async () => {
    let beats = 0;
    const monitor = await serveJson(() => ({ json: ++beats }));
    onTestFinished(monitor.close);
    const url = await postgres.createDatabase();
    const world = await worldFor({
      env: { DATABASE_URL: url },
      config: { heartbeat: { url: monitor.url, seconds: 0.1 } },
      run: (own) => runInProcess({ ...own, role: "gateway" }),
    });
    await until(() => beats > 1);
    const { body } = await world.post("/alerts", { title: "A secret title", service: "secret-service" });
    await (await connect(url)).query("UPDATE pending_work SET run_at = now() - interval '1 minute'");
    expect((await world.get("/readyz")).checks.workers).toMatch(/no worker is taking jobs: .*delivery/);
    const pause = () => new Promise((resolve) => setTimeout(resolve, 500));
    const stalledAt = await pause().then(() => beats);
    expect(await pause().then(() => beats)).toBe(stalledAt);

    const worker = await runInProcess({ ...world, role: "worker" });
    onTestFinished(worker.stop);
    await world.incident(body.alerts[0].incidentId);
    await until(async () => (await world.get("/readyz")).ok);
    await until(() => beats > stalledAt);

    const scrape = async ({ url: base }) => (await fetch(`${base}/metrics`)).text();
    const metrics = (await scrape(world.bot)) + (await scrape(worker));
    expect(metrics).toContain('sitrep_slack_calls_total{method="conversations.create",outcome="ok"} 1');
    expect(metrics).toMatch(/sitrep_http_request_seconds_count\{route="\/alerts[^"]*",status="202"\} 1/);
    expect(metrics).not.toMatch(/secret|inc-2/);

    const rules = join(ROOT, "docs/sitrep-rules.yml");
    await execa(program("promtool", apt("prometheus")), ["check", "rules", rules]);
    for (const [name] of readFileSync(rules, "utf8").matchAll(/sitrep_\w+/g)) expect(metrics).toContain(name);
  });

  it("share Slack's limits", async () => {
    const databaseUrl = await postgres.createDatabase();
    await (await openDatabase({ databaseUrl }, log)).close();
    const paces = await Promise.all([1, 2].map(async () => createPace(await connect(databaseUrl))));
    const [method, channel] = [20, 5].map((calls) => ({ bucket: `up to ${calls}`, calls, ms: 60_000 }));
    const admitted = async (limits) =>
      (await Promise.all(Array.from({ length: 40 }, (_, n) => paces[n % 2].admit(limits)))).filter((ms) => ms === 0)
        .length;
    expect(await admitted([method, channel])).toBe(5);
    expect(await admitted([method])).toBe(15);
  });
});

describe("slow agents", () => {
  it("hold up neither delivery nor an approved command, and their errors leak no key", async () => {
    const world = await worldFor({ withModel: true });
    let release;
    const held = new Promise((resolve) => {
      release = resolve;
    });
    world.model.on("submit_diagnosis", "", () => held);
    const incident = await world.open();
    await until(() => world.model.requests.length > 0);
    // More than there are workers for agents.
    for (let n = 0; n < 9; n++) await world.open();

    await incident.type(world.approver, "run touch prompt --undo rm prompt");
    await incident.click(world.approver, await approvalCard(incident), "Approve");
    await until(() => existsSync(join(world.dir, "prompt")));

    release({ status: 400, message: "Bad request to https://llm.example/v1?key=DUMMY123" });
    await incident.sees("Bad request");
    expect(JSON.stringify([world.logs, world.slack.calls, await incident.state()])).not.toContain("DUMMY123");
  });
});

describe("backup and restore", () => {
  const FIRST_FORMAT = join(import.meta.dirname, "../fixtures/format-1.jsonl.gz");
  const contentOf = async (db) => {
    const dump = ({ quoted }) => db.query(`SELECT to_jsonb(stored)::text AS row FROM ${quoted} AS stored ORDER BY 1`);
    return Promise.all((await tablesOf(db)).map(async (table) => [table.name, (await dump(table)).rows]));
  };

  it("carry a running embedded bot to a server, where a request that was waiting has lapsed", async () => {
    const world = await worldFor();
    const incident = await world.open({ title: "Moving house 支払い 🔥" });
    await incident.type(world.approver, "run touch moved --undo rm moved");
    const card = await approvalCard(incident);
    const stale = structuredClone(card);
    const file = join(world.dir, "backup.jsonl.gz");
    expect((await sitrep(["backup", file], world.variables, world.dir)).stdout).toMatch(
      /^Wrote 1 incident, \d+ events/,
    );
    expect(statSync(file).mode & 0o777).toBe(0o600);

    await world.bot.stop();
    await sitrep(["backup", file], world.variables, world.dir);
    const embedded = await openDatabase({ dataDir: world.variables.SITREP_DATA_DIR }, log);
    const events = (await embedded.query("SELECT * FROM events ORDER BY seq")).rows;
    // The lapse adds to the others.
    const sizesIn = async (db) =>
      (await contentOf(db)).flatMap(([name, rows]) =>
        /^(events|pending_work)$/.test(name) ? [] : [name, rows.length],
      );
    const sizes = await sizesIn(embedded);
    await embedded.close();
    world.variables.DATABASE_URL = await postgres.createDatabase();
    expect(await sitrep(["restore", file], world.variables, world.dir)).toMatchObject({
      exitCode: 0,
      stdout: expect.stringMatching(new RegExp(`may have run.*\\n  ${incident.id} a1: touch moved`)),
    });
    const server = await connect(world.variables.DATABASE_URL);
    expect((await server.query("SELECT * FROM events ORDER BY seq")).rows.slice(0, events.length)).toEqual(events);
    expect(await sizesIn(server)).toEqual(sizes);

    await world.start();
    await incident.sees("Action a1 lapsed: the store was restored");
    expect(await incident.click(world.approver, stale, "Approve")).toContain("lapsed");
    await incident.type(world.approver, "run touch moved --undo rm moved");
    await incident.click(world.approver, await incident.sees("Approval needed for a2"), "Approve");
    await until(() => existsSync(join(world.dir, "moved")));
    await world.open();
    expect(incident.channel.messages.filter((message) => textOf(message).includes("Take the lead"))).toHaveLength(1);
  });

  it("stop a rollback whose undo was approved and had not run", async () => {
    const world = await worldFor();
    const incident = await world.open();
    await incident.type(world.approver, "run touch kept --undo rm kept");
    await incident.click(world.approver, await approvalCard(incident), "Approve");
    await incident.sees("It succeeded");
    await incident.type(world.approver, "pause");
    await incident.type(world.approver, "rollback");
    await incident.click(world.approver, await incident.sees("Approval needed for a2"), "Approve");
    const file = join(world.dir, "backup.jsonl");
    await sitrep(["backup", file], world.variables, world.dir);
    await world.bot.stop();

    world.variables.DATABASE_URL = await postgres.createDatabase();
    await sitrep(["restore", file], world.variables, world.dir);
    await world.start();
    await incident.sees("The rollback stopped: a2 lapsed. Not undone: a1");
  });

  it("open the first format whole, and run nothing that it held as approved", async () => {
    const folder = dataDir();
    const { stdout } = await sitrep(["restore", FIRST_FORMAT], { SITREP_DATA_DIR: folder });
    const db = await openDatabase({ dataDir: folder }, log);
    onTestFinished(db.close);
    const store = createIncidentStore(db, String, () => {});
    const incidents = await Promise.all((await store.list({ limit: 100 })).map(({ id }) => store.load(id)));
    expect(stdout).toContain(`Restored ${incidents.length} incidents`);
    expect(incidents.map(({ status }) => status).sort()).toEqual(["investigating", "resolved"]);
    expect(incidents.flatMap(({ actions }) => actions.map(({ status }) => status))).not.toContain("approved");

    // A field that the schemas have forgotten would be dropped in reading.
    for (const { id } of incidents) {
      const { rows } = await db.query("SELECT body FROM events WHERE incident_id = $1 ORDER BY seq", [id]);
      expect(await store.events(id)).toMatchObject(rows.map(({ body }) => body));
    }
  });

  it("restore nothing from a damaged file, a newer release, or over other data", async () => {
    const env = { DATABASE_URL: await postgres.createDatabase() };
    const db = await connect(env.DATABASE_URL);
    const lines = (await execa("gzip", ["-dc", FIRST_FORMAT])).stdout.split("\n");
    const restore = async (content) => {
      const file = join(scratchDir(), "backup");
      writeFileSync(file, content);
      const { exitCode, stderr } = await sitrep(["restore", file], env);
      return `${exitCode} ${stderr}`;
    };
    expect(await restore("")).toMatch(/^2 .*not a backup/);
    expect(await restore(lines.slice(0, -1).join("\n"))).toMatch(/^2 .*cut short/);
    expect(await restore(readFileSync(FIRST_FORMAT).subarray(0, -200))).toMatch(/^2 Cannot read/);
    expect(await restore(lines.toSpliced(1, 1).join("\n"))).toMatch(/^2 .*damaged/);
    expect(await restore(lines.join("\n").replace("001-", "999-"))).toMatch(/^2 .*newer Sitrep/);
    expect(await tablesOf(db)).toEqual([]);

    expect(await restore(lines.join("\n"))).toBe("0 ");
    const before = await contentOf(db);
    expect(await restore(lines.join("\n"))).toMatch(/^1 .*not empty/);
    expect(await contentOf(db)).toEqual(before);
  });

  it("never set a store up or upgrade it, as a mistyped address or an older bot's store would need", async () => {
    const env = { DATABASE_URL: await postgres.createDatabase() };
    const db = await connect(env.DATABASE_URL);
    expect(await sitrep(["backup", "out"], env)).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("no store"),
    });
    expect(await tablesOf(db)).toEqual([]);

    const [first] = await knownMigrations();
    await db.transaction((sql) => migrateTo(sql, [first]));
    expect((await sitrep(["backup", "out"], env)).exitCode).toBe(0);
    expect((await sitrep(["export", "inc-1", "--out", "."], env)).stderr).toContain("older Sitrep");
    await rehearseMigration(db);
    expect(await appliedMigrations(db)).toEqual([first]);
  });

  it.each(["INSERT INTO sitrep_migrations VALUES ('999-future.sql')", "UPDATE events SET format = 99 WHERE seq = 1"])(
    "leave a newer release's store untouched: %s",
    async (change) => {
      const env = { DATABASE_URL: await postgres.createDatabase() };
      await sitrep(["restore", FIRST_FORMAT], env);
      const db = await connect(env.DATABASE_URL);
      await db.query(change);
      const before = await contentOf(db);
      await expect(openDatabase({ databaseUrl: env.DATABASE_URL }, log)).rejects.toThrow("newer Sitrep");
      expect(await contentOf(db)).toEqual(before);
    },
  );
});
