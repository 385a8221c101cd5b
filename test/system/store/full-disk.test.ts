import { mkdirSync, readFileSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, it, onTestFinished } from "vitest";
import { CLI, until } from "../../support/basics.ts";
import { apt, program } from "../../support/programs.ts";
import { startWorld } from "../../support/world.ts";

/** The built bot with its store on a small disk that only it has mounted. */
async function runOnSmallDisk({ dir, variables }) {
  const disk = join(dir, "disk");
  mkdirSync(disk);
  const mount = ["--dev-bind", "/", "/", "--size", String(120 * 2 ** 20), "--tmpfs", disk, "--die-with-parent"];
  const script = 'cp -r data/postgres disk && echo $$ > pid && exec "$0" "$1" start';
  const child = execa(program("bwrap", apt("bubblewrap")), [...mount, "sh", "-c", script, process.execPath, CLI], {
    cwd: dir,
    env: { ...variables, SITREP_DATA_DIR: disk },
    extendEnv: false,
    reject: false,
  });
  let output = "";
  child.stdout.on("data", (chunk) => {
    output += chunk;
  });
  const [, port] = await until(() => /"port":(\d+).*Sitrep is running/.exec(output), 90_000);
  const pid = Number(readFileSync(join(dir, "pid"), "utf8"));
  function stop(signal = "SIGKILL") {
    if (child.exitCode === null) process.kill(pid, signal);
    return child;
  }
  return { url: `http://127.0.0.1:${port}`, disk: `/proc/${pid}/root${disk}`, stop };
}

it("answers 503 with the cause while the disk is full, goes on when there is room, and stops when told", async () => {
  const world = await startWorld({ withModel: false, run: runOnSmallDisk });
  onTestFinished(world.stop);
  const filler = join(world.bot.disk, "filler");
  function fill() {
    const { bavail, bsize } = statfsSync(world.bot.disk);
    writeFileSync(filler, Buffer.alloc(bavail * bsize - 14 * 2 ** 20));
  }
  await world.open();

  fill();
  const cause = expect.stringMatching(/disk is full.*1[34] MB/);
  expect(await world.post("/alerts", { title: "No room" })).toEqual({ status: 503, body: { error: cause } });
  expect(await world.get("/readyz")).toMatchObject({ ok: false, checks: { store: cause } });
  expect(await world.get("/healthz")).toEqual({ ok: true });

  rmSync(filler);
  await (await world.open({ title: "No room" })).sees("Alert from");
  expect((await world.get("/readyz")).ok).toBe(true);

  fill();
  expect((await world.bot.stop("SIGTERM")).exitCode).toBe(0);
});
