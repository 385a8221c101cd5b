import type { Sentence } from "../../incident/postmortem/events.ts";
import { say } from "../citations.ts";
import type { TableRow } from "../markdown.ts";
import { momentsOf } from "../record.ts";
import type { Story } from "../story.ts";
import { clause, quote } from "../wording.ts";
import type { Fault } from "./lessons.ts";
import { strongestEvidence } from "./root-cause.ts";

const TITLE_LENGTH = 120;

export interface ActionItem extends Sentence {
  id: string;
  /** Short enough for a card. */
  title: string;
}

function monitoring({ leading, title, opening }: Story): Sentence {
  if (!leading) return say(`Find the signal behind ${quote(title, 160)}, and monitor it`, opening);
  const [signal] = strongestEvidence(leading);
  const what = signal ? ` in ${clause(signal.source)}: ${quote(signal.snippet)}` : `: ${quote(leading.statement, 200)}`;
  return say(`Monitor the root-cause signal${what}`, leading);
}

export function actionItems(story: Story, faults: Fault[]): ActionItem[] {
  const { edition } = story.record;
  const unused = new Set(edition?.principles);
  function informed(id: string, { text, citations }: Sentence, topic: RegExp): ActionItem {
    const title = clause(text, TITLE_LENGTH);
    const principle = [...unused].find((candidate) => topic.test(candidate));
    if (!principle) return { id, title, text, citations };
    unused.delete(principle);
    return {
      id,
      title,
      ...say(`${text}, in line with the team's principle ${quote(principle, 200)}`, ...citations, edition),
    };
  }
  return [
    ...faults.map(({ id, remedy, sentence, topic }) => informed(id, { ...sentence, text: remedy }, topic)),
    informed("monitor", monitoring(story), /monitor|alert|observab|\bSLO/i),
    ...(edition?.proposals ?? []).map(({ text, citations }, index) => ({
      id: `proposed-${index + 1}`,
      title: clause(text, TITLE_LENGTH),
      text: clause(text),
      citations,
    })),
  ];
}

export const actionRows = ({ record }: Story, items: ActionItem[]): TableRow[] =>
  items.map(({ id, text, citations }) => {
    const update = momentsOf(record, "follow_up_changed").findLast(({ followUp }) => followUp?.id === id);
    const { owner = "TBD", due = "TBD", done } = update?.followUp ?? {};
    return { cells: [text, owner, due, done ? "Done" : "Open"], citations: say("", ...citations, update).citations };
  });
