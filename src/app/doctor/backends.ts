import { accessSync, constants, existsSync } from "node:fs";
import { dirname } from "node:path";
import { Queue } from "bullmq";
import type { Settings } from "../../config/load.ts";
import { withDeadline } from "../../lib/deadline.ts";
import type { Logger } from "../../observability/logger.ts";
import { redisQueueName } from "../../queue/broker.ts";
import { connectRedis } from "../../queue/redis.ts";
import type { Database } from "../../store/database.ts";
import { rehearseMigration } from "../../store/migrate.ts";
import { hasStore, openStoreForCli } from "../../store/open-for-cli.ts";
import { connectPostgres, findRoute } from "../../store/postgres.ts";
import { configuredProviders } from "../../telemetry/providers.ts";
import { check, ensure, type Finding, warning } from "./finding.ts";

const REDIS_MS = 5000;

const nearestExisting = (path: string): string => (existsSync(path) ? path : nearestExisting(dirname(path)));

export function checkStore(settings: Settings): Promise<Finding> {
  const { env, dataDir } = settings;
  const fix = env.DATABASE_URL
    ? "Check that DATABASE_URL names a running PostgreSQL 13 or later, and a database in which its user may create tables."
    : "Set SITREP_DATA_DIR to a folder that this user may write, on a disk with room.";
  return check("Store", fix, async () => {
    if (!hasStore(settings)) {
      accessSync(nearestExisting(dataDir), constants.W_OK);
      return `embedded; the first start creates it in ${dataDir}`;
    }
    await (await openStoreForCli(settings, rehearseMigration)).close();
    if (!env.DATABASE_URL) return `embedded, in ${dataDir}`;
    const { encrypted, pooled } = await findRoute(env.DATABASE_URL);
    return `PostgreSQL, ${encrypted ? "over" : "without"} TLS${pooled ? ", through a pooler" : ""}`;
  });
}

/** With a real job, since a replica, or a user with too few rights, still answers a ping. */
async function tryRedis(url: string): Promise<string> {
  const { kind, connection } = await connectRedis(url);
  const queue = new Queue(redisQueueName("doctor"), { connection }).on("error", () => {});
  const refused = new Promise<never>((_resolve, reject) => connection.on("error", reject));
  const added = queue.add("check", {}).then(() => queue.obliterate());
  const outcome = Promise.race([refused, added]);
  await withDeadline(REDIS_MS, () => outcome, { subject: kind }).finally(() => connection.disconnect());
  return kind;
}

/** Asks, and creates nothing. */
async function roomForQueue(db: Database): Promise<string> {
  const { rows } = await db.query(
    "SELECT 1 WHERE to_regnamespace('bullmq') IS NOT NULL OR has_database_privilege(current_database(), 'CREATE')",
  );
  ensure(rows.length > 0, "its user may not create a schema");
  return "in PostgreSQL";
}

export function checkQueue({ env: { REDIS_URL, DATABASE_URL } }: Settings, log: Logger): Promise<Finding> {
  if (REDIS_URL) {
    return check(
      "Queue",
      "Check that REDIS_URL names a Redis 5 or later that its user may write to, or unset it.",
      () => tryRedis(REDIS_URL),
    );
  }
  const fix = "The user in DATABASE_URL must be able to create the schema bullmq. Or set REDIS_URL.";
  return check("Queue", fix, async () => {
    if (!DATABASE_URL) return "in the embedded store";
    const db = await connectPostgres(DATABASE_URL, log);
    return roomForQueue(db).finally(() => db.close());
  });
}

export async function checkProviders(settings: Settings): Promise<Finding[]> {
  const providers = configuredProviders(settings);
  if (providers.length === 0) {
    return [
      warning(
        "Providers",
        "none, so there is no evidence and no proof of recovery",
        "List some under providers in sitrep.yml.",
      ),
    ];
  }
  const limitMs = settings.config.telemetry.timeoutSeconds * 1000;
  const fix = "Check that it is up, and its address, path or command in sitrep.yml.";
  return Promise.all(
    providers.map(async (provider) => {
      let problems: string[] = [];
      const finding = await check(`Provider ${provider.name}`, fix, async () => {
        const checked = await withDeadline(limitMs, provider.check).finally(() => provider.close?.());
        if (typeof checked === "string") return checked;
        problems = checked.problems;
        return [checked.found, ...problems].join("; ");
      });
      const advice = "docs/providers.md says what Sitrep can read.";
      return problems.length > 0 ? warning(finding.subject, finding.detail, advice) : finding;
    }),
  );
}
