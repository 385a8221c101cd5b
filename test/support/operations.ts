import { afterAll, beforeAll, onTestFinished } from "vitest";
import { createLogger } from "../../src/observability/logger.ts";
import { connectPostgres } from "../../src/store/postgres.ts";
import { until } from "./basics.ts";
import { startPostgres } from "./programs.ts";
import { labelsOn, startWorld } from "./world.ts";

export const log = createLogger("silent", String);

/** One server for the enclosing file or suite. */
export function usePostgres() {
  let postgres;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres?.remove());
  return new Proxy({}, { get: (_target, name) => postgres[name] });
}

/** A world that ends with the test. */
export async function worldFor(options) {
  const world = await startWorld({ withModel: false, ...options });
  onTestFinished(world.stop);
  return world;
}

/** A connection that ends with the test. */
export async function connect(url) {
  const db = await connectPostgres(url, log);
  onTestFinished(db.close);
  return db;
}

export const approvalCard = (incident) =>
  until(() => incident.channel.messages.find((one) => labelsOn(one).includes("Approve")));
