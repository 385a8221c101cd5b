import { z } from "zod";
import { observe } from "../../incident/observations/decide.ts";
import type { Incidents } from "../../store/incidents.ts";
import { permalink, type Slack } from "../client.ts";
import type { Controls } from "../controls.ts";
import type { People } from "../people.ts";
import { decodeMarkup } from "../typed-text.ts";

/** Apps post with no subtype too, so it is `bot_id` that tells them from people. */
const PersonsReply = z.object({
  subtype: z.enum(["thread_broadcast", "file_share"]).optional(),
  bot_id: z.null().optional(),
  channel: z.string(),
  user: z.string().refine((id) => id !== "USLACKBOT"),
  text: z.string().default(""),
  ts: z.string(),
  thread_ts: z.string(),
  files: z
    .array(z.object({ id: z.string(), name: z.string().default("unnamed"), permalink: z.string().optional() }))
    .default([]),
});

export interface ReplyParts {
  incidents: Incidents;
  slack: Slack;
  people: People;
  batchSeconds: number;
}

/** Records a message as an observation, if it is a person's reply in an incident's channel and is new. */
export async function recordReply(
  { incidents, slack, people, batchSeconds }: ReplyParts,
  event: unknown,
): Promise<void> {
  const reply = PersonsReply.safeParse(event).data;
  const incident = reply && (await incidents.inChannel(reply.channel));
  if (!reply || !incident) return;
  const remark = {
    text: decodeMarkup(reply.text),
    messageTs: reply.ts,
    url: permalink(slack, reply.channel, reply.ts, reply.thread_ts),
    files: reply.files.map(({ id, name, permalink: url }) => ({ id, name, url })),
  };
  await incidents.decide(incident.id, await people(reply.user), observe(remark, batchSeconds));
}

export const replyControls = (parts: ReplyParts): Controls => ({
  events: { message: (event) => recordReply(parts, event) },
});
