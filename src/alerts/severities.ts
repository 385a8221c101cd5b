import type { Severity } from "../incident/basics.ts";

const SPELLINGS: [Severity, RegExp][] = [
  ["sev1", /^(?:[01]|critical|crit|fatal|emergency|emerg|disaster|blocker|highest|very high|page)\b/],
  ["sev2", /^(?:2|high|error|err|major|severe|urgent)\b/],
  ["sev3", /^(?:3|warning|warn|medium|moderate|average|normal)\b/],
  ["sev4", /^(?:[45]|low|lowest|very low|info|information|informational|notice|minor|trivial|debug|none)\b/],
];

/** Goes by the first word or number, so that "High (P2)" is high and "non-critical" is unknown. */
export function severityOf(spelling = ""): Severity | undefined {
  const words = spelling.toLowerCase().match(/[a-z]+|\d+/g) ?? [];
  const bare = words.join(" ").replace(/^(?:(?:severity|sev|priority|prio|level|s|p) )?(?:0(?=\d))?/, "");
  return SPELLINGS.find(([, pattern]) => pattern.test(bare))?.[0];
}

/** The first spelling that is known, or else sev3. */
export const readSeverity = (...spellings: (string | undefined)[]): Severity =>
  spellings.map(severityOf).find(Boolean) ?? "sev3";
