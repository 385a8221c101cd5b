import type { Redact } from "../incident/ports.ts";
import { MARK } from "./spans.ts";

/** Fields that code reads, whose values Sitrep or Slack made. A team's broad pattern must not eat them. */
const STRUCTURAL = /^(?:type|kind|id|at|path|timestamp|channelName|due)$|[a-z](?:Id|At|Ts|Path)$/;

/** Maps whose keys come from outside, and so are never structural. */
const FOREIGN = new Set(["labels"]);

/** Fields that hold one of Sitrep's own words, or a hash that it made, unless they hold free text. */
const isOwnWord = (key: string, value: string): boolean =>
  key === "key"
    ? /^[\da-f]{16,64}$/.test(value)
    : /^(?:source|severity|from|to|status|verdict|confidence|stage|change|cause|ending|by|advice|comparison|blastRadius)$/.test(
        key,
      ) && /^(?:[a-z_]{1,40}|sev\d)$/.test(value);

/** PostgreSQL refuses NUL and half a surrogate pair. */
export const storable = (text: string): string => text.replace(/[\0\p{Cs}]/gu, "\ufffd");

/** A name from outside can be a secret, or can say that its value is one. */
function redactEntry(key: string, item: unknown, redact: Redact): [string, unknown] {
  const name = storable(redact(key));
  const value = redactProse(item, redact, true);
  const pair = typeof value === "string" ? JSON.stringify({ [name]: value }) : "";
  return [name, redact(pair) === pair ? value : MARK];
}

/** A copy of a JSON value with every piece of free text redacted and fit to store. */
export function redactProse(value: unknown, redact: Redact, foreign = false): unknown {
  if (typeof value === "string") return storable(redact(value));
  if (Array.isArray(value)) return value.map((item) => redactProse(item, redact, foreign));
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => {
      if (foreign) return redactEntry(key, item, redact);
      const isStructural = typeof item === "string" && (STRUCTURAL.test(key) || isOwnWord(key, item));
      return [storable(key), isStructural ? storable(item) : redactProse(item, redact, FOREIGN.has(key))];
    }),
  );
}
