import type { ModalView } from "@slack/types";
import type { Evidence, ModelQuery, ToolResult } from "../src/incident/diagnosis/result.ts";
import { parseSource } from "../src/incident/diagnosis/sources.ts";
import { groupsOf } from "../src/lib/collections.ts";
import { oneLine, pluralize, truncate } from "../src/lib/text.ts";
import { type Block, buttons, code, context, type Maybe, plain, section, theRest } from "./kit.ts";
import { clock, join, type Mrkdwn, md } from "./mrkdwn.ts";

export const OPEN_EVIDENCE = "open_evidence";

const EXCERPT = { before: 5, characters: 2900 };

function sourceName({ source }: Evidence): string {
  const { signal, provider } = parseSource(source);
  return signal === "record" || signal === provider ? provider : `${signal}, ${provider}`;
}

export function quote(evidence: Evidence): Mrkdwn {
  const aside = evidence.discounted ? `; not counted, as it ${evidence.discounted}` : "";
  return md`“${evidence.snippet}” (${sourceName(evidence)}${aside})`;
}

/** Each query, with a button that opens all of it and its result. */
export const queryBlocks = (incidentId: string, queries: readonly ModelQuery[]): Maybe<Block>[] =>
  queries.flatMap(({ path, provider, query, failed }) => [
    code(query),
    buttons({
      id: OPEN_EVIDENCE,
      label: failed ? "Failed: see why" : `Open result (${provider})`,
      incidentId,
      ref: path,
    }),
  ]);

/** The first few quotes, with one button for each result. It carries the start of a quote, to open at that place. */
export function evidenceBlocks(incidentId: string, label: string, evidence: Evidence[], most: number): Maybe<Block>[] {
  const byResult = groupsOf(evidence.slice(0, most), ({ path }) => path);
  const blocks = byResult.flatMap(({ first: { path, source, snippet }, rows }) => [
    ...rows.map((item) => context(md`*${label}:* ${quote(item)}`)),
    buttons({
      id: OPEN_EVIDENCE,
      label: `Open ${parseSource(source).signal}`,
      incidentId,
      ref: `${path} ${truncate(snippet, 60)}`,
    }),
  ]);
  return [...blocks, theRest(evidence, most)];
}

function excerpt(output: string, quoted: string): Block[] {
  if (output.length <= EXCERPT.characters) return [code(output || "(no data)")];
  const lines = output.split("\n");
  const wanted = quoted.replace(/…$/, "");
  const first = Math.max(0, lines.findIndex((line) => oneLine(line).includes(wanted)) - EXCERPT.before);
  const shown = lines.slice(first, first + 60).map((line) => truncate(line, 400));
  return [
    code(truncate(shown.join("\n"), EXCERPT.characters)),
    context(`From line ${first + 1} of ${pluralize(lines.length, "line")}. \`sitrep export\` writes all of it.`),
  ];
}

export function evidenceView(
  { path, at, signal, provider, query, window, output }: ToolResult,
  quoted: string,
): ModalView {
  const span = window ? md`${window.start} to ${window.end}` : md`As of ${clock(at)}`;
  return {
    type: "modal",
    title: plain("Evidence", 24),
    close: plain("Close", 24),
    blocks: [
      section(md`*Query* · ${signal} from ${provider}`),
      code(query),
      section(join([md`*Time window*`, span])),
      section(md`*Stored output*`),
      ...excerpt(output, quoted),
      context(path),
    ],
  };
}
