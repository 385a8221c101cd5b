import type { Fix } from "../../src/incident/fix/state.ts";
import type { Incident } from "../../src/incident/state.ts";
import { messageOf } from "../../src/lib/errors.ts";
import { truncate } from "../../src/lib/text.ts";
import type { FixerDeps, Session } from "./deps.ts";

const ATTACHMENTS = 8;
const ATTACHMENT_CAP = 20_000;
const REMARKS = 60;

/** The words of people and alerts, by name. A diagnosis is the model's own, so it is no source. */
export async function gatherSources(
  { readAttachment, redact }: FixerDeps,
  incident: Incident,
  fix: Fix,
  signal: AbortSignal,
): Promise<Pick<Session, "sources" | "unread">> {
  const remarks = incident.observations.filter(({ deleted }) => !deleted).slice(-REMARKS);
  const attached = new Map(
    [...remarks, ...fix.answers].flatMap(({ files }) => files.map(({ id, name }) => [id, name])),
  );
  const unread: string[] = [];
  const attachments = [...attached].slice(-ATTACHMENTS).map(async ([id, name], index): Promise<[string, string]> => {
    const text = await readAttachment(id, signal).catch((error: unknown) => {
      unread.push(`The attached file ${name} was not read: ${messageOf(error)}.`);
      return "";
    });
    return [`attachment ${index + 1} (${name})`, truncate(redact(text), ATTACHMENT_CAP)];
  });
  const entries: [string, string][] = [
    ["request", fix.note],
    ["incident title", incident.title],
    ...incident.alerts
      .slice(0, 10)
      .map(({ title, description = "" }, index): [string, string] => [
        `alert ${index + 1}`,
        truncate(`${title}\n${description}`.trim(), 4000),
      ]),
    ...remarks.map(({ id, text }): [string, string] => [`remark ${id}`, truncate(text, 4000)]),
    ...(await Promise.all(attachments)),
  ];
  return { sources: new Map(entries.filter(([, text]) => text !== "")), unread };
}
