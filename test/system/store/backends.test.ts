import { afterAll, beforeAll } from "vitest";
import { backendContract } from "../../support/backend-contract.ts";
import { dataDir } from "../../support/basics.ts";
import { startPostgres, startRedis } from "../../support/programs.ts";

let postgres, redis;
beforeAll(async () => {
  postgres = await startPostgres();
  redis = await startRedis();
});
afterAll(() => Promise.all([postgres?.remove(), redis?.stop()]));

backendContract("PostgreSQL, with the queue in it", async () => ({ databaseUrl: await postgres.createDatabase() }));
backendContract("PostgreSQL and Redis", async () => ({
  databaseUrl: await postgres.createDatabase(),
  redisUrl: `${redis.url}/1`,
}));
backendContract("the embedded store and Redis", () => ({ dataDir: dataDir(), redisUrl: `${redis.url}/2` }));
