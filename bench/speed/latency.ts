import { once } from "node:events";
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Channel } from "../../demo/slack/workspace.ts";
import { until } from "../rig/basics.ts";
import { hasButton, type Site, textOf } from "../rig/site.ts";
import { type Figure, median, ms, type Sizes } from "./measure.ts";

const SLACK_MS = 100;
const WARM_UP = 2;
// Lets the last sample's diagnosis and messages finish.
const PAUSE_MS = 600;

async function toFirstCard(site: Site, n: number): Promise<{ channel: Channel; span: number }> {
  const began = performance.now();
  const id = await site.insist({ title: `Quiet ${n}`, service: `quiet-${n}` });
  for (;;) {
    const channel = site.channelOf(id);
    if (channel?.messages.length) return { channel, span: performance.now() - began };
    await once(site.slack.workspace, "change", { signal: AbortSignal.timeout(90_000) });
  }
}

async function toCommandStart({ approver, dir }: Site, channel: Channel): Promise<number> {
  const name = `started-${channel.id}`;
  await approver.command(channel, `run touch ${name} --undo rm ${name}`);
  const card = await until("the approval card", () =>
    channel.messages.find((message) => hasButton(message, "Approve") && textOf(message).includes(name)),
  );
  await sleep(PAUSE_MS / 3);
  const began = Date.now();
  await approver.click(channel, card, "Approve");
  await until("the command", () => existsSync(join(dir, name)));
  return statSync(join(dir, name)).mtimeMs - began;
}

const spread = (spans: number[]): string => `median ${ms(median(spans))}, worst ${ms(Math.max(...spans))}`;

export async function latencies(site: Site, { samples }: Sizes): Promise<Figure[]> {
  site.slack.faults.latencyMs = SLACK_MS;
  const opened = [];
  for (let n = 0; n < WARM_UP + samples; n++) {
    opened.push(await toFirstCard(site, n));
    await sleep(PAUSE_MS);
  }
  site.slack.faults.latencyMs = 0;
  const starts = [];
  for (const { channel } of opened) starts.push(await toCommandStart(site, channel));

  const cards = opened.slice(WARM_UP).map(({ span }) => span);
  const clicks = starts.slice(WARM_UP);
  return [
    {
      work: `Alert to first card, with Slack answering in ${SLACK_MS} ms`,
      target: `under ${3 * SLACK_MS} ms`,
      measured: spread(cards),
      met: median(cards) < 3 * SLACK_MS,
    },
    {
      work: "Approve click to command start",
      target: "under 100 ms",
      measured: spread(clicks),
      met: median(clicks) < 100,
    },
  ];
}
