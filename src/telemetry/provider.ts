import { z } from "zod";
import { after, MINUTE, type TimeWindow } from "../incident/basics.ts";
import type { Instrument, MetricSource } from "../incident/ports.ts";
import type { Series } from "../incident/recovery/verdict.ts";
import type { LogRow, Snapshot } from "../incident/snapshot.ts";
import { figure } from "../incident/text.ts";

export type Collected = Partial<Pick<Snapshot, "metrics" | "logs" | "traces" | "topology" | "changes">>;

export interface Scope {
  window: TimeWindow;
  /** The services that the incident may concern. Empty when nothing says. */
  services: string[];
  signal: AbortSignal;
}

/** One source of evidence. It offers whichever of these it can. */
export interface Provider {
  name: string;
  instruments: Instrument[];
  /** Instruments that are known only after connecting. */
  discover?(signal: AbortSignal): Promise<Instrument[]>;
  collect?(scope: Scope): Promise<Collected>;
  metrics?: MetricSource;
  /** Says what it found, or throws what is wrong. */
  check(signal: AbortSignal): Promise<string>;
  close?(): Promise<void>;
}

export const instrument = <Input>(definition: Instrument<Input>): Instrument => definition;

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
      const lines = samples.map(({ timestamp, value }) => `${timestamp} ${figure(value)}`);
      return [`{${name.join(", ")}}`, ...lines].join("\n");
    })
    .join("\n\n");

export const printLogs = (rows: LogRow[]): string =>
  rows
    .map(({ time, service, level, message }) => `${new Date(time).toISOString()} ${service} ${level} ${message}`)
    .join("\n");

/** A tool that filters log rows, wherever they are kept. */
export const logSearch = (provider: string, read: (window: TimeWindow) => Promise<LogRow[]>): Instrument =>
  instrument({
    name: `${provider}_search_logs`,
    description: `Finds log lines in the provider "${provider}", oldest first.`,
    input: z.object({
      service: z.string().optional(),
      contains: z.string().default("").describe("Text to look for in the level or message, in any letter case"),
      minutes,
    }),
    signal: "logs",
    provider,
    async read({ service, contains, minutes: length }) {
      const window = lastMinutes(length);
      const rows = (await read(window))
        .filter((row) => !service || row.service === service)
        .filter(({ level, message }) => `${level} ${message}`.toLowerCase().includes(contains.toLowerCase()));
      return {
        query: `logs of ${service ?? "every service"} containing “${contains}”`,
        window,
        output: printLogs(rows),
      };
    },
  });
