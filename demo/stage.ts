import { randomUUID } from "node:crypto";
import { copyFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createTeardown } from "../src/app/teardown.ts";
import type { Variables } from "../src/config/environment.ts";
import { readPackageFile } from "../src/config/package-files.ts";
import { messageOf } from "../src/lib/errors.ts";
import { startBotProcess } from "./bot-process.ts";
import { startAlerting } from "./shop/alerting.ts";
import { type Report, type Shop, startShop } from "./shop/shop.ts";
import type { Member } from "./slack/member.ts";
import { type StandIn, startStandIn } from "./slack/stand-in.ts";
import { BOT } from "./slack/workspace.ts";

/** Triage needs this many healthy seconds to compare a fault with. */
export const BASELINE_SECONDS = 15;

export interface Stage {
  slack: StandIn;
  shop: Shop;
  /** An approver. */
  you: Member;
  /** Not one. */
  teammate: Member;
  hasModel: boolean;
  /** How many more healthy seconds the shop needs before a fault can be told from normal. */
  secondsUntilReady(): number;
}

export interface Staging {
  /** The path of Sitrep's own command. */
  cli: string;
  variables: Variables;
  /** Ctrl-C, or the end of the demo. */
  signal: AbortSignal;
  progress(line: string): void;
}

/** Runs `play` with a shop, a stand-in workspace and the real bot, and leaves nothing behind. */
export async function onStage<T>(
  { cli, variables, signal, progress }: Staging,
  play: (stage: Stage) => Promise<T>,
): Promise<T> {
  const teardown = createTeardown((error) => progress(`While stopping: ${messageOf(error)}`));
  try {
    const dir = mkdtempSync(join(tmpdir(), "sitrep-demo-"));
    teardown.add(async () => rmSync(dir, { recursive: true, force: true, maxRetries: 3 }));
    copyFileSync(new URL("./sitrep.yml", import.meta.url), join(dir, "sitrep.yml"));

    const slack = await startStandIn(readPackageFile("manifest.yml"));
    teardown.add(slack.close);
    const you = slack.addMember("U0YOU", "on-call");
    const teammate = slack.addMember("U0TEAMMATE", "teammate");
    slack.workspace.addChannel("incidents", you.id, false, "C0INCIDENTS").members.add(BOT.userId);

    const token = randomUUID();
    const report: Report = async (path, body) => {
      const request = { method: "POST", headers: { authorization: `Bearer ${token}` }, body: JSON.stringify(body) };
      const response = await fetch(bot.url + path, request).catch(() => undefined);
      if (!response?.ok) progress(`Sitrep did not take the shop's call to ${path}.`);
    };
    const shop = await startShop(dir, report);
    teardown.add(async () => shop.stop());
    progress("The shop is open: storefront, checkout and payments.");

    // A home of its own keeps the user's kubeconfig and cloud logins from the demo's commands.
    const { PATH, TMPDIR, ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL } = variables;
    const env = {
      PATH,
      HOME: dir,
      TMPDIR,
      ANTHROPIC_API_KEY,
      ANTHROPIC_BASE_URL,
      HTTPS_PROXY: variables.https_proxy ?? variables.HTTPS_PROXY,
      PORT: "0",
      SITREP_WEBHOOK_TOKEN: token,
    };
    const bot = await startBotProcess({ cli, dir, env: { ...env, ...slack.env("socket") }, signal, progress });
    teardown.add(bot.stop);
    const stopAlerting = startAlerting(shop, report);
    teardown.add(async () => stopAlerting());

    const secondsUntilReady = (): number => {
      const healthy = shop.errorRatios.length - 1 - shop.errorRatios.findLastIndex((ratio) => ratio > 0);
      return Math.max(0, BASELINE_SECONDS - healthy);
    };
    return await play({ slack, shop, you, teammate, hasModel: ANTHROPIC_API_KEY !== undefined, secondsUntilReady });
  } finally {
    await teardown.run();
  }
}
