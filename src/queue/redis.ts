// What REDIS_URL can name: one server, a Cluster, or Sentinels. Its parameters are those that go-redis made common.
import { Cluster, Redis, type RedisOptions } from "ioredis";
import { InputError } from "../lib/errors.ts";
import { doubling } from "../lib/retry.ts";

export type RedisKind = "Redis" | "Redis Cluster" | "Redis Sentinel";

const PROBE_MS = 2000;
const retryStrategy = (times: number): number => doubling(times - 1, 100, 1000);

/** Asks the server that the URL names. */
async function modeOf(url: string): Promise<string | undefined> {
  const once = { retryStrategy: () => null, connectTimeout: PROBE_MS, commandTimeout: PROBE_MS };
  const redis = new Redis(url, { ...once, enableReadyCheck: false });
  const refused = new Promise<never>((_resolve, reject) => redis.on("error", reject));
  const info = await Promise.race([refused, redis.info("server")]).finally(() => redis.disconnect());
  return /^(?:redis|server)_mode:(\w+)/m.exec(info)?.[1];
}

async function kindOf(url: URL): Promise<RedisKind> {
  if (url.searchParams.has("master_name")) return "Redis Sentinel";
  if (url.searchParams.has("addr")) return "Redis Cluster";
  // Sitrep starts without Redis, too.
  const mode = await modeOf(url.href).catch(() => undefined);
  if (mode === "sentinel") throw new InputError("REDIS_URL names a Sentinel. Add ?master_name= and its master's name.");
  return mode === "cluster" ? "Redis Cluster" : "Redis";
}

function nodesIn(url: URL, defaultPort: number): { host: string; port: number }[] {
  return [url.host, ...url.searchParams.getAll("addr")].map((address) => {
    const node = URL.parse(`redis://${address}`);
    if (!node) throw new InputError("REDIS_URL: each addr must be a host and a port, like addr=redis-2:6379.");
    return { host: node.hostname.replace(/^\[|\]$/g, ""), port: Number(node.port) || defaultPort };
  });
}

/** It reconnects for as long as it is open. */
export async function connectRedis(address: string): Promise<{ kind: RedisKind; connection: Redis | Cluster }> {
  const url = new URL(address);
  const kind = await kindOf(url);
  const tls = url.protocol === "rediss:" ? {} : undefined;
  const options = {
    maxRetriesPerRequest: null,
    // After a failover, the old master may still be there, as a replica.
    reconnectOnError: ({ message }) => message.includes("READONLY"),
  } satisfies RedisOptions;

  if (kind === "Redis") return { kind, connection: new Redis(address, { ...options, retryStrategy }) };
  if (kind === "Redis Cluster") {
    const [username, password] = [url.username, url.password].map((part) => decodeURIComponent(part) || undefined);
    const connection = new Cluster(nodesIn(url, 6379), {
      clusterRetryStrategy: retryStrategy,
      // A certificate is for the name, not for the address that it resolves to.
      dnsLookup: (host, found) => found(null, host),
      redisOptions: { ...options, username, password, tls },
    });
    return { kind, connection };
  }
  const connection = new Redis(address, {
    ...options,
    retryStrategy,
    sentinels: nodesIn(url, 26379),
    name: url.searchParams.get("master_name") ?? "",
    sentinelPassword: url.searchParams.get("sentinel_password") ?? undefined,
    sentinelRetryStrategy: retryStrategy,
    sentinelCommandTimeout: PROBE_MS,
    sentinelTLS: tls,
    enableTLSForSentinelMode: tls !== undefined,
    failoverDetector: true,
  });
  return { kind, connection };
}
