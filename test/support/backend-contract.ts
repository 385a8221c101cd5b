import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { SYSTEM } from "../../src/incident/basics.ts";
import { accept, record, refuse, schedule } from "../../src/incident/decision.ts";
import { postgresBroker, redisBroker } from "../../src/queue/broker.ts";
import { startRelay } from "../../src/queue/relay.ts";
import { RetryLater } from "../../src/queue/retry-later.ts";
import { createRunner } from "../../src/queue/runner.ts";
import { startWorkers } from "../../src/queue/workers.ts";
import { createArtifacts } from "../../src/store/artifacts.ts";
import { createIncidentStore } from "../../src/store/incidents.ts";
import { migrate } from "../../src/store/migrate.ts";
import { openDatabase } from "../../src/store/open.ts";
import { createPendingWork } from "../../src/store/pending-work.ts";
import { createPace } from "../../src/store/slack-pace.ts";
import { until } from "./basics.ts";
import { log } from "./logger.ts";

const notice = (text) => record({ type: "notice", text });

/** What Sitrep relies on from a store and a queue. `locate` gives `{databaseUrl?, dataDir?, redisUrl?}`. */
export function backendContract(name, locate) {
  describe(name, () => {
    const handlers = { deliver: async () => {}, diagnose: async () => {} };
    let db, store, pending, broker, relay, workers;
    const open = (title = "Disk full") => store.open({ title, severity: "sev3", private: false }, SYSTEM);
    const owed = async (kind) => (await db.query("SELECT 1 FROM pending_work WHERE kind = $1", [kind])).rows.length;

    beforeAll(async () => {
      const location = await locate();
      db = await openDatabase(location, log);
      pending = createPendingWork(db);
      broker = location.redisUrl ? await redisBroker(location.redisUrl, log) : await postgresBroker(db, log);
      relay = await startRelay(pending, broker, log);
      store = createIncidentStore(db, String, relay.nudge);
      const runner = createRunner({ pending, handlers, leaseMs: 15_000, onSettled: relay.nudge, log });
      workers = await startWorkers(broker, runner, log);
      relay.fallBackTo(runner);
    });

    afterAll(async () => {
      await workers?.stop();
      await relay?.stop();
      await broker?.close();
      await db?.close();
    });

    it("migrates twice without harm", async () => {
      const { id } = await open();
      await migrate(db);
      expect(await store.find(id)).toMatchObject({ title: "Disk full" });
    });

    it("gives incidents opened together with one title different ids", async () => {
      const opened = await Promise.all([1, 2, 3, 4].map(() => open("Same words")));
      expect(new Set(opened.map(({ id }) => id)).size).toBe(4);
    });

    it("lets one of many racing decisions win, across store instances", async () => {
      const { id, version } = await open();
      const first = (incident) =>
        incident.version === version ? accept([{ type: "notice", text: "won" }]) : refuse("late", "late");
      const rivals = [1, 2, 3, 4, 5].map(() => createIncidentStore(db, String, () => {}));
      const outcomes = await Promise.all(rivals.map((rival) => rival.decide(id, SYSTEM, first)));
      expect(outcomes.filter(({ ok }) => ok)).toHaveLength(1);
      expect((await store.load(id)).version).toBe(version + 1);
    });

    it("numbers concurrent appends with no gap", async () => {
      const { id } = await open();
      await Promise.all(["a", "b", "c", "d", "e"].map((text) => store.decide(id, SYSTEM, notice(text))));
      expect((await store.events(id)).map(({ seq }) => seq)).toEqual([1, 2, 3, 4, 5, 6]);
    });

    it("keeps text that PostgreSQL would refuse", async () => {
      const { id } = await open();
      await store.decide(id, SYSTEM, notice("nul \0 half \ud83d whole 🔥"));
      expect((await store.events(id)).at(-1).text).toBe("nul \ufffd half \ufffd whole 🔥");
    });

    it("leaves neither events nor work of a transaction that fails", async () => {
      const { id, version } = await open();
      const failing = store.transaction(async (incidents) => {
        await incidents.decide(id, SYSTEM, () =>
          accept([{ type: "notice", text: "x" }], [{ kind: "never", lane: "agents" }]),
        );
        throw new Error("changed my mind");
      });
      await expect(failing).rejects.toThrow("changed my mind");
      expect((await store.load(id)).version).toBe(version);
      expect(await owed("never")).toBe(0);
    });

    it("stores artifacts by path", async () => {
      const { id } = await open();
      const artifacts = createArtifacts(db);
      await artifacts.write(id, "evidence/a.json", "支払い\0");
      expect(await artifacts.read(id, "evidence/a.json")).toBe("支払い\ufffd");
      expect(await artifacts.list(id)).toEqual(["evidence/a.json"]);
    });

    it("runs work that is asked for mid-run afterwards, once, and never side by side", async () => {
      const { id } = await open();
      const steps = [];
      const again = () => store.decide(id, SYSTEM, schedule({ kind: "solo", lane: "agents" }));
      handlers.solo = async () => {
        steps.push("start");
        if (steps.length === 1) await again().then(again);
        steps.push("end");
      };
      await again();
      await until(async () => (await owed("solo")) === 0);
      expect(steps).toEqual(["start", "end", "start", "end"]);
    });

    it("leaves it to the queue to retry work that throws", async () => {
      const { id } = await open();
      const seen = [];
      handlers.flaky = async ({ failures }) => {
        if (seen.push(failures) === 1) throw new Error("not yet");
        if (seen.length < 4) throw new RetryLater(seen.length === 2 ? 0 : 50);
      };
      // Left to the outbox alone, the job would come back only once it counts as lost.
      const handOvers = vi.spyOn(pending, "takeDue");
      await store.decide(id, SYSTEM, schedule({ kind: "flaky", lane: "actions" }));
      await until(async () => (await owed("flaky")) === 0);
      expect(seen).toEqual([0, 1, 1, 1]);
      const handed = await Promise.all(handOvers.mock.results.map(({ value }) => value));
      expect(handed.flat().filter(({ kind }) => kind === "flaky")).toHaveLength(1);
    });

    it.for(["up", "down"])(
      "keeps to a lane's limit and runs the most severe first, with the queue %s",
      async (state) => {
        const [minor, major] = [
          await open(),
          await store.open({ title: "Down", severity: "sev1", private: false }, SYSTEM),
        ];
        const connected = vi.spyOn(broker, "isConnected").mockReturnValue(state === "up");
        const [started, finishers] = [[], []];
        handlers.slow = ({ ref }) => new Promise((finish) => started.push(ref) && finishers.push(finish));
        const ask = ({ id }, refs) =>
          store.decide(id, SYSTEM, () =>
            accept(
              [],
              refs.map((ref) => ({ kind: "slow", lane: "agents", ref })),
            ),
          );
        await ask(minor, [..."abcdefghijkl"]);
        await until(() => started.length === 8);
        await ask(major, ["urgent"]);
        await sleep(400);
        expect(started).toHaveLength(8);
        finishers[0]();
        expect(await until(() => started[8])).toBe("urgent");
        await until(async () => {
          for (const finish of finishers) finish();
          return (await owed("slow")) === 0;
        });
        connected.mockRestore();
      },
    );

    it("moves waits back with the clock", async () => {
      const { id } = await open();
      handlers.stepped = async () => {};
      const twoMinutesAhead = "now() + interval '2 minutes'";
      await db.query(
        `INSERT INTO pending_work (incident_id, kind, ref, lane, run_at, held_until, relayed_at, timed_at)
         VALUES ($1, 'stepped', '', 'delivery', ${Array(4).fill(twoMinutesAhead)})`,
        [id],
      );
      await until(async () => (await owed("stepped")) === 0);
      await db.query(`INSERT INTO slack_pace VALUES ('post C1', ARRAY[${twoMinutesAhead}])`);
      const admit = () => createPace(db).admit([{ bucket: "post C1", calls: 1, ms: 5000 }]);
      expect(await admit()).toBe(0);
      expect(await admit()).toBeGreaterThan(0);
    });

    it("holds work until its time", async () => {
      const { id } = await open();
      const at = new Date(Date.now() + 300);
      let ranAt;
      handlers.timer = async () => {
        ranAt = Date.now();
      };
      await store.decide(id, SYSTEM, schedule({ kind: "timer", lane: "actions", at }));
      expect(await until(() => ranAt)).toBeGreaterThanOrEqual(at.getTime());
    });

    it("hands on the work of a worker that went silent, and voids its lease", async () => {
      const { id } = await open();
      let ran = false;
      handlers.orphan = async () => {
        ran = true;
      };
      const claim = await store.transaction(async (incidents, sql) => {
        await incidents.decide(id, SYSTEM, schedule({ kind: "orphan", lane: "actions" }));
        const { rows } = await sql.query(
          `SELECT id::text, fencing_token AS "fencingToken" FROM pending_work WHERE kind = 'orphan'`,
        );
        return createPendingWork(sql).claim(rows[0], 100);
      });
      await until(() => ran);
      expect(await pending.renew(claim, 1000)).toBe(false);
    });
  });
}
