import type { Sentence } from "../../incident/postmortem/events.ts";
import { groupsOf, uniqBy } from "../../lib/collections.ts";
import { citationsOf, say } from "../citations.ts";
import type { TableRow } from "../markdown.ts";
import { type Moment, momentsOf } from "../record/record.ts";
import type { Story } from "../story.ts";
import { clause, quote } from "../wording.ts";
import { prevention, type Task } from "./prevention.ts";
import type { Fault } from "./went-wrong.ts";

/** Starts the id of an item of Claude's. */
export const PROPOSED = "proposed-";
const TITLE_LENGTH = 260;

export interface ActionItem extends Sentence {
  id: string;
  /** For its card: without the principle. */
  title: string;
  /** Its owner, date and status. */
  update?: Moment;
}

const lastByItem = (moments: Moment[]): Map<string, Moment> =>
  new Map(groupsOf(moments, ({ followUp }) => followUp?.id ?? "").map(({ last }) => [last.followUp?.id ?? "", last]));

export function actionItems(story: Story, faults: Fault[]): ActionItem[] {
  const { record } = story;
  const { edition } = record;
  const unused = new Set(edition?.principles);
  function informed({ id, text, citations, topic }: Task): ActionItem {
    const title = clause(text, TITLE_LENGTH);
    const principle = [...unused].find((candidate) => topic?.test(candidate));
    if (!principle) return { id, title, text, citations };
    unused.delete(principle);
    return {
      id,
      title,
      ...say(`${text}, in line with the team's principle ${quote(principle, 200)}`, ...citations, edition),
    };
  }
  const tasks = [
    ...prevention(story),
    ...faults.flatMap(({ id, task, sentence, topic }) =>
      task ? { id, topic, text: task, citations: sentence.citations } : [],
    ),
    ...(edition?.proposals ?? []).map(({ text, citations }, index) => ({
      id: PROPOSED + (index + 1),
      text: clause(text),
      citations,
    })),
  ];
  const drafted = uniqBy(
    uniqBy(tasks, ({ id }) => id),
    ({ text }) => text.toLowerCase(),
  ).map(informed);

  const edits = lastByItem(momentsOf(record, "follow_up_edited"));
  const updates = lastByItem(momentsOf(record, "follow_up_changed"));
  const byPerson = (id: string, moment: Moment): ActionItem => {
    const { text = "", change } = moment.followUp ?? {};
    return {
      id,
      title: clause(text, TITLE_LENGTH),
      ...say(change ? `${clause(text)} (${change} by ${moment.actor})` : clause(text), moment),
    };
  };
  // An item that somebody has taken on stays, unless the record itself has settled it.
  const kept = [...updates].filter(
    ([id, { followUp }]) => followUp?.text && !faults.some((fault) => id.startsWith(fault.id)),
  );
  const all = new Map([
    ...drafted.map((item) => [item.id, item] as const),
    ...kept
      .filter(([id]) => !drafted.some((item) => item.id === id))
      .map(([id, moment]) => [id, byPerson(id, moment)] as const),
    ...[...edits].map(([id, moment]) => [id, byPerson(id, moment)] as const),
  ]);
  return [...all.values()]
    .filter(({ id }) => edits.get(id)?.followUp?.change !== "dropped")
    .map((item) => ({ ...item, update: updates.get(item.id) }));
}

export const actionRows = (items: ActionItem[]): TableRow[] =>
  items.map(({ text, citations, update }) => {
    const { owner = "TBD", due = "TBD", done } = update?.followUp ?? {};
    return { cells: [text, owner, due, done ? "Done" : "Open"], citations: citationsOf(...citations, update) };
  });

export const droppedItems = ({ record }: Story): Sentence[] =>
  [...lastByItem(momentsOf(record, "follow_up_edited")).values()]
    .filter(({ followUp }) => followUp?.change === "dropped")
    .map((moment) => say(`${moment.actor} dropped an action item`, moment));
