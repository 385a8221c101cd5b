import { chmodSync, chownSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, it, onTestFinished } from "vitest";
import { checkStore } from "../../../src/app/doctor/backends.ts";
import { connectPostgres, findRoute } from "../../../src/store/postgres.ts";
import { scratchDir } from "../../support/basics.ts";
import { log } from "../../support/logger.ts";
import { makeCertificate } from "../../support/network.ts";
import { startPostgres } from "../../support/programs.ts";

describe("with TLS to PostgreSQL", () => {
  it("connects, and encrypts, exactly when psql does", async () => {
    const server = await startPostgres();
    onTestFinished(server.remove);
    const url = await server.createDatabase();
    const db = await connectPostgres(url, log);
    const [{ data_directory: dir }] = (await db.query("SHOW data_directory")).rows;
    await db.query("ALTER SYSTEM SET ssl = on");
    await db.close();
    const [own, other] = await Promise.all([makeCertificate(dir), makeCertificate()]);
    chownSync(own.key, statSync(dir).uid, statSync(dir).gid);
    chmodSync(own.key, 0o600);

    const roots = ["", `&sslrootcert=${own.cert}`, `&sslrootcert=${other.cert}`];
    const queries = [
      ...["", "?sslmode=disable", "?sslmode=allow", "?sslmode=prefer", "?ssl=true", "?sslmode=requier"],
      ...["require", "verify-ca", "verify-full"].flatMap((mode) => roots.map((root) => `?sslmode=${mode}${root}`)),
    ];
    const urls = [url, url.replace("127.0.0.1", "localhost")].flatMap((base) => queries.map((query) => base + query));
    const ask = "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()";
    const psql = async (one) =>
      (await execa("psql", [one, "-XAtc", ask], { env: { HOME: scratchDir() }, reject: false })).stdout;
    const sitrep = (one) =>
      findRoute(one).then(
        ({ encrypted }) => (encrypted ? "t" : "f"),
        () => "",
      );
    const outcomes = async (client, some) =>
      Object.fromEntries(await Promise.all(some.map(async (one) => [one, await client(one)])));
    async function agree(some, seen) {
      const expected = await outcomes(psql, some);
      expect(await outcomes(sitrep, some)).toEqual(expected);
      expect(new Set(Object.values(expected))).toEqual(new Set(seen));
    }

    await agree(urls.slice(0, 7), ["f", ""]);
    writeFileSync(join(dir, "pg_hba.conf"), "hostssl all all samehost trust\nhost postgres all samehost trust\n");
    await server.stop();
    await server.start();
    await agree(urls, ["t", ""]);
    const env = { DATABASE_URL: `${url}?sslmode=require` };
    expect(await checkStore({ env })).toMatchObject({ detail: "PostgreSQL, over TLS" });
  });
});
