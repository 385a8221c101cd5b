import fs from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { createVacuum } from "../../../src/store/embedded/vacuum.ts";
import { openDatabase } from "../../../src/store/open.ts";
import { dataDir } from "../../support/basics.ts";
import { log } from "../../support/logger.ts";

it("syncs the log at each commit but the queue's, and the tables at a checkpoint", async () => {
  const folder = dataDir();
  const db = await openDatabase({ dataDir: folder }, log);
  onTestFinished(db.close);
  await db.query("CREATE TABLE notes (n integer)");
  const { fsyncSync } = fs;
  let synced = [];
  const spy = vi.spyOn(fs, "fsyncSync").mockImplementation((file) => {
    synced.push(fs.fstatSync(file).ino);
    fsyncSync(file);
  });
  onTestFinished(() => spy.mockRestore());

  async function syncsUnder(path, work) {
    synced = [];
    await work();
    const under = join(folder, "postgres", path);
    const names = fs.statSync(under).isDirectory() ? fs.readdirSync(under) : [""];
    const inodes = names.map((name) => fs.statSync(join(under, name)).ino);
    return synced.filter((inode) => inodes.includes(inode)).length;
  }
  const insert = (sql) => sql.query("INSERT INTO notes VALUES (1)");

  expect(await syncsUnder("pg_wal", () => insert(db))).toBe(1);
  expect(await syncsUnder("pg_wal", () => insert(db.queuePool()))).toBe(0);
  expect(await syncsUnder("pg_wal", () => db.transaction((sql) => insert(sql).then(() => insert(sql))))).toBe(1);
  const { rows } = await db.query("SELECT pg_relation_filepath('notes') AS path");
  expect(await syncsUnder(rows[0].path, createVacuum(db))).toBeGreaterThan(0);
});
