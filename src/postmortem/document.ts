import type { Figures, Sentence, SummaryLine } from "../incident/postmortem/events.ts";
import { pluralize } from "../lib/text.ts";
import { deny, resolverFor, say, whole } from "./citations.ts";
import type { Episode } from "./episodes.ts";
import { codeBlock, createWriter, escaped } from "./markdown.ts";
import type { IncidentRecord } from "./record/record.ts";
import { figuresOf } from "./report-figures.ts";
import { type ActionItem, actionItems, actionRows, droppedItems } from "./sections/action-items.ts";
import { contributingFactors } from "./sections/contributing-factors.ts";
import { header } from "./sections/header.ts";
import { impact } from "./sections/impact.ts";
import { backtestResult } from "./sections/prevention.ts";
import { redactions } from "./sections/redactions.ts";
import { codeFixes, ENOUGH_LEVELS, fiveWhys, openQuestions } from "./sections/root-cause.ts";
import { cardLines, revisions, summary } from "./sections/summary.ts";
import { changesMade, fullTimeline, keyMoments, priorChanges } from "./sections/timeline.ts";
import { wentWell } from "./sections/went-well.ts";
import { wentWrong } from "./sections/went-wrong.ts";
import { storyOf } from "./story.ts";
import { signalName } from "./wording.ts";

/** Goes up when the same record comes to be told in other words. */
export const WORDING = 2;
const ENOUGH_CITATIONS = 5;

export interface Postmortem {
  markdown: string;
  /** As code words it. */
  summary: Sentence[];
  card: SummaryLine[];
  actionItems: ActionItem[];
  /** The charts and rules, by the names that the document calls them and their paths in the record. */
  attachments: { name: string; path: string }[];
  figures: Figures;
  /** The version that is being rebuilt had an earlier wording. */
  isReworded: boolean;
  warnings: string[];
  /** What could not be read or cited, and so is not in the document. */
  problems: string[];
}

/** A pure function of the record: no clock, no config and no model. */
export function writePostmortem(record: IncidentRecord): Postmortem {
  const story = storyOf(record);
  const { episodes } = story;
  const { paragraph, list, table, image, footnotes, cited, unresolved } = createWriter(resolverFor(record));
  const wholeTimeline = whole(record, "timeline.jsonl", record.timeline);
  const orNone = (sentences: Sentence[], none: string): string =>
    list(sentences.length > 0 ? sentences : [deny(record, none, ...wholeTimeline)]);
  const optional = (heading: string, sentences: Sentence[]): string[] =>
    sentences.length > 0 ? [heading, list(sentences)] : [];
  const warning = (text: string): string => `> **Warning:** ${paragraph([say(text, story.opening)])}`;

  const attachments: Postmortem["attachments"] = [];
  function attached({ number, impact: measured }: Episode, stem: string, ending: string): string {
    const name = `${stem}${number > 1 ? `-${number}` : ""}${ending}`;
    attachments.push({ name, path: measured?.citation.replace(/\.json$/, ending) ?? "" });
    return name;
  }
  function chart(episode: Episode): string | undefined {
    const { symptom, hasChart } = episode.impact ?? {};
    if (!symptom || !hasChart) return undefined;
    return image(say(`Chart of ${signalName(symptom)}`, episode.impact), attached(episode, "impact", ".png"));
  }
  function testedRule(episode: Episode): string[] {
    const [result, rule] = [backtestResult(episode), episode.impact?.backtest?.rule];
    if (result && rule) attached(episode, "alert-rule", ".yml");
    return result ? [paragraph([result]), ...(rule ? [codeBlock("yaml", rule.yaml)] : [])] : [];
  }

  const faults = wentWrong(story);
  const items = actionItems(story, faults);
  const told = summary(
    story,
    items.filter(({ update }) => !update?.followUp?.done),
  );
  const depth = Math.min(
    ...episodes.map((episode) => (episode.stated ? ENOUGH_LEVELS : fiveWhys(story, episode).length)),
  );
  const shallow =
    depth < ENOUGH_LEVELS &&
    story.status !== "aborted" &&
    `The record supports only ${pluralize(depth, "level")} of the five whys, so a person must review the root cause`;

  const body = [
    "## Summary",
    paragraph(told.prose),
    list(told.points),
    table(["Field", "Value"], header(story)),
    ...optional("## Corrections and reopenings", revisions(story)),
    "## Impact",
    list(impact(story)),
    ...episodes.map(chart),
    "## Timeline",
    table(["UTC", "What"], keyMoments(story)),
    "### Changes made",
    story.changes.length > 0
      ? table(["UTC", "Change", "Command", "Approved by", "Inverse", "Outcome"], changesMade(story))
      : paragraph([
          deny(record, "No change was made during the incident", ...whole(record, "changelog.jsonl", record.changelog)),
        ]),
    ...(story.priorChanges.length > 0
      ? ["### Changes before the incident", table(["UTC", "Change", "Description"], priorChanges(story))]
      : []),
    "## Root cause: five whys",
    ...episodes.flatMap((episode) => [
      episodes.length > 1 && `### Episode ${episode.number}`,
      list(fiveWhys(story, episode), "numbered"),
      paragraph(openQuestions(story, episode)),
    ]),
    shallow && warning(shallow),
    ...optional("### Code fix", codeFixes(story)),
    "## Contributing factors",
    orNone(contributingFactors(story), "The record shows nothing else that made it worse"),
    "## What went well",
    orNone(wentWell(story), "The record shows nothing that went especially well"),
    "## What went wrong",
    list(faults.map(({ sentence }) => sentence)),
    "## Action items",
    items.length > 0 ? table(["Action", "Owner", "Due", "Status"], actionRows(items)) : orNone([], "There are none"),
    paragraph(droppedItems(story)),
    ...episodes.flatMap(testedRule),
    ...optional("## Redactions", redactions(record)),
    "## Appendix: every event",
    record.timeline.length > 0
      ? table(["UTC", "Who", "What"], fullTimeline(story), "in full")
      : paragraph([say("The timeline is empty", ...wholeTimeline)]),
  ];
  const thin =
    cited.size < ENOUGH_CITATIONS &&
    `This postmortem rests on only ${pluralize(cited.size, "citation")}, fewer than five, so a person must review it`;
  const title = `# Postmortem: ${escaped(story.title)}`;

  return {
    markdown: `${[title, thin && warning(thin), ...body, footnotes()].filter(Boolean).join("\n\n")}\n`,
    summary: told.points,
    card: cardLines(told),
    actionItems: items,
    attachments,
    figures: figuresOf(story),
    isReworded: record.edition !== undefined && record.edition.wording !== WORDING,
    warnings: [shallow, thin].filter((text) => text !== false),
    problems: [
      ...record.problems,
      ...[...unresolved].map((citation) => `Dropped the citation ${citation}: it does not resolve`),
    ],
  };
}
