import { createHash } from "node:crypto";
import type { z } from "zod";
import type { Alert } from "../incident/alerts/events.ts";
import type { Severity } from "../incident/basics.ts";

/** One alert as its sender told it. */
export interface Report extends Omit<Alert, "source"> {
  status: "firing" | "resolved" | "ignored";
  /** Tells this time that it fired from the next. */
  episode?: string;
  /** Alerts that the sender groups belong in one incident. */
  group?: string;
}

/** Reads one sender's webhook body. */
export type Adapter = z.ZodType<Report[]>;

export const fingerprint = (value: unknown): string =>
  createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 24);

const SPELLINGS: [Severity, RegExp][] = [
  ["sev1", /^(?:(?:sev|s|p)?[ _-]?[01]|critical|crit|fatal|emergency|page)$/i],
  ["sev2", /^(?:(?:sev|s|p)?[ _-]?2|high|error|major)$/i],
  ["sev4", /^(?:(?:sev|s|p)?[ _-]?[45]|low|info|minor|none)$/i],
];

export const readSeverity = (spelling: string | number | null | undefined): Severity =>
  SPELLINGS.find(([, pattern]) => pattern.test(String(spelling).trim()))?.[0] ?? "sev3";
