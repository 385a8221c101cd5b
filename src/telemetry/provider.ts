import { z } from "zod";
import type { Alert } from "../incident/alerts/events.ts";
import type { TimeWindow } from "../incident/basics.ts";
import type { MetricSource, TelemetryTool } from "../incident/ports.ts";
import type { Series } from "../incident/recovery/verdict.ts";
import type { Change, LogRow, Snapshot } from "../incident/snapshot.ts";
import { messageOf } from "../lib/errors.ts";
import { formatNumber } from "../lib/text.ts";
import { after, MINUTE } from "../lib/time.ts";

/** A service in a namespace is named `namespace/name` here, and the service map shortens it. */
export interface Collected extends Partial<Omit<Snapshot, "alert" | "providers" | "degraded">> {
  /** Its logs are a sample, to be used for a service that no other provider has logs of. */
  logsAreFallback?: boolean;
  /** The parts that could not be read, each with its error. */
  failures?: string[];
  /** The parts that were read, and hold nothing from the period. */
  silent?: string[];
  /** Where a cap left out the earlier lines: the time from which the logs are whole. */
  logsFrom?: number;
}

/** What is to be diagnosed: an incident, or a question from the command line. */
export interface Focus {
  title: string;
  service?: string;
  alerts: readonly Alert[];
  firedAt: string;
  window: TimeWindow;
}

export interface Scope extends Pick<Focus, "alerts" | "firedAt" | "window"> {
  /** The services that the incident and its alerts name. */
  alerting: string[];
  /** Those, then the ones in the config. Empty when nothing says. */
  services: string[];
  namespace?: string;
  cluster?: string;
  /** Those that the config declares. */
  calls: Snapshot["topology"];
  /** When `timely` gives up, in epoch milliseconds. */
  deadline: number;
  signal: AbortSignal;
  /** Gives up on one part of the work in time for the provider to hand in the rest. */
  timely<T>(part: (signal: AbortSignal) => Promise<T>): Promise<T>;
}

export interface Checked {
  found: string;
  /** What it cannot read, though it works. */
  problems: string[];
}

/** One source of evidence. It offers whichever of these it can. */
export interface Provider {
  name: string;
  tools: TelemetryTool[];
  /** Tools that are known only after connecting. */
  discover?(signal: AbortSignal): Promise<TelemetryTool[]>;
  collect?(scope: Scope): Promise<Collected>;
  /** The alerts that began in the window and were still firing at its end. */
  alertsDuring?(window: TimeWindow, signal: AbortSignal): Promise<Alert[]>;
  /** The commits behind these deploys. */
  commitsOf?(deploys: Change[], signal: AbortSignal): Promise<Change[]>;
  metrics?: MetricSource;
  /** Says what it found, or throws what is wrong. */
  check(signal: AbortSignal): Promise<string | Checked>;
  close?(): Promise<void>;
}

export const telemetryTool = <Input>(definition: TelemetryTool<Input>): TelemetryTool => definition;

/** Reads each named part by itself, so that one failure loses no other. Throws if none can be read. */
export async function gather<Part, T>(
  parts: Iterable<[string, Part]>,
  { timely }: Pick<Scope, "timely">,
  read: (name: string, part: Part, signal: AbortSignal) => Promise<T>,
): Promise<{ answers: T[]; failures: string[] }> {
  const all = [...parts];
  const settled = await Promise.allSettled(all.map(([name, part]) => timely((signal) => read(name, part, signal))));
  const answers = settled.flatMap((one) => (one.status === "fulfilled" ? [one.value] : []));
  const [first] = settled;
  if (answers.length === 0 && first?.status === "rejected") throw first.reason;
  const failures = settled.flatMap((one, index) =>
    one.status === "rejected" ? `${all[index]?.[0]}: ${messageOf(one.reason)}` : [],
  );
  return { answers, failures };
}

export const minutes = z.number().positive().max(10_080).default(30).describe("How far back from now to look");

export function lastMinutes(length: number): TimeWindow {
  const now = new Date();
  return { start: after(now, -length * MINUTE).toISOString(), end: now.toISOString() };
}

export function isDuring({ start, end }: TimeWindow): (time: number) => boolean {
  const [from, to] = [Date.parse(start), Date.parse(end)];
  return (time) => time >= from && time <= to;
}

export const printSeries = (all: Series[]): string =>
  all
    .map(({ labels, samples }) => {
      const name = Object.entries(labels).map(([label, value]) => `${label}="${value}"`);
      const lines = samples.map(({ timestamp, value }) => `${timestamp} ${formatNumber(value)}`);
      return [`{${name.join(", ")}}`, ...lines].join("\n");
    })
    .join("\n\n");

export const printLogs = (rows: LogRow[]): string =>
  rows
    .map(({ time, service, instance, level, message, count }) =>
      [new Date(time).toISOString(), service, instance && `(${instance})`, level, message, count && `(×${count})`]
        .filter(Boolean)
        .join(" "),
    )
    .join("\n");
