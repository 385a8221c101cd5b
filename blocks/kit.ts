// The blocks of messages, each held within Slack's limits. Those of forms are in form.ts.
import type { Button, KnownBlock, MrkdwnElement, PlainTextElement } from "@slack/types";
import { pluralize, truncate } from "../src/lib/text.ts";
import { fit, type Text } from "./mrkdwn.ts";

export type Block = KnownBlock;
export type Maybe<T> = T | false | undefined;

export interface Message {
  /** What a notification shows. */
  text: string;
  blocks: Block[];
}

const MAX_BLOCKS = 50;
// Slack documents no total, and has been seen to refuse 11,341 characters.
const MAX_CHARACTERS = 10_000;

export const present = <T>(items: readonly Maybe<T>[]): T[] => items.filter((item): item is T => Boolean(item));

export const plain = (text: string, limit: number): PlainTextElement => ({
  type: "plain_text",
  text: truncate(text.trim() || "–", limit),
});

// Without `verbatim`, a bare @here pings the channel even after escaping.
const markup = (text: Text, limit: number): MrkdwnElement => ({
  type: "mrkdwn",
  text: fit(text, limit).mrkdwn || "–",
  verbatim: true,
});

export const header = (text: string): Block => ({ type: "header", text: plain(text, 150) });

export const section = (text: Text): Block => ({ type: "section", text: markup(text, 3000) });

export const context = (text: Text): Block => ({ type: "context", elements: [markup(text, 2000)] });

/** Rich text is not parsed, so it shows exactly what it is given. */
export const code = (text: string): Block => ({
  type: "rich_text",
  elements: [
    {
      type: "rich_text_preformatted",
      elements: [{ type: "text", text: text.length > 3000 ? `${truncate(text, 2980)} (cut short)` : text || "–" }],
    },
  ],
});

export interface ButtonSpec {
  /** Posted buttons outlive releases: never rename one, or change the meaning of its ref. */
  id: string;
  label: string;
  incidentId: string;
  ref?: string;
  style?: "primary" | "danger";
  confirm?: { title: string; text: string; confirm: string };
}

const button = ({ id, label, incidentId, ref, style, confirm }: ButtonSpec): Button => ({
  type: "button",
  action_id: id,
  text: plain(label, 75),
  value: truncate(ref ? `${incidentId} ${ref}` : incidentId, 2000),
  style,
  confirm: confirm && {
    title: plain(confirm.title, 100),
    text: plain(confirm.text, 300),
    confirm: plain(confirm.confirm, 30),
    deny: plain("Cancel", 30),
  },
});

export const buttons = (...specs: Maybe<ButtonSpec>[]): Maybe<Block> =>
  specs.some(Boolean) && { type: "actions", elements: present(specs).slice(0, 25).map(button) };

export const theRest = (items: readonly unknown[], shown: number): Maybe<Block> =>
  items.length > shown && context(`…and ${items.length - shown} more`);

/** The blocks of the first few items, and a count of the rest. */
export const firstFew = <T>(items: readonly T[], limit: number, show: (item: T) => Block | Maybe<Block>[]): Block[] =>
  present([...items.slice(0, limit).flatMap(show), theRest(items, limit)]);

function characters(value: unknown): number {
  if (typeof value !== "object" || value === null) return 0;
  const own = "text" in value && typeof value.text === "string" ? value.text.length : 0;
  return Object.values(value).reduce((sum: number, inner) => sum + characters(inner), own);
}

export const fits = (blocks: readonly Block[]): boolean =>
  blocks.length <= MAX_BLOCKS && characters(blocks) <= MAX_CHARACTERS;

/** Keeps the blocks that fit, from the top, and says how many did not. */
export function message(notification: Text, candidates: readonly Maybe<Block>[]): Message {
  const all = candidates.some(Boolean) ? present(candidates) : [section(notification)];
  let total = 0;
  const overflow = all.findIndex((block, index) => {
    total += characters(block);
    return total > MAX_CHARACTERS || (index === MAX_BLOCKS - 1 && all.length > MAX_BLOCKS);
  });
  const blocks =
    overflow < 0
      ? all
      : [
          ...all.slice(0, overflow),
          context(`${pluralize(all.length - overflow, "more part")} left out: too long for Slack.`),
        ];
  return { text: fit(notification, 400).mrkdwn || "–", blocks };
}

export const say = (text: Text): Message => message(text, [section(text)]);
