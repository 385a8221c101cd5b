import type { DrawChart } from "../../src/incident/chart.ts";
import type { Artifacts, IncidentLog, Redact } from "../../src/incident/ports.ts";
import { limitOf, windowMs } from "../../src/incident/recovery/criteria.ts";
import { isWatched, recordCheck } from "../../src/incident/recovery/decide.ts";
import type { Recovery } from "../../src/incident/recovery/state.ts";
import { failuresIn } from "../../src/incident/recovery/verdict.ts";
import type { Incident } from "../../src/incident/state.ts";
import type { JobHandler } from "../../src/incident/work.ts";
import { after, MINUTE } from "../../src/lib/time.ts";
import { DEPLOYER } from "./actor.ts";
import type { Measure, Measurement } from "./measure.ts";
import { between, type MetricReader } from "./metric-reader.ts";

export interface VerifierDeps {
  incidents: IncidentLog;
  artifacts: Artifacts;
  metricReader: MetricReader;
  measure: Measure;
  drawChart: DrawChart;
  redact: Redact;
  warn(error: unknown): void;
  settleMinutes: number;
  pollSeconds: number;
}

/** A blip is not a relapse: the failures must span half the window. */
function isLasting({ criteria, readings }: Measurement): boolean {
  const times = failuresIn(criteria, readings).map(({ timestamp }) => Date.parse(timestamp));
  return (times.at(-1) ?? 0) - (times[0] ?? 0) >= windowMs(criteria) / 2;
}

function isNews(
  { status, closeRequest }: Incident,
  { since, check }: Recovery,
  measured: Measurement,
  settleMinutes: number,
): boolean {
  const { criteria } = measured;
  const { verdict, neverFailed } = measured.verdict;
  if (verdict === "recovered") return closeRequest !== undefined || check?.verdict !== verdict;
  // Once the incident is back with the diagnoser, only recovery is news.
  if (status !== "monitoring") return false;
  if (check && closeRequest) return true;
  if (check?.verdict === "recovered") return verdict === "failing" && isLasting(measured);
  if (check) return verdict !== check.verdict || neverFailed !== check.neverFailed;
  const lagMs = (criteria.rule?.lagSeconds ?? 0) * 1000;
  return neverFailed === true || new Date() >= after(since, windowMs(criteria) + settleMinutes * MINUTE + lagMs);
}

/** Reads the metric for as long as the incident is watched, and records each verdict that is news. */
export function verifyJob(deps: VerifierDeps): JobHandler {
  const { incidents, artifacts, metricReader, measure, drawChart, redact, warn, settleMinutes, pollSeconds } = deps;

  /** Reaches back before the change, to show what it did. */
  async function chart(
    { actions }: Incident,
    { since, afterActionId }: Recovery,
    { criteria, readings: { window } }: Measurement,
    signal: AbortSignal,
  ): Promise<string> {
    const change = actions.find(({ id }) => id === afterActionId);
    const changedAt = change?.finishedAt ?? since;
    const span = between(after(changedAt, Date.parse(changedAt) - Date.parse(window.end)), window.end);
    return drawChart({
      title: criteria.metricName,
      span,
      series: (await metricReader.history(criteria, span, signal)).series,
      threshold: limitOf(criteria),
      window,
      marks: [{ at: changedAt, label: change ? `action ${change.id}` : "watch began" }],
    });
  }

  async function keepEvidence(
    incident: Incident,
    recovery: Recovery,
    measured: Measurement,
    signal: AbortSignal,
  ): Promise<void> {
    const { criteria, verdict, readings, recoveredAt } = measured;
    const { window, series, traffic } = readings;
    const stem = `resolution-evidence/${window.end.replace(/[:.]/g, "-")}`;
    const samples = series.flatMap(({ labels, samples }) =>
      samples.map((sample) => (series.length > 1 ? { ...sample, labels } : sample)),
    );
    const evidence = {
      incidentId: incident.id,
      verifiedAt: window.end,
      criteria,
      samples,
      allSamplesPassed: verdict.verdict === "recovered",
      ...verdict,
      window,
      traffic,
    };
    const evidencePath = `${stem}.json`;
    const redactText = (_key: string, value: unknown): unknown => (typeof value === "string" ? redact(value) : value);
    await artifacts.write(incident.id, evidencePath, JSON.stringify(evidence, redactText, 2));

    // The verdict stands without its chart.
    const png = samples.length > 0 && (await chart(incident, recovery, measured, signal).catch(warn));
    const chartPath = png ? `${stem}.png` : undefined;
    if (png && chartPath) await artifacts.write(incident.id, chartPath, png);
    const check = { type: "recovery_checked", ...verdict, recoveredAt, criteria, evidencePath, chartPath } as const;
    const failedAt = failuresIn(criteria, readings)[0]?.timestamp;
    await incidents.decide(incident.id, DEPLOYER, recordCheck(incident, check, failedAt));
  }

  return async ({ incidentId, signal }) => {
    const incident = await incidents.load(incidentId);
    const { status, recovery } = incident;
    const nextLook = (): Date =>
      after(new Date(), Math.max(pollSeconds, (recovery?.criteria.scrapeSeconds ?? 0) / 2) * 1000);
    if (status === "remediating" && recovery?.seenFailing) return nextLook();
    if (!recovery || !isWatched(incident)) return undefined;
    const firstWindowEnds = after(recovery.since, windowMs(recovery.criteria));
    if (new Date() < firstWindowEnds) return firstWindowEnds;

    const measured = await measure(incident, recovery.criteria, signal);
    if (isNews(incident, recovery, measured, settleMinutes)) await keepEvidence(incident, recovery, measured, signal);
    // A relapse may never be sent, if its alert is silenced. So the watch goes on after proof, more slowly.
    const halfWindow = after(new Date(), windowMs(recovery.criteria) / 2);
    return measured.verdict.verdict === "recovered" && halfWindow > nextLook() ? halfWindow : nextLook();
  };
}
