import type { Redact } from "../incident/ports.ts";

/** Fields that code reads, whose values Sitrep or Slack made. A team's broad pattern must not eat them. */
const STRUCTURAL = /^(?:type|kind|id|at|path|timestamp|channelName)$|[a-z](?:Id|At|Ts|Path)$/;

/** Maps whose keys come from outside, so that a key says nothing about its value. */
const FOREIGN = new Set(["labels"]);

/** PostgreSQL refuses NUL and half a surrogate pair. */
export const storable = (text: string): string => text.replace(/[\0\p{Cs}]/gu, "\ufffd");

/** A copy of a JSON value with every piece of free text redacted and fit to store. */
export function redactProse(value: unknown, redact: Redact, foreign = false): unknown {
  if (typeof value === "string") return storable(redact(value));
  if (Array.isArray(value)) return value.map((item) => redactProse(item, redact, foreign));
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [
      storable(key),
      !foreign && typeof item === "string" && STRUCTURAL.test(key)
        ? storable(item)
        : redactProse(item, redact, foreign || FOREIGN.has(key)),
    ]),
  );
}
