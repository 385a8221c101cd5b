import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, it, onTestFinished } from "vitest";
import { connectToRunningBot } from "../../../src/store/embedded/socket.ts";
import { openDatabase } from "../../../src/store/open.ts";
import { createPace } from "../../../src/store/slack-pace.ts";
import { ROOT, serveJson, until } from "../../support/basics.ts";
import { runBuilt, runInProcess } from "../../support/bot.ts";
import { sitrep } from "../../support/cli.ts";
import { log } from "../../support/logger.ts";
import { connect, usePostgres } from "../../support/postgres.ts";
import { apt, program } from "../../support/programs.ts";
import { approvalCard, worldFor } from "../../support/world.ts";

const postgres = usePostgres();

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
