import { truncate } from "../lib/text.ts";
import { sanitize } from "./sanitize.ts";

/** For the middle of a sentence: no longer than a reader wants, and without its full stop. */
export const clause = (text: string, limit = 400): string => truncate(sanitize(text), limit).replace(/(?<!\.)\.$/, "");

export function quote(text: string, limit?: number): string {
  const inner = clause(text, limit);
  return inner.includes("“") ? `‘${inner}’` : `“${inner}”`;
}

export const listed = (items: readonly string[]): string => new Intl.ListFormat("en-GB").format(items);

/** The words of a text, with ids and versions left whole. */
export const namesIn = (text: string): string[] =>
  text
    .split(/[\s,;:=()[\]`"'“”]+/)
    .map((word) => word.replace(/\.$/, ""))
    .filter(Boolean);

export const signalName = ({ service, metric, peer }: { service: string; metric: string; peer?: string }): string =>
  `the ${metric === "up" ? "availability" : metric} of ${service}${peer ? ` to ${peer}` : ""}`;
