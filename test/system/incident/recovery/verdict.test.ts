// Proof of recovery on real servers.
import { expect, it, onTestFinished } from "vitest";
import { createMetricReader } from "../../../../agents/deployer/metric-reader.ts";
import { windowMs } from "../../../../src/incident/recovery/criteria.ts";
import { judgeRecovery } from "../../../../src/incident/recovery/verdict.ts";
import { emptyIncident, evolve } from "../../../../src/incident/state.ts";
import { serveJson, until } from "../../../support/basics.ts";
import { startPrometheusWith, startVictoriaMetrics } from "../../../support/monitoring.ts";
import { telemetryFor } from "../../../support/telemetry.ts";

async function judge(url, criteria) {
  const { signal } = new AbortController();
  const telemetry = telemetryFor({ providers: [{ type: "prometheus", url }] });
  const reader = createMetricReader(telemetry, { baselineMinutes: 60, baselineGapMinutes: 10 });
  const opening = { type: "incident_opened", seq: 1, at: new Date(Date.now() - 600_000).toISOString() };
  const goal = { provider: "prometheus", comparison: "lt", threshold: 1, windowMinutes: 1, ...criteria };
  const fixed = await reader.freeze(goal, evolve(emptyIncident("inc"), opening), signal);
  const [start, end] = [windowMs(fixed), 0].map((ago) => new Date(Date.now() - ago).toISOString());
  return { ...fixed, ...judgeRecovery(fixed, await reader.read(fixed, { start, end }, signal)) };
}

/** Seconds ago, oldest first. */
const ago = (from, to, step) => Array.from({ length: (from - to) / step + 1 }, (_, n) => from - n * step);

it("lengthens a window that a slow scrape could not fill, and takes late data for no proof", async () => {
  const now = Math.floor(Date.now() / 1000);
  const prometheus = await startPrometheusWith([
    ...ago(1820, 20, 60).map((seconds) => `each_minute ${seconds > 400 ? 5 : 0} ${now - seconds}`),
    ...ago(1800, 60, 5).map((seconds) => `late 0 ${now - seconds}`),
  ]);
  onTestFinished(() => prometheus.stop());
  const slow = await judge(prometheus.url, { metricName: "each_minute" });
  expect(slow).toMatchObject({ hasFailed: true, verdict: "recovered" });
  expect(slow.windowMinutes).toBeCloseTo(3, 0);
  expect((await judge(prometheus.url, { metricName: "late", windowMinutes: 5 })).reason).toContain("stale");
});

it("sees the last 30 seconds, which VictoriaMetrics hides", async () => {
  const victoria = await startVictoriaMetrics();
  onTestFinished(() => victoria.stop());
  const now = Date.now();
  // The samples run on past the present, as if they were still being scraped.
  const lines = ago(600, -120, 1).flatMap((seconds) => [
    `relapsing ${seconds > 10 ? 0 : 5} ${now - seconds * 1000}`,
    `mended ${seconds > 200 ? 5 : 0} ${now - seconds * 1000}`,
  ]);
  await fetch(`${victoria.url}/api/v1/import/prometheus`, { method: "POST", body: lines.join("\n") });
  await fetch(`${victoria.url}/internal/force_flush`);
  await until(async () => (await judge(victoria.url, { metricName: "mended" })).verdict === "recovered");
  expect(await judge(victoria.url, { metricName: "relapsing", windowMinutes: 5 })).toMatchObject({
    verdict: "failing",
    observedValue: 5,
  });
});

it("takes Thanos's partial answer for no proof", async () => {
  const warning = "receive series from Addr: 10.0.0.7:10901: rpc error: code = Unavailable";
  const data = { resultType: "matrix", result: [] };
  const thanos = await serveJson(() => ({ json: { status: "success", data, warnings: [warning] } }));
  onTestFinished(thanos.close);
  await expect(judge(thanos.url, { metricName: "errors" })).rejects.toThrow(`its answer is partial: ${warning}`);
});
