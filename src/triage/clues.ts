// How much each anomaly bears on this alert.
import { groupBy, maxBy } from "../lib/collections.ts";
import { HOUR } from "../lib/time.ts";
import { type Anomaly, INDIRECT_WEIGHT, type Period } from "./anomaly.ts";
import { areAlike } from "./signals/series.ts";
import { largest } from "./statistics.ts";
import type { Survey } from "./survey.ts";

export interface Clue extends Anomaly {
  /** From 0 to 1: how well its onset fits the alert's. */
  timeliness: number;
  /** Its strength, less for being off the alert's subject or time. */
  weight: number;
  /** A caller reports it, and the service's own signals, which should show it too, do not. */
  disputed: boolean;
  /** It is only a few failed requests. */
  handful: boolean;
  /** The dependency's clue that best accounts for it, and for what share. */
  causedBy?: { clue: Clue; share: number };
}

/** What a report says of a clue. */
export type Observed = Pick<Clue, "service" | "signal" | "detail" | "reporter" | "spread" | "condition">;

/** A metric of unknown meaning may be a fault or only follow one. */
const UNKNOWN = 0.7;
const HANDFUL = 6;

/** Its weight, less what a dependency accounts for. */
export const ownWeight = ({ weight, causedBy }: Clue): number =>
  weight * (1 - (1 - INDIRECT_WEIGHT) * (causedBy?.share ?? 0));

export const isPropagated = ({ causedBy }: Clue): boolean => (causedBy?.share ?? 0) >= 0.5;

export const isNoLater = (cause: Anomaly, effect: Anomaly, { slack }: Period): boolean =>
  cause.onset - cause.blur <= effect.onset + effect.blur + slack;

export const timesOut = (anomalies: readonly Anomaly[]): boolean =>
  anomalies.some(({ wording, ended }) => wording?.failure === "timeout" && !ended);

export const cannotConnect = (anomalies: readonly Anomaly[]): boolean =>
  anomalies.some(({ wording, ended }) => wording?.failure === "unreachable" && !ended);

/**
 * Few alerts name their metric. For the rest it is the alerting service's clearest one of the kind in the title, or
 * where the title says no kind, a plain rise in its failures.
 */
export function triggerOf({ anomalies, alert }: Survey): Anomaly | undefined {
  const fitting = anomalies.filter(({ service, shift, symptom, strength }) => {
    if (service !== alert.service || !shift) return false;
    if (alert.metric) return shift.series.metric === alert.metric;
    return alert.subject ? symptom === alert.subject : symptom === "errors" && strength >= INDIRECT_WEIGHT;
  });
  return maxBy(fitting, ({ strength }) => strength);
}

/**
 * A cause moves with its symptom, to within the time that the symptom took to raise the alert. Where the symptom was
 * not seen to move, what has been so for most of the snapshot is unlikely to have raised an alert only now.
 */
function timelinessOf(anomaly: Anomaly, trigger: Anomaly | undefined, { start, firedAt, slack }: Period): number {
  const { onset, blur, symptom, condition } = anomaly;
  const fading = (apart: number, scale: number): number =>
    INDIRECT_WEIGHT + (1 - INDIRECT_WEIGHT) / (1 + (Math.max(apart, 0) / Math.max(scale, 1)) ** 2);
  // These do their harm long after they begin, and rules for a cluster's states wait a quarter of an hour.
  if (symptom === "leak") return 1;
  if (condition) return fading(firedAt - onset, 2 * HOUR);
  if (!trigger) return fading(firedAt - onset, firedAt - start);
  const apart = Math.max(onset - blur - trigger.onset, trigger.onset - trigger.blur - onset);
  return fading(apart, Math.max(firedAt - trigger.onset, trigger.blur, slack));
}

/** Whether a clue is about what the alert is about. Latency is about errors too, once a caller times out. */
function pertinence({ service, symptom, shift, wording }: Anomaly, { alert }: Survey, awaited: boolean): number {
  // Load that comes in at the top slows whatever is below.
  if (symptom === "traffic" && service === alert.service && alert.subject === "latency") return 1;
  if (symptom === "traffic" || (symptom === "quiet" && shift)) return INDIRECT_WEIGHT;
  if ((symptom === "latency" || symptom === "network") && alert.subject === "down") return INDIRECT_WEIGHT;
  if ((symptom === "silence" || wording?.origin === "status") && alert.subject === "latency") return INDIRECT_WEIGHT;
  if (!shift || shift.series.metric === alert.metric || (awaited && symptom === "latency")) return 1;
  if (symptom === "other") return UNKNOWN;
  const both = [symptom, alert.subject];
  return both.includes("errors") && both.includes("latency") && shift.series.meaning !== "liveness"
    ? INDIRECT_WEIGHT
    : 1;
}

/** Use that grew no more than the traffic did is only the traffic again. */
const followsTraffic = ({ symptom, shift }: Anomaly, own: readonly Anomaly[]): boolean =>
  ["saturation", "backlog", "other"].includes(symptom) &&
  own.some(
    (other) =>
      other.symptom === "traffic" && other.shift && shift && shift.factor * other.shift.from <= 1.5 * other.shift.to,
  );

