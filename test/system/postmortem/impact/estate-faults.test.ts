// Each fault of the estate benchmark, as its programs' metrics were recorded. `bench/estate/excerpts.ts` makes the files.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { brotliDecompressSync } from "node:zlib";
import { expect, it, onTestFinished } from "vitest";
import { audit, describeFigure, isTrue } from "../../../../bench/estate/audit.ts";
import { FAULTS } from "../../../../bench/estate/faults.ts";
import { serveMetrics } from "../../../../bench/estate/replay/metrics.ts";
import { moveTo } from "../../../../bench/estate/replay/timeline.ts";
import { scratchDir, until } from "../../../support/basics.ts";
import { startWorld } from "../../../support/world.ts";

const later = (value, ms) =>
  JSON.parse(JSON.stringify(value), (key, time) => (/^(at|start|end|crashedAt)$/.test(key) ? time + ms : time));

it.each(Object.keys(FAULTS))("states only figures that agree with what really happened in %s", async (fault) => {
  const file = readFileSync(join(import.meta.dirname, `../../fixtures/estate/${fault}.json.br`));
  const { recording, happened } = JSON.parse(brotliDecompressSync(file));
  const now = Date.now();
  const moved = moveTo(now, recording);
  const prometheus = await serveMetrics(scratchDir(), moved);
  onTestFinished(() => prometheus.stop());
  const config = { providers: [{ type: "prometheus", url: prometheus.url }], telemetry: { timeoutSeconds: 60 } };
  const world = await startWorld({ withModel: false, config });
  onTestFinished(() => world.stop());

  for (const change of moved.changes) await world.post("/changes", change);
  const { body } = await world.post("/alerts/alertmanager", moved.page);
  const incident = await world.incident(body.alerts[0].incidentId);
  await until(async () => (await incident.events("investigation_ended")).length > 0);
  await incident.type(world.approver, "close --override The recording ends here");
  const postmortem = String(await incident.file(/postmortem\.md$/));

  const figures = audit(postmortem, later(happened, now - recording.period.end));
  expect(figures.filter((figure) => !isTrue(figure)).map(describeFigure), postmortem).toEqual([]);
  expect(figures.length === 0).toBe(fault === "false-alarm");
});
