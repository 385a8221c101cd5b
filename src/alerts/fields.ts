// Senders drift and users edit templates. A field of the wrong type reads as missing, and costs no alert.
import { z } from "zod";
import type { Severity } from "../incident/basics.ts";
import type { Report } from "./report.ts";

const lenient = <T>(read: (value: unknown) => T): z.ZodType<T> => z.unknown().optional().transform(read);

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function readText(value: unknown): string | undefined {
  if (typeof value === "number" || typeof value === "boolean") return String(value);
  return typeof value === "string" ? value.trim() || undefined : undefined;
}

export const text = lenient(readText);

export const word = lenient((value) => readText(value)?.toLowerCase());

const itemsOf = (value: unknown): unknown[] => {
  if (typeof value === "string") return value.split(",");
  return Array.isArray(value) ? value : [];
};

/** An array, or one comma-separated string. */
export const texts = lenient((value) => itemsOf(value).flatMap((item) => readText(item) ?? []));

/** An object that may be missing. */
export const part = <Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.infer<z.ZodObject<Shape>>> =>
  lenient((value): unknown => (isRecord(value) ? value : {})).pipe(z.object(shape));

function pairOf(item: unknown): unknown[] {
  if (typeof item === "string") return /^([^:]*):?(.*)$/s.exec(item)?.slice(1) ?? [];
  if (isRecord(item)) return [item.name ?? item.Name ?? item.key ?? item.metric, item.value ?? item.Value];
  return Array.isArray(item) ? item : [];
}

/** A map, `name:value` tags, `[name, value]` pairs or `{name, value}` objects. */
export const labels = lenient((value): Record<string, string> => {
  const pairs = isRecord(value) ? Object.entries(value) : itemsOf(value).map(pairOf);
  return Object.fromEntries(
    pairs.map(([name, item]) => [readText(name), readText(item) ?? ""]).filter(([name]) => name !== undefined),
  );
});

function millisecondsOf(spelling: string): number {
  if (/^\d+(?:\.\d+)?$/.test(spelling)) {
    // Seconds, milliseconds, microseconds or nanoseconds: only one of them gives a date of this age.
    let epoch = Number(spelling);
    while (epoch >= 1e11 && Number.isFinite(epoch)) epoch /= 1000;
    return Math.round(epoch * 1000);
  }
  const [, day, time, zone = "Z"] =
    /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?) ?(Z|[+-]\d\d(?::?\d\d)?)?(?: ?UTC)?$/i.exec(spelling) ??
    [];
  if (!time) return Date.parse(spelling);
  return Date.parse(`${day}T${time.replace(",", ".")}${zone.length === 3 ? `${zone}:00` : zone}`);
}

/** A time with no zone is UTC. Placeholders such as year 1 read as missing. */
export const instant = lenient((value) => {
  const ms = millisecondsOf(readText(value)?.slice(0, 100) ?? "");
  return ms > 0 && ms < Date.UTC(3000) ? new Date(ms).toISOString() : undefined;
});

const SEVERITIES: [Severity, RegExp][] = [
  ["sev1", /^(?:[01]|critical|crit|fatal|emergency|emerg|disaster|blocker|highest|page)$/],
  ["sev2", /^(?:2|high|error|err|major|severe|urgent)$/],
  ["sev3", /^(?:3|warning|warn|medium|moderate|average|normal)$/],
  ["sev4", /^(?:[45]|low|lowest|info|information|informational|notice|minor|debug|none)$/],
];

function severityOf(spelling = ""): Severity | undefined {
  const bare = spelling.toLowerCase().replace(/^(?:severity|sev|priority|s|p)[ _-]?(\d)\b.*$/s, "$1");
  return SEVERITIES.find(([, pattern]) => pattern.test(bare))?.[0];
}

/** The first spelling that is known, or else sev3. */
export const readSeverity = (...spellings: (string | undefined)[]): Severity =>
  spellings.map(severityOf).find(Boolean) ?? "sev3";

const FIRING = /^(?:firing|fired?|alerting|alarm|alert|open(?:ed)?|active|activated|trigger(?:ed)?|created)$/;
const RESOLVED = /^(?:resolved?|ok|closed?|recovered|recovery)$/;

export function readStatus(spelling = ""): Report["status"] {
  if (FIRING.test(spelling)) return "firing";
  return RESOLVED.test(spelling) ? "resolved" : "ignored";
}

/** Refuses a body that lacks the field by which its sender is known. */
export function missing(context: z.RefinementCtx, field: string, expected: string): never {
  context.addIssue({ code: "custom", path: [field], message: `expected ${expected}` });
  return z.NEVER;
}
