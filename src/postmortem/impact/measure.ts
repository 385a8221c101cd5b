// Measures each episode once it is over, and stores that as evidence. The document then reads only the record.
import { compact } from "es-toolkit";
import type { Alert } from "../../incident/alerts/events.ts";
import type { DrawChart, Mark } from "../../incident/chart.ts";
import { chartOf } from "../../incident/chart.ts";
import { blamedChange } from "../../incident/diagnosis/ending.ts";
import { leadingCauseOf } from "../../incident/diagnosis/lead.ts";
import type { Hypothesis } from "../../incident/diagnosis/result.ts";
import { type Episode, investigationIn, latest } from "../../incident/episodes/state.ts";
import type { IncidentEvent, NewEventOf } from "../../incident/events.ts";
import type { Artifacts, MetricSource, Redact } from "../../incident/ports.ts";
import type { Snapshot } from "../../incident/snapshot.ts";
import type { Incident } from "../../incident/state.ts";
import { messageOf } from "../../lib/errors.ts";
import { after } from "../../lib/time.ts";
import type { ConnectedTelemetry } from "../../telemetry/connect.ts";
import type { ImpactFile } from "../record/format.ts";
import { signalName } from "../wording.ts";
import { backtest, causeSignal } from "./backtest.ts";
import type { Degradation } from "./degradation.ts";
import { describeSymptom, symptomIn } from "./symptom.ts";

export interface MeasureDeps {
  telemetry: Pick<ConnectedTelemetry, "collectMetrics" | "metrics">;
  artifacts: Artifacts;
  drawChart: DrawChart;
  redact: Redact;
  lookbackMs: number;
}

/** The chart shows at least this many points from before the trouble. */
const LEAD_IN = 12;
/** In multiples of the usual look back. */
const FURTHER_BACK = 6;

/** An episode's figures stand once it has been measured after its end. */
function isMeasured(events: IncidentEvent[], { episodes, endedAt }: Incident, index: number): boolean {
  const closed = endedAt ? events.findLast(({ type }) => type === "status_changed")?.seq : undefined;
  const ended = episodes[index + 1]?.firstSeq ?? closed ?? events.length - 1;
  return events
    .slice(ended)
    .some((event) => event.type === "impact_measured" && event.episode === index + 1 && !event.failed);
}

function establishedCause(incident: Incident, episode: Episode): Hypothesis | undefined {
  const lead = leadingCauseOf(investigationIn(incident, episode));
  return lead && (lead.confirmed || lead.hypothesis.confidence !== "low") ? lead.hypothesis : undefined;
}

function marksOf(events: IncidentEvent[], episode: Episode, cause: Hypothesis | undefined, snapshot: Snapshot): Mark[] {
  const noted = events.flatMap((event) => (event.type === "changes_noted" ? event.changes : []));
  const change = cause && blamedChange(cause, [...noted, ...snapshot.changes]);
  const remedies = episode.proof?.remedies ?? episode.attempts.slice(-1);
  return [
    ...(change ? [{ at: change.timestamp, label: `${change.kind} ${change.ref}` }] : []),
    { at: episode.onset, label: episode.hasAlert ? "alert" : "opened" },
    ...remedies.map(({ at }) => ({ at, label: episode.proof ? "remedy" : "last change" })),
  ];
}

function drawn({ series, points: [from, to] }: Degradation, marks: Mark[], drawChart: DrawChart): Promise<string> {
  const firstMark = series.times.findIndex((time) => marks.some(({ at }) => time >= Date.parse(at)));
  const begin = Math.max(
    0,
    Math.min(from, firstMark < 0 ? from : firstMark) - Math.max(LEAD_IN, Math.ceil((to - from) / 2)),
  );
  const lastMark = series.times.findLastIndex((time) => marks.some(({ at }) => time <= Date.parse(at)));
  const shown = <T>(all: T[]): T[] => all.slice(begin, Math.max(to, lastMark) + 2 * LEAD_IN);
  return drawChart(chartOf({ series: { ...series, times: shown(series.times), values: shown(series.values) }, marks }));
}

/** A pod that never starts is scraped late, if at all. The trouble is as old as the wait of the rule that fired. */
async function backdated(
  degradation: Degradation,
  source: MetricSource | undefined,
  alert: Alert | undefined,
  noticedAt: number,
  signal: AbortSignal,
): Promise<Degradation> {
  const [start = noticedAt] = degradation.series.times;
  if (!alert || degradation.series.meaning !== "liveness") return degradation;
  const span = { start: new Date(start).toISOString(), end: new Date(noticedAt).toISOString() };
  const rule = await source?.ruleBehind?.(alert, span, signal).catch(() => void signal.throwIfAborted());
  if (!rule?.forSeconds) return degradation;
  // The rule is evaluated about a step after what it sees.
  const pendingSince = noticedAt - rule.forSeconds * 1000 - degradation.stepMs;
  return { ...degradation, start: Math.min(degradation.start, Math.max(start, pendingSince)) };
}

