// Makes the backup that test/system/store/backup/restore.test.ts opens. It stands for the stores of the first release, so once
// that is out, add a dump for each later format and leave this one be.
import { join } from "node:path";
import { execa } from "execa";
import type { Channel, Message } from "../demo/slack/workspace.ts";
import { until } from "./rig/basics.ts";
import { CLI, ROOT } from "./rig/process.ts";
import { hasButton, startSite, textOf } from "./rig/site.ts";

const site = await startSite({ config: { delivery: { paced: false } } });
const { approver, bystander } = site;

const sees = (channel: Channel, words: string): Promise<Message> =>
  until(words, () => channel.messages.find((message) => textOf(message).includes(words)));
const records = (id: string, type: string): Promise<boolean> =>
  until(type, async () => (await site.ask(`/api/incidents/${id}`)).includes(`"type":"${type}"`));

async function open(title: string, service: string): Promise<[string, Channel]> {
  const id = await site.alert({
    title,
    service,
    severity: "sev2",
    description: "支払い fails 🔥",
    url: "https://example.com/a",
  });
  await records(id, "diagnosis_completed");
  return [id, await until("a channel", () => site.channelOf(id))];
}

async function answer(channel: Channel, command: string, label: string): Promise<void> {
  await approver.command(channel, `run ${command} --undo rm -f flag`);
  const card = await until(command, () =>
    channel.messages.find((message) => hasButton(message, label) && textOf(message).includes(command)),
  );
  await approver.click(channel, card, label);
}

try {
  await site.ask("/changes", { service: "checkout", kind: "deploy", ref: "v2", description: "Deploy checkout v2" });
  const [ended, first] = await open("Checkout errors", "checkout");
  bystander.write(first, "It began with the deploy", { thread: await sees(first, "Alert from") });
  await records(ended, "observation_recorded");
  await approver.command(first, "update We are rolling back");
  await approver.command(first, "did Restarted the cache");
  await answer(first, "touch wrong", "Reject");
  await records(ended, "action_rejected");
  await answer(first, "touch flag", "Approve");
  await records(ended, "action_finished");
  await site.alert({ title: "Checkout errors", service: "checkout", status: "resolved" });
  await approver.command(first, "close --override The graphs are back to normal");
  await until("the postmortem", () => first.messages.some(({ files }) => files));

  // This one stays open, with an action that is approved and has not run.
  const [current, second] = await open("Search is slow", "search");
  await approver.command(second, "pause A freeze");
  await records(current, "execution_paused");
  await answer(second, "touch held", "Approve");
  await records(current, "action_approved");

  const path = join(ROOT, "test/system/fixtures/format-1.jsonl.gz");
  await execa(process.execPath, [CLI, "backup", path], {
    cwd: site.dir,
    env: site.env,
    extendEnv: false,
    stdio: "inherit",
  });
} finally {
  await site.stop();
}
