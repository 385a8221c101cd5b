// What counts as a source: something that the system said, and that the investigator did not put in its mouth.

import { selectorsIn } from "../../lib/promql.ts";
import { oneLine, startOf } from "../../lib/text.ts";
import type { Quote } from "./findings.ts";
import type { Evidence, ToolResult } from "./result.ts";
import { namesRef } from "./subject.ts";

const SNIPPET_LIMIT = 200;
/** Less than this, such as "ERROR" or "7", is in any result. */
const LEAST_SNIPPET = 8;

/** Ways for a command line to print text of its own. One anywhere in the line taints all that it prints. */
const PRINTS_ITS_INPUT =
  /(?:^|[\s|;&(/])(?:echo|printf|seq|expr|basename|dirname)(?![\w./-])|<<|\bBEGIN\s*\{|\bjq\b[^|]*\s(?:-[a-z]*n[a-z]*|--null-input)\b/;

function readsNothing({ signal, query }: ToolResult): boolean {
  if (signal === "probe") return PRINTS_ITS_INPUT.test(query.replace(/["'\\]/g, ""));
  return signal === "metrics" && query !== "" && selectorsIn(query).length === 0;
}

/** Whether a result tells of the system at all. Sitrep's own record does not. */
export const countsAsEvidence = (result: ToolResult): boolean => result.signal !== "record" && !readsNothing(result);

/** How programs say in words that they found nothing, and a series that is only its labels. */
const NOTHING_FOUND =
  /^(?:\W*(?:no|0) (?:data|resources|results?|rows|match\w*|series|logs|traces)\b.*|null|\{(?:\w+=.*)?\})?$/i;
/** Where APIs put what they found. */
const LIST_OF_RESULTS = /(?:^|"(?:results?|data|dataPoints|hits|items|series|values|rows)"\s*:\s*)\[\s*(\]?)/g;

/** An answer that says "nothing found" is as empty as a blank one. */
export function holdsData({ output }: ToolResult): boolean {
  const lists = [...output.matchAll(LIST_OF_RESULTS)];
  if (lists.length > 0 && /^\s*[[{]/.test(output) && lists.every(([, closed]) => closed)) return false;
  return output.split("\n").some((line) => !NOTHING_FOUND.test(line.trim()));
}

/** Whether the system itself has named this version or commit. */
export const isStoredRef = (stored: readonly ToolResult[], ref: string): boolean =>
  stored.some((result) => countsAsEvidence(result) && namesRef(result.output, ref));

export const sourceOf = ({ signal, provider }: ToolResult): string => `${signal}:${provider}`;

export function parseSource(source: string): { signal: string; provider: string } {
  const [signal = "", provider = ""] = source.split(":");
  return { signal, provider };
}

const termsOf = (text: string): string[] =>
  text
    .replace(/\d{4}-\d\d-\d\dT[\d:.]+Z?/g, " ")
    .toLowerCase()
    .match(/\d+(?:\.\d+)?|\p{L}+/gu) ?? [];

/** A quote made only of the query's own words proves nothing: a format string or a "no match" line would print it too. */
function echoesQuery(snippet: string, { query }: ToolResult): boolean {
  const asked = termsOf(query);
  // A quote may begin or end in the middle of a word.
  return termsOf(snippet).every((term) => asked.some((own) => (/\d/.test(term) ? own === term : own.includes(term))));
}

export interface Sources {
  find(path: string): ToolResult | undefined;
  /** The quotes that are in the results they name, each once. */
  verify(quotes: readonly Quote[]): { evidence: Evidence[]; invented: Quote[] };
  counts(evidence: Evidence): boolean;
  /** How many independent sources the evidence has. */
  independent(evidence: readonly Evidence[]): number;
}

export function sourcesIn(stored: readonly ToolResult[]): Sources {
  const results = new Map(stored.map((result) => [result.path, result]));

  function check({ path, snippet }: Quote): Evidence[] {
    const result = results.get(path);
    const quoted = oneLine(snippet);
    if (!result || !quoted) return [];
    if (!result.output.includes(quoted) && !oneLine(result.output).includes(quoted)) return [];
    // With no ellipsis, so that what is recorded is still a quote.
    return [{ source: sourceOf(result), path, snippet: startOf(quoted, SNIPPET_LIMIT), timestamp: result.at }];
  }

  function counts({ path, snippet }: Evidence): boolean {
    const result = results.get(path);
    return (
      result !== undefined &&
      countsAsEvidence(result) &&
      snippet.length >= LEAST_SNIPPET &&
      !echoesQuery(snippet, result)
    );
  }

  return {
    find: (path) => results.get(path),
    verify(quotes) {
      const genuine = quotes.flatMap(check);
      const distinct = new Map(genuine.map((item) => [`${item.path} ${item.snippet}`, item]));
      return { evidence: [...distinct.values()], invented: quotes.filter((quote) => check(quote).length === 0) };
    },
    counts,
    independent(evidence) {
      const counted = evidence.filter(counts).flatMap(({ path }) => results.get(path) ?? []);
      // A pooled result may hold the very rows that a direct query of its signal returned.
      const distinct = counted.filter(
        ({ pooled, signal }) => !pooled || !counted.some((other) => !other.pooled && other.signal === signal),
      );
      return new Set(distinct.map(sourceOf)).size;
    },
  };
}
