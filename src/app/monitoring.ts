import { getHeapStatistics } from "node:v8";
import type { Registry } from "prom-client";
import { z } from "zod";
import { LANES } from "../incident/work.ts";
import { withDeadline } from "../lib/deadline.ts";
import { createHealth, type Health } from "../observability/health.ts";
import type { Logger } from "../observability/logger.ts";
import { createMetrics, type Metrics } from "../observability/metrics.ts";
import type { Broker } from "../queue/broker.ts";
import { DiskFull, type Sql, select } from "../store/database.ts";
import type { LaneLoad, PendingWork } from "../store/pending-work.ts";

const STUCK_SECONDS = 30;
const SCRAPE_MS = 2000;

export interface Monitoring {
  health: Health;
  metrics: Metrics;
}

export interface MonitoringDeps {
  db: Sql;
  broker: Broker;
  pending: PendingWork;
  registry: Registry;
  log: Logger;
}

/** A lane that is behind but running jobs is busy, not stuck. */
const isStuck = ({ waitedSeconds, running }: LaneLoad): boolean => waitedSeconds > STUCK_SECONDS && running === 0;

/** What every role reports about itself. The gateway adds its Slack connection. */
export function startMonitoring({ db, broker, pending, registry, log }: MonitoringDeps): Monitoring {
  const health = createHealth(log);
  health.add("store", () =>
    db.query("SELECT 1").then(
      () => undefined,
      (error: unknown) => (error instanceof DiskFull ? error.message : Promise.reject(error)),
    ),
  );
  health.add("queue", () => broker.ping().then(() => undefined));
  health.add("workers", async () => {
    const stuck = (await pending.load()).filter(isStuck).map(({ lane }) => lane);
    return stuck.length > 0 ? `no worker is taking jobs: ${stuck.join(", ")}` : undefined;
  });

  const metrics = createMetrics(registry);
  metrics.gauge("sitrep_ready", "Whether each check of /readyz passes.", "check", async () => {
    const { checks } = await health.read();
    return Object.fromEntries(Object.entries(checks).map(([name, result]) => [name, Number(result === "ok")]));
  });
  const byLane = (field: Exclude<keyof LaneLoad, "lane">) => async (): Promise<Record<string, number>> => {
    const loads = await withDeadline(SCRAPE_MS, () => pending.load(), { subject: "The store" });
    return Object.fromEntries(LANES.map((lane) => [lane, loads.find((load) => load.lane === lane)?.[field] ?? 0]));
  };
  metrics.gauge("sitrep_jobs_due", "Jobs that wait for a worker.", "lane", byLane("due"));
  metrics.gauge("sitrep_jobs_failing", "Jobs that have failed three times running.", "lane", byLane("failing"));
  metrics.gauge("sitrep_job_wait_seconds", "How long the oldest due job has waited.", "lane", byLane("waitedSeconds"));
  metrics.gauge("sitrep_open_incidents", "Incidents that have not ended.", "severity", async () => {
    const text = "SELECT severity, count(*)::integer AS n FROM incidents WHERE ended_at IS NULL GROUP BY 1";
    const Row = z.object({ severity: z.string(), n: z.int() });
    const rows = await withDeadline(SCRAPE_MS, () => select(db, Row, text), { subject: "The store" });
    return Object.fromEntries(rows.map(({ severity, n }) => [severity, n]));
  });
  metrics.gauge("sitrep_memory_bytes", "The memory of this process.", "kind", async () => ({
    resident: process.memoryUsage.rss(),
    heap: getHeapStatistics().used_heap_size,
  }));
  return { health, metrics };
}
