import type { Condition, MetricSeries } from "../incident/snapshot.ts";
import type { Wording } from "./errors/wording.ts";

export type Measured = "metrics" | "logs" | "traces" | "cluster";

export type Symptom =
  | "errors"
  | "latency"
  /** Time lost on the way to the service. */
  | "network"
  /** Work waiting, in a pool or a queue. */
  | "backlog"
  /** The service's own CPU, memory or disk. */
  | "saturation"
  | "leak"
  /** A limit that fell. */
  | "limit"
  /** Requests go on, and a step of them no longer happens. */
  | "silence"
  /** Nothing is heard from the service, which may be down or only idle. */
  | "quiet"
  | "down"
  | "traffic"
  | "other";

export interface Period {
  start: number;
  end: number;
  firedAt: number;
  /** How far apart two signals may date one event, for their scrapes and averaging windows. */
  slack: number;
}

/** Which of a service's instances show an anomaly, and which were at work and do not. */
export interface Spread {
  ill: string[];
  well: string[];
  /** The first to show it did so from its first lines, and so never worked. */
  fromStart?: boolean;
}

/** One way in which a service is not as it should be. */
export interface Anomaly {
  service: string;
  signal: Measured;
  symptom: Symptom;
  onset: number;
  /** How much earlier than `onset` it may have begun, unseen between two samples. */
  blur: number;
  /** From 0 to about 1, comparable across signals. */
  strength: number;
  /** Completes a sentence that starts with the service's name. */
  phrase: string;
  /** The measurement, as it is stored and quoted. */
  detail: string;
  /** The caller whose telemetry shows it, when the service's own does not. */
  reporter?: string;
  /** The caller's error that it was read from. */
  source?: Anomaly;
  spread?: Spread;
  /** For a metric: its levels, where higher is worse, and by what factor it moved. */
  shift?: { series: MetricSeries; from: number; to: number; factor: number };
  /** For a log line: one example, whole, and what its words say. */
  sample?: string;
  /** How many requests or lines show it, where that can be told. */
  times?: number;
  /** It came only once or twice. */
  stray?: boolean;
  wording?: Wording;
  /** For a log line: it stopped well before the alert, as an earlier incident's does. */
  ended?: boolean;
  /** The requests that show it, where they are known. */
  traceIds?: ReadonlySet<string>;
  /** For a line that stopped: what the traces show of the requests that should have logged it. */
  served?: string;
  condition?: Condition;
}

export const SLOWNESS: readonly Symptom[] = ["latency", "network", "saturation", "backlog", "leak", "limit"];

/** What is left of a clue that points elsewhere: never nothing, since the topology or a name may mislead. */
export const INDIRECT_WEIGHT = 0.3;

/** Maps evidence to a strength. Twice the evidence matters much when there is little, and little when there is much. */
export const saturate = (evidence: number, half: number): number => evidence / (evidence + half);

/** A doubling is 0.3, a tenfold rise 0.6 and a thousandfold one 1. */
export const strengthOfFactor = (factor: number): number =>
  Math.sqrt(Math.log10(Math.min(Math.max(factor, 1), 1e4)) / 3);

export const clock = (time: number): string => `${new Date(time).toISOString().slice(11, 19)}Z`;

export const rounded = (value: number): string => String(Number(value.toPrecision(3)));

export const percent = (share: number): string => `${Math.round(share * 100)}%`;
