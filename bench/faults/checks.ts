import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { IncidentEvent } from "../../src/incident/events.ts";
import type { Site } from "../rig/site.ts";
import { RAN, REPLY, type Story } from "./story.ts";

/** Every incident's log, by its id. */
export type Logs = ReadonlyMap<string, IncidentEvent[]>;

export const repeatsIn = (items: string[]): string[] => items.filter((item, index) => items.indexOf(item) !== index);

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

/** The closing may come before a wrongly approved command has run, so the approval itself must be looked for. */
export const checkApprovals = (approverId: string, logs: Logs): string[] =>
  [...logs].flatMap(([id, events]) =>
    events
      .filter(({ type, actor }) => type === "action_approved" && !(actor.kind === "person" && actor.id === approverId))
      .map(({ seq }) => `${id}: event ${seq} is an approval by someone who may not approve`),
  );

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
