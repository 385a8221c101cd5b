import type { Receiver } from "@slack/bolt";
import type { Hono } from "hono";
import type { Settings } from "../config/load.ts";
import { healthRoutes } from "../http/health.ts";
import { serveHttp } from "../http/server.ts";
import { slackRoutes } from "../http/slack.ts";
import { withDeadline } from "../lib/deadline.ts";
import { proxyDispatcher } from "../lib/proxy.ts";
import { startHeartbeat } from "../observability/heartbeat.ts";
import type { Controls } from "../slack/controls/define.ts";
import { CATCH_UP, CATCH_UP_SPACING_MS } from "../slack/delivery/catch-up.ts";
import { listen } from "../slack/input/listen.ts";
import { createSignedReceiver } from "../slack/transport/signed-receiver.ts";
import { createSocketReceiver } from "../slack/transport/socket-receiver.ts";
import { createPendingWork } from "../store/pending-work.ts";
import type { Core, Feature } from "./services.ts";
import type { Teardown } from "./teardown.ts";

const CATCH_UP_EVERY_MS = 2000;
// Slack does not send again what was acknowledged, so a stop waits for it.
const LAST_ANSWERS_MS = 15_000;

/** Returns what to call when Slack's events may have been missed. The request is kept until the store takes it. */
function catchingUp({ db }: Core, paced: boolean, teardown: Teardown): () => void {
  const pending = createPendingWork(db);
  let owed = false;
  function ask(): void {
    owed = false;
    pending.askForRecentIncidents(CATCH_UP, paced ? CATCH_UP_SPACING_MS : 0).catch(() => {
      owed = true;
    });
  }
  const timer = setInterval(() => owed && ask(), CATCH_UP_EVERY_MS);
  teardown.add(async () => clearInterval(timer));
  return () => {
    owed = true;
  };
}

/** Opens the ways in, and returns the port. With no features, as on a worker, there are only the health routes. */
export async function openGateway(
  core: Core,
  { env, config, variables }: Settings,
  features: (() => Feature[]) | undefined,
  teardown: Teardown,
): Promise<number> {
  const { slack, redact, log, registry, health, metrics } = core;
  const controls = (): Controls[] => features?.().flatMap((feature) => feature.controls ?? []) ?? [];
  const hearsSlack = features !== undefined;
  const catchUp = catchingUp(core, config.delivery.paced, teardown);

  function listenTo(receiver: Receiver): void {
    const finishAnswering = listen({ slack, receiver, controls, onMissedEvent: catchUp, redact, log });
    teardown.add(() => withDeadline(LAST_ANSWERS_MS, finishAnswering, { subject: "A Slack listener" }));
  }

  const signed = hearsSlack && env.SLACK_SIGNING_SECRET ? createSignedReceiver(env.SLACK_SIGNING_SECRET) : undefined;
  if (signed) listenTo(signed);

  if (hearsSlack && env.SLACK_APP_TOKEN) {
    const socket = createSocketReceiver(env.SLACK_APP_TOKEN, slack, {
      onConnected: catchUp,
      dispatcher: proxyDispatcher(variables),
      log,
    });
    listenTo(socket);
    teardown.add(socket.stop);
    health.add("slack", async () => (socket.isConnected() ? undefined : "the socket is not connected"));
    await socket.start();
  }

  const ownRoutes = [healthRoutes(health, registry), slackRoutes(signed)];
  const routes = (): Hono[] => [...ownRoutes, ...(features?.().flatMap((feature) => feature.routes ?? []) ?? [])];
  const server = await serveHttp({
    host: env.HOST,
    port: env.PORT,
    routes,
    token: env.SITREP_WEBHOOK_TOKEN,
    redact,
    log,
    onAnswer: metrics.request,
  });
  teardown.add(server.stop);
  if (signed) catchUp();
  if (config.heartbeat) teardown.add(startHeartbeat(config.heartbeat, health, log));
  return server.port;
}
