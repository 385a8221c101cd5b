import { setTimeout as sleep } from "node:timers/promises";
import { type Receiver, SocketModeReceiver } from "@slack/bolt";
import type { Dispatcher } from "undici";
import { z } from "zod";
import { withDeadline } from "../../lib/deadline.ts";
import { SetupError } from "../../lib/errors.ts";
import { doubling } from "../../lib/retry.ts";
import type { Logger } from "../../observability/logger.ts";
import { CALL_TIMEOUT_MS, type Slack, slackErrorOf } from "./client.ts";

const LONGEST_PAUSE_MS = 15_000;
const STEADY_MS = 10_000;

const Refresh = z.object({ type: z.literal("disconnect"), reason: z.enum(["warning", "refresh_requested"]) });

function asksForRefresh(data: unknown): boolean {
  try {
    return Refresh.safeParse(JSON.parse(String(data))).success;
  } catch {
    return false;
  }
}

export interface SocketDeps {
  onConnected(): void;
  /** Set behind a proxy. */
  dispatcher: Dispatcher | undefined;
  log: Logger;
}

export interface SocketReceiver extends Receiver {
  /** Resolves after the first attempt, and throws only if Slack refuses the token. */
  start(): Promise<void>;
  stop(): Promise<void>;
  isConnected(): boolean;
}

/**
 * Socket Mode that reconnects for as long as it runs. The SDK's own reconnection gives up on a network error, by
 * throwing where nothing can catch it.
 */
export function createSocketReceiver(
  appToken: string,
  { options }: Slack,
  { onConnected, dispatcher, log }: SocketDeps,
): SocketReceiver {
  const receiver = new SocketModeReceiver({
    appToken,
    dispatcher,
    logger: options.logger,
    autoReconnectEnabled: false,
    installerOptions: { clientOptions: { ...options } },
  });
  const { client } = receiver;
  const stopping = new AbortController();
  let state: "down" | "up" | "retiring" = "down";
  let greeted: unknown;
  let wake = (): void => {};

  async function connect(): Promise<void> {
    await withDeadline(2 * CALL_TIMEOUT_MS, () => client.start(), { subject: "Slack" });
    [state, greeted] = ["up", client.websocket];
    onConnected();
  }
  client.on("disconnected", () => {
    state = "down";
    wake();
  });

  // Slack asks for a new socket every few hours. The SDK would close the old one first; here it serves until then.
  const [sdkListener] = client.listeners("ws_message");
  client.removeAllListeners("ws_message").on("ws_message", (data: unknown, isBinary: boolean, socket: unknown) => {
    const isCurrent = socket === greeted && socket === client.websocket;
    if (!isCurrent || !asksForRefresh(data)) return sdkListener?.(data, isBinary, socket);
    state = "retiring";
    wake();
  });

  async function stayConnected(): Promise<void> {
    const { signal } = stopping;
    for (let setbacks = 0; !signal.aborted; setbacks++) {
      if (state === "up") {
        const since = performance.now();
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
        if (performance.now() - since > STEADY_MS) setbacks = 0;
      }
      if (setbacks > 0)
        await sleep(doubling(setbacks - 1, 100, LONGEST_PAUSE_MS), undefined, { signal }).catch(() => {});
      if (signal.aborted) return;
      await connect().then(
        () => log.info("Connected to Slack again"),
        (err: unknown) => signal.aborted || log.warn({ err }, "Could not connect to Slack"),
      );
    }
  }

  return {
    init: (app) => receiver.init(app),
    isConnected: () => state !== "down",
    async start() {
      await connect().catch((err: unknown) => {
        const refusal = slackErrorOf(err);
        if (refusal) throw new SetupError(`Slack refused SLACK_APP_TOKEN: ${refusal}`);
        log.warn({ err }, "Could not connect to Slack");
      });
      void stayConnected();
    },
    async stop() {
      stopping.abort();
      await receiver.stop();
    },
  };
}