async function measure(
  { telemetry, drawChart, lookbackMs }: MeasureDeps,
  incident: Incident,
  events: IncidentEvent[],
  episode: Episode,
  signal: AbortSignal,
): Promise<Omit<ImpactFile, "measuredAt"> & { chart?: string }> {
  const next = incident.episodes[incident.episodes.indexOf(episode) + 1];
  const noticedAt = Date.parse(episode.onset);
  const end =
    next?.onset ??
    new Date(Math.min(Date.now(), Date.parse(incident.endedAt ?? "") + lookbackMs || Infinity)).toISOString();
  const overAt = Date.parse(episode.proof?.recoveredAt ?? next?.onset ?? incident.endedAt ?? end);
  const alerts = incident.alerts.filter(({ heardSeq }) => heardSeq >= episode.firstSeq);
  const { title, service } = incident;
  const cause = establishedCause(incident, episode);

  async function look(backMs: number): Promise<{ snapshot: Snapshot; degradation?: Degradation }> {
    const start = latest(after(episode.onset, -backMs).toISOString(), episode.healthySince);
    const focus = { title, service, alerts, firedAt: episode.onset, window: { start, end } };
    const snapshot = await telemetry.collectMetrics(focus, signal);
    const services = [snapshot.alert.service, ...alerts.map((alert) => alert.service), cause?.service];
    return { snapshot, degradation: symptomIn(snapshot, compact(services), noticedAt, overAt) };
  }
  const near = await look(lookbackMs);
  // Trouble that began long before its alert fills the window, and passes for the usual level.
  const mayBeOlder = !near.degradation && episode.hasAlert && !episode.healthySince;
  const far = mayBeOlder ? await look(FURTHER_BACK * lookbackMs) : near;
  const { snapshot, degradation: seen } = far.degradation ? far : near;
  if (snapshot.metrics.length === 0 && snapshot.degraded[0]) return { problem: snapshot.degraded[0] };

  const source = telemetry.metrics.get(snapshot.providers.metrics?.split("+")[0] ?? "");
  const degradation = seen && (await backdated(seen, source, alerts[0], noticedAt, signal));
  const ownSignal = cause && causeSignal(snapshot, cause, noticedAt);
  const known = (time: number): boolean =>
    time >= Date.parse(incident.episodes[0].onset) - lookbackMs && episode !== incident.episodes[0];
  return {
    symptom:
      degradation && (await describeSymptom(degradation, noticedAt, { metrics: snapshot.metrics, source, signal })),
    // The postmortem is whole without either of these.
    backtest:
      ownSignal &&
      source?.history &&
      (await backtest(source.history, ownSignal, { alertedAt: noticedAt, known }, signal).catch((error: unknown) => ({
        signal: signalName(ownSignal.series),
        historyMs: 0,
        problem: messageOf(error),
      }))),
    chart:
      degradation &&
      (await drawn(degradation, marksOf(events, episode, cause, snapshot), drawChart).catch(() => undefined)),
  };
}

/** The events to append, once their artifacts are stored. With no source of metrics there is nothing to measure. */
export async function measureImpact(
  deps: MeasureDeps,
  incident: Incident,
  events: IncidentEvent[],
  signal: AbortSignal,
): Promise<NewEventOf<"impact_measured">[]> {
  const { telemetry, artifacts, redact } = deps;
  const measured: NewEventOf<"impact_measured">[] = [];
  for (const [index, episode] of incident.episodes.entries()) {
    if (telemetry.metrics.size === 0 || isMeasured(events, incident, index)) continue;
    const { chart, ...found } = await measure(deps, incident, events, episode, signal).catch((error: unknown) => {
      signal.throwIfAborted();
      return { problem: messageOf(error), chart: undefined, backtest: undefined };
    });
    const stem = `impact/${index + 1}-${incident.version}`;
    const figures = { measuredAt: new Date(), hasChart: Boolean(chart), ...found };
    const rule = found.backtest?.rule?.yaml;
    const files = {
      json: JSON.stringify(figures, (_, value) => (typeof value === "string" ? redact(value) : value), 2),
      png: chart,
      yml: rule && redact(rule),
    };
    for (const [ending, content] of Object.entries(files)) {
      if (content) await artifacts.write(incident.id, `${stem}.${ending}`, content);
    }
    measured.push({
      type: "impact_measured",
      episode: index + 1,
      path: `${stem}.json`,
      failed: Boolean(found.problem),
    });
  }
  return measured;
}
