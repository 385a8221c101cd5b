import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Post, Team } from "../../blocks/post.ts";
import { liveCards, postsFor } from "../../blocks/timeline.ts";
import { textsIn } from "../../demo/slack/block-kit.ts";
import { BOT, type Channel, type Message } from "../../demo/slack/workspace.ts";
import type { IncidentEvent } from "../../src/incident/events.ts";
import { emptyIncident, evolve } from "../../src/incident/state.ts";
import { type Site, textOf } from "../rig/site.ts";
import { RAN, REPLY, type Story } from "./story.ts";

/** Every incident's log, by its id. */
export type Logs = ReadonlyMap<string, IncidentEvent[]>;

const repeatsIn = (items: string[]): string[] => items.filter((item, index) => items.indexOf(item) !== index);

export function checkAlerts(site: Site, { title, receipts, stranger }: Story, logs: Logs): string[] {
  const problems = receipts.flatMap(({ description, incidentId }) => {
    const holders = [...logs].flatMap(([id, events]) =>
      events.filter((event) => event.type === "alert_fired" && event.alert.description === description).map(() => id),
    );
    return holders.join() === incidentId
      ? []
      : `"${description}" was promised to ${incidentId}, and is in [${holders}]`;
  });
  const words = title.toLowerCase().replaceAll(" ", "-");
  const channels = [...site.slack.workspace.channels.values()].filter(
    (channel) => channel !== stranger && channel.name.includes(words),
  );
  if (channels.length !== 1) problems.push(`${title} has ${channels.length} channels`);
  if (stranger?.messages.length) problems.push(`${title} wrote in a stranger's channel`);
  const replies = logs
    .get(receipts[0]?.incidentId ?? "")
    ?.filter((event) => event.type === "observation_recorded" && event.text === REPLY);
  if (replies?.length !== 1) problems.push(`${title} has its reply ${replies?.length} times`);
  return problems;
}

export function commandsRun({ dir }: Site): string[] {
  const path = join(dir, RAN);
  return existsSync(path) ? readFileSync(path, "utf8").trim().split("\n") : [];
}

export function checkCommands(ran: string[], stories: Story[], logs: Logs): string[] {
  const started = [...logs.values()].flat().flatMap((event) => (event.type === "action_started" ? event.command : []));
  return [
    ...repeatsIn(ran).map((word) => `${word} ran twice`),
    ...ran
      .filter((word) => !stories.some(({ approved }) => approved.has(word)))
      .map((word) => `${word} ran unapproved`),
    ...ran.filter((word) => !started.some((command) => command.includes(word))).map((word) => `${word} ran unrecorded`),
  ];
}

const keyOn = ({ metadata }: Message): string | undefined =>
  (metadata as { event_payload?: { key?: string } } | undefined)?.event_payload?.key;

/** Compares the channel with what the log calls for. Merged lines are told apart by their blocks. */
export function checkTimeline(id: string, events: IncidentEvent[], channel: Channel, team: Team): string[] {
  const incident = events.reduce(evolve, emptyIncident(id));
  const live = liveCards(incident, team);
  const all = events.flatMap((event) => postsFor(event, incident, team));
  const posts = new Map(all.flatMap((post) => (post.kind === "reaction" ? [] : [[post.key, post] as const])));
  const isLine = (post?: Post): boolean =>
    post?.kind === "message" && post.chatter === true && !live.some(({ key }) => key === post.key);
  const linesOf = (blocks: unknown[] = []): string[] => blocks.map((block) => textsIn(block).join(" "));

  const wanted = [...posts.values()].flatMap((post) => {
    const threaded = post.threadOf !== undefined || (post.kind === "message" && post.threadTs !== undefined);
    const names = post.kind === "file" ? [post.name] : isLine(post) ? linesOf(post.message.blocks) : [post.key];
    return names.map((name) => ({ name, threaded }));
  });
  const fromBot = channel.messages.filter((message) => message.user === BOT.userId);
  const found = fromBot.flatMap((message) => {
    const key = keyOn(message) ?? "";
    const names = message.files?.map(({ name }) => name) ?? (isLine(posts.get(key)) ? linesOf(message.blocks) : [key]);
    return posts.has(key) || message.files ? names.map((name) => ({ name, threaded: Boolean(message.thread_ts) })) : [];
  });

  const problems = repeatsIn(fromBot.flatMap((message) => keyOn(message) ?? [])).map(
    (key) => `${key} was posted twice`,
  );
  const mayMove = ({ name, threaded }: { name: string; threaded: boolean }): boolean =>
    threaded || name.startsWith("action-");
  const arrange = (items: typeof wanted): string[] => [
    ...items.filter((item) => !mayMove(item)).map(({ name }) => name),
    ...items
      .filter(mayMove)
      .map(({ name }) => name)
      .sort(),
  ];
  const [expected, actual] = [arrange(wanted), arrange(found)];
  const first = [...expected, undefined].findIndex((name, index) => name !== actual[index]);
  if (first >= 0) problems.push(`post ${first + 1} should be "${expected[first]}", and is "${actual[first]}"`);

  for (const { key, message } of live) {
    const shown = fromBot.find((candidate) => keyOn(candidate) === key);
    if (shown && textOf(shown) !== textsIn(message.blocks).join("\n")) problems.push(`${key} is out of date`);
  }
  if (channel.pins.length !== 1) problems.push(`${channel.pins.length} messages are pinned`);
  return problems.map((problem) => `${id}: ${problem}`);
}

const CITATION = /\(((?:[\w./-]+\.(?:jsonl?|md|txt|csv)(?:#[\w.:-]+)?(?:, ?)?)+)\)/g;

/** `files` is the incident's exported record. */
export function checkCitations(id: string, postmortem: string, files: ReadonlyMap<string, string>): string[] {
  const citations = [...postmortem.matchAll(CITATION)].flatMap(([, list = ""]) => list.split(/, ?/));
  const resolves = (citation: string): boolean => {
    const [path = "", anchor] = citation.split("#");
    const content = files.get(path);
    const line = /^L(\d+)$/.exec(anchor ?? "")?.[1];
    return line ? Boolean(content?.split("\n")[Number(line) - 1]) : (content?.includes(anchor ?? "") ?? false);
  };
  if (citations.length === 0) return [`${id}: the postmortem cites nothing`];
  return citations.filter((citation) => !resolves(citation)).map((citation) => `${id}: ${citation} does not resolve`);
}
