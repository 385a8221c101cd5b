import { after, MINUTE, type TimeWindow } from "../../src/incident/basics.ts";
import type { Artifacts, IncidentLog, Redact, Telemetry } from "../../src/incident/ports.ts";
import { type Criteria, windowMs } from "../../src/incident/recovery/criteria.ts";
import { recordCheck } from "../../src/incident/recovery/decide.ts";
import { judgeRecovery, type Series, unverifiable, type Verdict } from "../../src/incident/recovery/verdict.ts";
import { messageOf } from "../../src/incident/text.ts";
import type { JobHandler } from "../../src/incident/work.ts";
import { DEPLOYER } from "./plan.ts";

export interface VerifierParts {
  incidents: IncidentLog;
  artifacts: Artifacts;
  telemetry: Telemetry;
  redact: Redact;
  settleMinutes: number;
  pollSeconds: number;
}

/** Reads the metric until one whole window since the action passes, or the remedy's time to settle has run out. */
export function verifyJob(parts: VerifierParts): JobHandler {
  const { incidents, artifacts, telemetry, redact, settleMinutes, pollSeconds } = parts;

  async function measure(criteria: Criteria, window: TimeWindow, signal: AbortSignal): Promise<[Verdict, Series[]]> {
    const source = telemetry.metrics.get(criteria.provider);
    if (!source) return [unverifiable(`no metrics provider is named “${criteria.provider}”`), []];
    try {
      const series = await source.series(criteria.metricName, window, signal);
      return [judgeRecovery(criteria, series, window), series];
    } catch (error) {
      signal.throwIfAborted();
      return [unverifiable(messageOf(error)), []];
    }
  }

  return async ({ incidentId, signal }) => {
    const { status, recovery, closeRequest } = await incidents.load(incidentId);
    if (status !== "monitoring" || !recovery) return undefined;
    const { criteria, since } = recovery;
    const now = new Date();
    const firstWindowEnds = after(since, windowMs(criteria));
    if (now < firstWindowEnds) return firstWindowEnds;

    const window = { start: after(now, -windowMs(criteria)).toISOString(), end: now.toISOString() };
    const [judged, series] = await measure(criteria, window, signal);
    const nextLook = after(now, pollSeconds * 1000);
    const settling = !recovery.check && now < after(firstWindowEnds, settleMinutes * MINUTE);
    if (judged.verdict !== "recovered" && settling) return nextLook;

    if (closeRequest || judged.verdict !== recovery.check?.verdict) {
      const evidencePath = `resolution-evidence/${window.end.replace(/[:.]/g, "-")}.json`;
      const samples = series.flatMap((found) => found.samples);
      const allSamplesPassed = judged.verdict === "recovered";
      const evidence = { incidentId, verifiedAt: window.end, criteria, samples, allSamplesPassed };
      await artifacts.write(incidentId, evidencePath, redact(JSON.stringify(evidence, null, 2)));
      await incidents.decide(
        incidentId,
        DEPLOYER,
        recordCheck(since, { type: "recovery_checked", ...judged, evidencePath }),
      );
    }
    // Data that was missing may come back.
    return judged.verdict === "unverifiable" ? nextLook : undefined;
  };
}
