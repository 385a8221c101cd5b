import type { ModalView } from "@slack/types";
import type { Evidence, ToolResult } from "../src/incident/diagnosis/result.ts";
import { count, cut, oneLine } from "../src/incident/text.ts";
import { type Block, buttons, code, context, type Maybe, plain, section } from "./kit.ts";
import { clock, join, type Mrkdwn, md } from "./mrkdwn.ts";

export const OPEN_EVIDENCE = "open_evidence";

const EXCERPT = { before: 5, characters: 2900 };

export const quote = ({ snippet, source }: Evidence): Mrkdwn => md`“${snippet}” (${source})`;

/** The button carries the start of the quote, so that a long output opens at the right place. */
export const evidenceBlocks = (incidentId: string, label: string, evidence: Evidence): Maybe<Block>[] => [
  context(md`*${label}:* ${quote(evidence)}`),
  buttons({
    id: OPEN_EVIDENCE,
    label: `Open ${evidence.source.split(":")[0]}`,
    incidentId,
    ref: `${evidence.path} ${cut(evidence.snippet, 60)}`,
  }),
];

function excerpt(output: string, quoted: string): Block[] {
  if (output.length <= EXCERPT.characters) return [code(output || "(no data)")];
  const lines = output.split("\n");
  const wanted = quoted.replace(/…$/, "");
  const first = Math.max(0, lines.findIndex((line) => oneLine(line).includes(wanted)) - EXCERPT.before);
  const shown = lines.slice(first, first + 60).map((line) => cut(line, 400));
  return [
    code(cut(shown.join("\n"), EXCERPT.characters)),
    context(`From line ${first + 1} of ${count(lines.length, "line")}. \`sitrep export\` writes all of it.`),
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
