import { chmodSync, chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { execa, execaSync } from "execa";
import pg from "pg";
import { freePort, scratchDir, until } from "./basics.ts";

/** A program's path. A missing one fails the test, with the command that installs it. */
export function program(name, install, firstIn = []) {
  const path = [...firstIn, ...process.env.PATH.split(delimiter)].map((folder) => join(folder, name)).find(existsSync);
  if (!path) throw new Error(`The system tests need ${name}. Install it with: ${install}`);
  return path;
}

export const apt = (name) => `apt-get install --no-install-recommends ${name}`;

const isListening = (port) =>
  new Promise((resolve) => {
    const socket = connect(port, "127.0.0.1", () => resolve(Boolean(socket.destroy()))).on("error", () =>
      resolve(false),
    );
  });

/** A server that can be stopped and started again on the same port. */
export async function daemon(file, args, { port, ready = () => isListening(port), stopWith = "SIGTERM", ...options }) {
  let child;
  const server = {
    port,
    async start() {
      child = execa(file, args, { ...options, reject: false, all: true });
      await until(async () => child.exitCode !== null || (await ready()), 60_000);
      if (child.exitCode !== null) throw new Error(`${file} did not start:\n${(await child).all}`);
    },
    async stop(signal = stopWith) {
      child.kill(signal);
      await child;
    },
  };
  await server.start();
  return server;
}

export async function startPostgres() {
  const home = "/usr/lib/postgresql";
  const bins = existsSync(home) ? readdirSync(home).map((version) => join(home, version, "bin")) : [];
  const [initdb, postgres] = ["initdb", "postgres"].map((name) => program(name, apt("postgresql"), bins));
  const dir = mkdtempSync(join(tmpdir(), "sitrep-pg-"));
  // PostgreSQL refuses to run as root.
  const id = (flag) => Number(execaSync("id", [flag, "nobody"]).stdout);
  const as = process.getuid() === 0 ? { uid: id("-u"), gid: id("-g"), cwd: dir } : {};
  if (as.uid) chownSync(dir, as.uid, as.gid);
  chmodSync(dir, 0o700);
  await execa(initdb, ["-D", dir, "-U", "sitrep", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"], as);

  const port = await freePort();
  const urlOf = (database) => `postgres://sitrep@127.0.0.1:${port}/${database}`;
  async function run(text) {
    const client = new pg.Client(urlOf("postgres"));
    await client.connect();
    return client.query(text).finally(() => client.end());
  }
  const args = ["-D", dir, "-p", String(port), "-h", "127.0.0.1", "-k", ""];
  const ready = () => run("SELECT 1").catch(() => false);
  const server = await daemon(postgres, args, { ...as, port, ready, stopWith: "SIGINT" });
  let databases = 0;
  return {
    ...server,
    async createDatabase() {
      const name = `test${++databases}`;
      await run(`CREATE DATABASE ${name}`);
      return urlOf(name);
    },
    async remove() {
      await server.stop();
      rmSync(dir, { recursive: true, force: true });
    },
  };
}

export async function startRedis() {
  const port = await freePort();
  const args = ["--port", String(port), "--bind", "127.0.0.1", "--save", "", "--dir", scratchDir()];
  const server = await daemon(program("redis-server", apt("redis-server")), args, { port });
  return { ...server, url: `redis://127.0.0.1:${port}` };
}
