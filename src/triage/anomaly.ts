export type Measured = "metrics" | "logs" | "traces";

/**
 * What has gone wrong. A backlog is work waiting (a pool, a queue); saturation is the service's own CPU, memory or disk.
 * Silence is one log line's. A quiet service sends nothing at all, and may be down or only idle.
 */
export type Symptom =
  "errors" | "latency" | "backlog" | "saturation" | "network" | "silence" | "quiet" | "down" | "traffic" | "other";

/** One way in which a service stopped behaving as it did before. */
export interface Anomaly {
  service: string;
  signal: Measured;
  symptom: Symptom;
  onset: number;
  /** How much earlier than `onset` it may have begun, unseen between two samples. */
  blur: number;
  /** From 0 to 1, comparable across signals. */
  strength: number;
  /** Completes a sentence that starts with the service's name. */
  phrase: string;
  /** The measurement, as it is stored and quoted. */
  detail: string;
  /** For a metric: its name, and how far it moved in the direction of harm. */
  shift?: { metric: string; by: number };
  /** For a log line: one example, whole. */
  sample?: string;
  /** For a log line: it stopped well before the alert, as an earlier incident's does. */
  ended?: boolean;
  /** The requests that show it, where they are known. */
  traceIds?: ReadonlySet<string>;
  /** For a line that stopped: what the traces show of the requests that should have logged it. */
  served?: string;
}

/** What is left of a clue that points elsewhere: never nothing, since the topology or a name may mislead. */
export const ASIDE = 0.3;

/** Maps evidence to a strength. Twice the evidence matters much when there is little, and little when there is much. */
export const saturate = (evidence: number, half: number): number => evidence / (evidence + half);

export const clock = (time: number): string => `${new Date(time).toISOString().slice(11, 19)}Z`;

export const rounded = (value: number): string => String(Number(value.toPrecision(3)));

export const percent = (share: number): string => `${Math.round(share * 100)}%`;
