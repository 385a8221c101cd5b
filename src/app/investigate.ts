// A diagnosis from the command line: what the bot would have said at some moment.

import type { Settings } from "../config/load.ts";
import type { Alert } from "../incident/alerts/events.ts";
import type { Redact } from "../incident/ports.ts";
import type { Snapshot } from "../incident/snapshot.ts";
import { sortBy, uniq } from "../lib/collections.ts";
import { InputError, SetupError } from "../lib/errors.ts";
import { pluralize } from "../lib/text.ts";
import { after, MINUTE, parseDurationMs, parseTime } from "../lib/time.ts";
import { type ConnectedTelemetry, connectTelemetry } from "../telemetry/connect.ts";
import type { Focus } from "../telemetry/provider.ts";
import { configuredProviders } from "../telemetry/providers.ts";
import { namespaceOf, plainName } from "../telemetry/service-map.ts";
import { writeSnapshot } from "../telemetry/snapshot/write.ts";
import { redactorFor } from "./redactor.ts";
import { type Replayed, replay } from "./replay.ts";

export interface Question {
  service?: string;
  at?: string;
  /** A new folder for the snapshot. */
  save?: string;
}

function momentOf(text = "now"): Date {
  const now = Date.now();
  const [, length] = /^(?:-|(?=.* ago$))(.+?)(?: ago)?$/.exec(text.trim()) ?? [];
  const time =
    text === "now" ? now : length ? now - (parseDurationMs(length) ?? Number.NaN) : parseTime(text, { near: now });
  if (!time) throw new InputError(`“${text}” is not a time. Give one like 2026-03-05T03:12Z, or "90m ago".`);
  if (time > now + MINUTE) {
    throw new InputError(`${new Date(time).toISOString()} is in the future. A time with no zone is read as UTC.`);
  }
  return new Date(Math.min(time, now));
}

const isAbout = ({ service, workload }: Alert, wanted: string): boolean =>
  service?.toLowerCase() === plainName(wanted).toLowerCase() &&
  (namespaceOf(wanted) ?? workload?.namespace) === workload?.namespace;

/** Starts from the alert that would have opened the incident, if one was firing. */
async function focusAt(
  telemetry: ConnectedTelemetry,
  { config }: Settings,
  moment: Date,
  service: string | undefined,
  signal: AbortSignal,
): Promise<Focus> {
  const lookback = config.telemetry.lookbackMinutes * MINUTE;
  const end = moment.toISOString();
  const recent = await telemetry.alertsDuring({ start: after(moment, -lookback).toISOString(), end }, signal);
  const alerts = sortBy(service ? recent.filter((alert) => isAbout(alert, service)) : recent, [
    "severity",
    "startedAt",
  ]).slice(0, 1);
  const firedAt = alerts[0]?.startedAt ?? end;
  return {
    title: alerts[0]?.title ?? (service ? `Trouble with ${service}` : "Trouble"),
    service: service ?? alerts[0]?.service,
    alerts,
    firedAt,
    window: { start: after(firedAt, -lookback).toISOString(), end },
  };
}

function summaryOf({ alerts: [alert], window }: Focus, { metrics, logs, traces, changes }: Snapshot): string {
  const services = uniq([...metrics, ...logs, ...traces].map(({ service }) => service));
  const amounts = [
    pluralize(metrics.length, "series", "series"),
    pluralize(logs.length, "log line"),
    pluralize(traces.length, "span"),
    pluralize(changes.length, "change"),
  ];
  const firing = alert
    ? ` ${alert.title} had been firing${alert.service ? ` for ${alert.service}` : ""} since ${alert.startedAt}.`
    : "";
  return `Read ${amounts.join(", ")} of ${pluralize(services.length, "service")}, from ${window.start} to ${window.end}.${firing}`;
}

const redacted = (snapshot: Snapshot, redact: Redact): Snapshot =>
  JSON.parse(JSON.stringify(snapshot), (_, value) => (typeof value === "string" ? redact(value) : value));

function requireEvidence({ alert: { service }, metrics, logs, traces, services = [], degraded }: Snapshot): void {
  const seen = uniq([...metrics, ...logs, ...traces].map((row) => row.service));
  const known = uniq([...seen, ...services.map(({ name }) => name)]);
  if (known.length === 0)
    throw new SetupError(["The providers have no telemetry from that time.", ...degraded].join("\n"));
  if (service && !known.includes(service) && degraded.length === 0) {
    throw new InputError(
      `No provider knows a service “${service}”. They know: ${known.sort().slice(0, 50).join(", ")}.`,
    );
  }
}

export async function investigate(
  { service, at, save }: Question,
  settings: Settings,
  signal: AbortSignal,
): Promise<Replayed & { read: string }> {
  const moment = momentOf(at);
  if (settings.config.providers.length === 0) {
    throw new SetupError(
      "There is nothing to read. List your Prometheus, logs or cluster under providers in sitrep.yml.",
    );
  }
  const redact = redactorFor(settings);
  const telemetry = connectTelemetry(configuredProviders(settings), settings.config);
  try {
    const focus = await focusAt(telemetry, settings, moment, service, signal);
    const collected = await telemetry.collectAround(focus, signal);
    const snapshot = { ...collected, degraded: collected.degraded.map(redact) };
    requireEvidence(snapshot);
    if (save) await writeSnapshot(save, redacted(snapshot, redact));
    return { ...(await replay(snapshot, "investigation", settings, signal)), read: redact(summaryOf(focus, snapshot)) };
  } finally {
    await telemetry.close();
  }
}
