import { formatDuration } from "../lib/text.ts";
import { parseTime } from "../lib/time.ts";

export function utc(timestamp: string): string {
  const time = timeOf(timestamp);
  return Number.isNaN(time) ? timestamp : new Date(time).toISOString().slice(0, 19).replace("T", " ");
}

export const timeOf = (timestamp: string): number => parseTime(timestamp) ?? Number.NaN;

export function elapsed(from = "", to = ""): string | undefined {
  const ms = timeOf(to) - timeOf(from);
  return ms >= 0 ? formatDuration(ms) : undefined;
}

export const clockOf = (timestamp: string): string => utc(timestamp).replace(/^[\d-]{10} (.{8})$/, "$1 UTC");
