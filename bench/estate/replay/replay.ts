// Serves recordings from the real programs, one at a time, as if each had just happened.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Happened, happenedIn } from "../audit.ts";
import type { Notification } from "../monitoring.ts";
import type { Recording } from "../recording.ts";
import { startControlPlane } from "../servers/kubernetes.ts";
import { startOpenSearch } from "../servers/opensearch.ts";
import { serveCluster } from "./cluster.ts";
import { INDEX_PATTERN, shipLogs, writeLogFiles } from "./logs.ts";
import { serveMetrics } from "./metrics.ts";
import { moveTo } from "./timeline.ts";
import { serveTraces } from "./traces.ts";

export const PROVIDERS = ["prometheus", "logs", "kubernetes", "jaeger", "opensearch"] as const;
export type ProviderType = (typeof PROVIDERS)[number];

export interface Replay {
  dir: string;
  /** The entries of `providers` in sitrep.yml. */
  providers: { type: ProviderType; [setting: string]: unknown }[];
  kubeconfig: string | undefined;
  page: Notification;
  changes: object[];
  happened: Happened;
  stop(): Promise<void>;
}

export interface Replayer {
  serve(recording: Recording): Promise<Replay>;
  stop(): Promise<void>;
}

/** The two servers that are slow to start are shared by all replays. */
export async function startReplayer(wanted: ProviderType[]): Promise<Replayer> {
  const root = mkdtempSync(join(tmpdir(), "sitrep-replay-"));
  const [cluster, opensearch] = await Promise.all([
    wanted.includes("kubernetes") ? startControlPlane(join(root, "kubernetes"), []) : undefined,
    wanted.includes("opensearch") ? startOpenSearch() : undefined,
  ]);

  async function serve(recorded: Recording): Promise<Replay> {
    const dir = mkdtempSync(join(root, "incident-"));
    const recording = moveTo(Date.now(), recorded);
    const [prometheus, jaeger, objects, index] = await Promise.all([
      serveMetrics(join(dir, "prometheus"), recording),
      wanted.includes("jaeger") ? serveTraces(recording.traces) : undefined,
      cluster && serveCluster(cluster, recording),
      opensearch && shipLogs(opensearch.url, recording.logs),
    ]);
    const settings = {
      prometheus: { url: prometheus.url },
      logs: { files: writeLogFiles(join(dir, "logs"), recording.logs) },
      kubernetes: {},
      jaeger: { url: jaeger?.url },
      opensearch: { url: opensearch?.url, index: INDEX_PATTERN },
    };
    const alerts = recording.page.alerts.map((alert) => ({
      ...alert,
      generatorURL: alert.generatorURL.replace(/^http:\/\/[^/]+/, prometheus.url),
    }));
    return {
      dir,
      providers: wanted.map((type) => ({ type, ...settings[type] })),
      kubeconfig: cluster?.kubeconfig,
      page: { ...recording.page, alerts },
      changes: recording.changes,
      happened: happenedIn(recording),
      async stop() {
        await Promise.all([prometheus, jaeger, objects, index].map((server) => server?.stop()));
        rmSync(dir, { recursive: true, force: true });
      },
    };
  }

  return {
    serve,
    async stop() {
      await Promise.all([cluster?.stop(), opensearch?.stop()]);
      rmSync(root, { recursive: true, force: true });
    },
  };
}
