import type { Actor } from "../src/incident/basics.ts";
import { truncate } from "../src/lib/text.ts";

/** Text that is ready for Slack. Plain strings become one only by being escaped. */
export interface Mrkdwn {
  readonly mrkdwn: string;
}

export type Text = Mrkdwn | string;

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

export const render = (text: Text): string =>
  typeof text === "string" ? text.replace(/[&<>]/g, (character) => ENTITIES[character] ?? "") : text.mrkdwn;

/** The template is markup; whatever is put into it is escaped. */
export const md = (markup: TemplateStringsArray, ...values: Text[]): Mrkdwn => ({
  mrkdwn: markup.reduce((done, part, index) => done + render(values[index - 1] ?? "") + part),
});

export const join = (parts: readonly (Text | false | undefined)[], separator = "\n"): Mrkdwn => ({
  mrkdwn: parts.flatMap((part) => (part && render(part)) || []).join(separator),
});

/** At most `limit` characters as sent, never cut inside an entity or a link. */
export function fit(text: Text, limit: number): Mrkdwn {
  const whole = render(text);
  if (whole.length <= limit) return { mrkdwn: whole };
  const mark = limit >= 500 ? "… (cut short)" : "…";
  const kept = truncate(whole, limit - mark.length + 1).slice(0, -1);
  return { mrkdwn: kept.replace(/<[^<>]*$|&[a-z]{0,3}$/, "") + mark };
}

const reference = (sigil: string, id: string): Mrkdwn =>
  /^[A-Z0-9]+$/.test(id) ? { mrkdwn: `<${sigil}${id}>` } : md`${id}`;

export const user = (id: string): Mrkdwn => reference("@", id);

export const channel = (id: string): Mrkdwn => reference("#", id);

export const mention = (actor: Actor): Mrkdwn => (actor.kind === "person" ? user(actor.id) : md`the ${actor.kind}`);

/** Nothing, unless it is a web address of a usable length. */
export function link(url: string | undefined, label: string): Mrkdwn | undefined {
  const parsed = URL.parse(url ?? "");
  if (!parsed || !/^https?:$/.test(parsed.protocol) || parsed.href.length > 1500) return undefined;
  return { mrkdwn: `<${render(parsed.href.replace(/[|<> ]/g, encodeURIComponent))}|${render(label)}>` };
}

/** Shown in the reader's own time zone. */
export function clock(at: string): Mrkdwn {
  const seconds = Math.floor(Date.parse(at) / 1000);
  return { mrkdwn: `<!date^${seconds}^{time_secs}|${at.slice(11, 19)} UTC>` };
}
