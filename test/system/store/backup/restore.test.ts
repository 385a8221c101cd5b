import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, it, onTestFinished } from "vitest";
import { tablesOf } from "../../../../src/store/backup/catalog.ts";
import { createIncidentStore } from "../../../../src/store/incidents.ts";
import { appliedMigrations, knownMigrations, migrateTo, rehearseMigration } from "../../../../src/store/migrate.ts";
import { openDatabase } from "../../../../src/store/open.ts";
import { dataDir, scratchDir, until } from "../../../support/basics.ts";
import { sitrep } from "../../../support/cli.ts";
import { log } from "../../../support/logger.ts";
import { connect, usePostgres } from "../../../support/postgres.ts";
import { approvalCard, textOf, worldFor } from "../../../support/world.ts";

const postgres = usePostgres();

describe("backup and restore", () => {
  const FIRST_FORMAT = join(import.meta.dirname, "../../fixtures/format-1.jsonl.gz");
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
