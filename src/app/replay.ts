import { resolve } from "node:path";
import { assessTriage, noteDegraded, runTriage } from "../../agents/diagnoser/first-answer.ts";
import { openEvidenceStore } from "../../agents/shared/evidence-store.ts";
import type { Settings } from "../config/load.ts";
import { writeReport } from "../incident/diagnosis/ending.ts";
import type { RootCauseReport } from "../incident/diagnosis/report.ts";
import type { Assessment, DiagnosisResult } from "../incident/diagnosis/result.ts";
import type { Snapshot } from "../incident/snapshot.ts";
import { connectModel } from "../model/client.ts";
import { unmetered } from "../model/token-budget.ts";
import { createTriage } from "../triage/triage.ts";
import { catalogueOf } from "./catalogue.ts";
import { redactorFor } from "./redactor.ts";

export interface Replayed {
  diagnosis: DiagnosisResult;
  report: RootCauseReport;
  /** Why the diagnosis is triage's alone, if it is. */
  withoutClaude?: string;
}

/** Diagnoses a snapshot as a live incident would be, with no store, no Slack and no live provider. */
export async function replay(
  snapshot: Snapshot,
  incidentId: string,
  settings: Settings,
  signal: AbortSignal,
): Promise<Replayed> {
  const redact = redactorFor(settings);
  const triage = createTriage();
  const redacted = <T>(value: T): T =>
    JSON.parse(JSON.stringify(value), (_, item) => (typeof item === "string" ? redact(item) : item));
  const placed = (assessment: Assessment): DiagnosisResult => {
    const timestamp = new Date().toISOString();
    const diagnosis = { diagnosisId: `diagnosis-${incidentId}-${timestamp}`, incidentId, timestamp, ...assessment };
    return redacted(diagnosis);
  };

  const client = connectModel(settings.env);
  if (!client) {
    const evidenceStore = openEvidenceStore({ write: async () => {} }, redact, "replay", "triage");
    const first = await runTriage({ triage, redact }, snapshot, evidenceStore, "triage", signal);
    const assessment = await noteDegraded(assessTriage(first, undefined, {}), first.snapshot.degraded, evidenceStore);
    const { alert, changes } = snapshot;
    const report = writeReport({ problem: alert.title, assessment, notes: {}, loops: [], ruledOut: [], changes });
    return { diagnosis: placed(assessment), report: redacted(report), withoutClaude: "no model is set up" };
  }

  // These take longer to load than triage takes to run.
  const { createClaude } = await import("../model/claude.ts");
  const { investigateSnapshot } = await import("../../agents/diagnoser/investigate.ts");
  const { createClassifier } = await import("../shell/classify.ts");
  const { config, configDir } = settings;
  const model = createClaude({ client, settings: config.agents.diagnoser, meter: unmetered, redact });
  const guidance = {
    principles: resolve(configDir, config.principles),
    antiPatterns: resolve(configDir, config.diagnosis.antiPatterns),
  };
  const classify = createClassifier(config.commands);
  const { assessment, report, cutShort } = await investigateSnapshot(
    snapshot,
    { triage, redact, model, guidance, classify, catalogue: catalogueOf(config) },
    signal,
  );
  return { diagnosis: placed(assessment), report: redacted(report), withoutClaude: cutShort && redact(cutShort) };
}
