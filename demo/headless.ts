import { setTimeout as sleep } from "node:timers/promises";
import { SetupError } from "../src/lib/errors.ts";
import { formatDuration } from "../src/lib/text.ts";
import { FAULTS, type FaultName } from "./shop/faults.ts";
import { buttonsIn } from "./slack/block-kit.ts";
import type { Channel, Message } from "./slack/workspace.ts";
import type { Stage, Staging } from "./stage.ts";
import { textOf, transcript } from "./transcript.ts";

export interface Script {
  fault: FaultName;
  reject: boolean;
}

/** Plays the person's part, and prints what they saw. True only if the shop really takes orders again. */
export async function playHeadless(
  stage: Stage,
  { fault, reject }: Script,
  { signal, progress }: Staging,
): Promise<boolean> {
  const { slack, shop, you } = stage;
  const { workspace } = slack;

  async function waitFor<T>(what: string, look: () => T | undefined | false): Promise<T> {
    const deadline = Date.now() + (stage.hasModel ? 300_000 : 90_000);
    for (;;) {
      const found = look();
      if (found) return found;
      if (Date.now() > deadline) throw new SetupError(`The demo gave up waiting for ${what}.`);
      await sleep(100, undefined, { signal });
    }
  }

  async function respond(channel: Channel): Promise<string | undefined> {
    const find = (what: string, test: (message: Message) => boolean): Promise<Message> =>
      waitFor(what, () => channel.messages.find(test));
    const request = await find("a remedy", ({ blocks }) =>
      buttonsIn(blocks).some(({ text }) => text.text === "Approve"),
    );
    progress(`${reject ? "Rejecting" : "Approving"}. ${request.text}`);
    await you.click(channel, request, reject ? "Reject" : "Approve");
    const reply = you.write(channel, "Support says that customers see an error page when they pay.", {
      thread: request,
    });
    await waitFor("the reply to be noted", () => reply.reactions);
    if (reject) {
      await waitFor("the rejection to show", () => textOf(request).includes("Rejected by"));
      return undefined;
    }

    progress("Waiting for the metric to prove recovery.");
    await find("proof of recovery", (message) => textOf(message).includes("Recovery proven"));
    progress("Closing the incident.");
    await you.command(channel, "close");
    const file = await waitFor("the postmortem", () =>
      channel.messages.flatMap(({ files = [] }) => files).find(({ name }) => name.endsWith("postmortem.md")),
    );
    await waitFor("the pinned card", () => /resolved/i.test(textOf(workspace.find(channel, channel.pins[0] ?? ""))));
    return workspace.uploads.get(file.id)?.content?.toString();
  }

  progress("Letting the shop run, for a baseline.");
  await waitFor("a healthy baseline", () => stage.secondsUntilReady() === 0);
  progress(`Breaking the shop. ${FAULTS[fault].story}`);
  const brokenAt = Date.now();
  await FAULTS[fault].inject(shop);
  const channel = await waitFor("a channel", () =>
    [...workspace.channels.values()].find(({ name }) => name.startsWith("inc-")),
  );
  progress(`The alert opened #${channel.name}.`);

  const postmortem = await respond(channel).finally(() => console.log(`${transcript(workspace, channel)}\n`));
  if (postmortem) console.log(postmortem);
  const healthy = await shop.isHealthy();
  progress(
    healthy
      ? `The shop recovered. From the fault to the postmortem: ${formatDuration(Date.now() - brokenAt)}.`
      : "The shop is still broken.",
  );
  return healthy && postmortem !== undefined;
}