/** A latency metric includes waiting for others. Where there are traces, it counts as far as they put the time there. */
function credibility(anomaly: Anomaly, { traced }: Survey, own: readonly Anomaly[]): number {
  const { symptom, shift, service, reporter } = anomaly;
  if (followsTraffic(anomaly, own)) return INDIRECT_WEIGHT;
  if (!shift || (symptom !== "latency" && symptom !== "errors")) return 1;
  // The calls that a service makes say most about whatever it calls.
  const side = shift.series.side === "client" && !reporter ? 2 * INDIRECT_WEIGHT : 1;
  if (symptom !== "latency" || !traced.has(service)) return side;
  const delays = own.filter((other) => other.signal === "traces" && other.symptom !== "errors");
  return side * Math.min(1, Math.max(INDIRECT_WEIGHT ** 2, 2 * largest(delays.map(({ strength }) => strength))));
}

/** A service that takes few requests cannot have failed or delayed many, however badly it does. */
function impact(anomaly: Anomaly, trigger: Anomaly | undefined, { traffic }: Survey, own: readonly Anomaly[]): number {
  const { service, symptom, stray } = anomaly;
  // One or two lines do not move a metric.
  if (stray && trigger) return 0.5;
  if (!anomaly.shift || !trigger?.shift || symptom !== trigger.symptom) return 1;
  const alerted = trigger.shift;
  const shift = own.find((other) => other.shift?.series.metric === alerted.series.metric)?.shift ?? anomaly.shift;
  const [here, there] = [traffic(service, trigger.onset), traffic(trigger.service, trigger.onset)];
  const isPerRequest = areAlike(shift.series, alerted.series) && shift.series.unit !== "per_second";
  if (!here || !there || here.metric !== there.metric || !isPerRequest) return 1;
  const share = ((shift.to - shift.from) * here.level) / ((alerted.to - alerted.from) * there.level);
  return Math.min(1, Math.max(INDIRECT_WEIGHT, Math.sqrt(share) || 0));
}

/** Every service fails a request now and then. A handful are news only beside something that is plainly wrong. */
function isHandful({ service, symptom, shift, onset, times }: Anomaly, { traffic, period }: Survey): boolean {
  if (symptom !== "errors") return false;
  if (!shift) return times !== undefined && times < HANDFUL;
  const requests = traffic(service, onset);
  if (shift.series.unit !== "ratio" || shift.series.meaning !== "errors" || !requests?.perSecond) return false;
  return ((shift.to - shift.from) * requests.level * (period.end - onset)) / 1000 < HANDFUL;
}

/** One caller's word against a service that looks well may be that caller's own fault, such as a wrong address. */
function isDisputed({ service, reporter, symptom }: Anomaly, survey: Survey, own: readonly Anomaly[]): boolean {
  const { measured, running, broken } = survey;
  if (!reporter || symptom === "backlog") return false;
  const wouldShow = measured.has(service) || (symptom === "down" && running.has(service)) || broken.has(reporter);
  // Calls that go astray leave a service with less traffic too.
  const isTrouble = ({ symptom, shift, strength }: Anomaly): boolean =>
    strength >= INDIRECT_WEIGHT &&
    !["other", "traffic"].includes(symptom) &&
    !(symptom === "quiet" && shift && broken.has(reporter));
  const isBorneOut = own.some((other) => other.reporter !== reporter && isTrouble(other));
  return wouldShow && !isBorneOut;
}

/** For each service, heaviest first. */
export function weigh(survey: Survey, trigger: Anomaly | undefined): Map<string, [Clue, ...Clue[]]> {
  const found = groupBy(survey.anomalies, ({ service }) => service);
  const awaited = new Set(
    [...found].flatMap(([service, own]) => (timesOut(own) ? [service, ...survey.topology.below(service)] : [])),
  );
  const isCalm =
    survey.measured.has(survey.alert.service ?? "") &&
    survey.anomalies.every((one) => one.strength < 0.5 || one.symptom === "other" || isHandful(one, survey));
  const isExplained = survey.broken.has(survey.alert.service ?? "");
  const clues = [...found.values()].flatMap((own) =>
    own.map((anomaly): Clue => {
      const timeliness = timelinessOf(anomaly, trigger, survey.period);
      const disputed = isDisputed(anomaly, survey, own);
      const handful = isHandful(anomaly, survey);
      const isNoise = handful && (isCalm || (isExplained && !survey.broken.has(anomaly.service)));
      const bearing =
        pertinence(anomaly, survey, awaited.has(anomaly.service)) *
        credibility(anomaly, survey, own) *
        impact(anomaly, trigger, survey, own) *
        (isNoise ? INDIRECT_WEIGHT : 1);
      return {
        ...anomaly,
        timeliness,
        disputed,
        handful,
        weight: anomaly.strength * timeliness * bearing * (disputed ? 2 * INDIRECT_WEIGHT : 1),
      };
    }),
  );
  return groupBy(
    clues.sort((a, b) => b.weight - a.weight),
    ({ service }) => service,
  );
}
