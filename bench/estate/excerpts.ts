// `excerpts.js <recordings>` cuts each recording down to what the test of the postmortems' figures needs.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync } from "node:zlib";
import { ROOT } from "../rig/process.ts";
import { happenedIn } from "./audit.ts";
import { FAULTS } from "./faults.ts";
import { readRecording } from "./recording.ts";
import { moveTo } from "./replay/timeline.ts";

const NEEDED = /^(?:up$|http_|hotrod_frontend_request|kube_pod_|kube_deployment_|kube_replicaset_)/;

const folder = join(ROOT, "test/system/fixtures/estate");
mkdirSync(folder, { recursive: true });
for (const fault of Object.keys(FAULTS)) {
  const whole = readRecording(join(process.argv[2] ?? "", fault));
  const metrics = whole.metrics.filter(({ metric }) => NEEDED.test(metric.__name__ ?? ""));
  const recording = { ...whole, metrics, logs: [], traces: [], kubernetes: [], notifications: [] };
  const happened = happenedIn(moveTo(whole.period.end, whole));
  writeFileSync(join(folder, `${fault}.json.br`), brotliCompressSync(JSON.stringify({ recording, happened })));
}
