import { healthRoutes } from "../http/health.ts";
import { serveHttp } from "../http/server.ts";
import { slackRoutes } from "../http/slack.ts";
import { SetupError } from "../incident/errors.ts";
import { messageOf } from "../incident/text.ts";
import { listen } from "../slack/listen.ts";
import { createSignedReceiver } from "../slack/signed-receiver.ts";
import { createSocketReceiver } from "../slack/socket-receiver.ts";
import type { Feature, Services } from "./services.ts";
import type { Teardown } from "./teardown.ts";

/** Opens the ways in, and returns the port. With no features, as on a worker, there are only the health routes. */
export async function openGateway(services: Services, features: Feature[], teardown: Teardown): Promise<number> {
  const { env, slack, redact, log, db, registry } = services;
  const controls = features.flatMap((feature) => feature.controls ?? []);
  const hearsSlack = controls.length > 0;

  const signed = hearsSlack && env.SLACK_SIGNING_SECRET ? createSignedReceiver(env.SLACK_SIGNING_SECRET) : undefined;
  if (signed) listen({ slack, receiver: signed, controls, redact, log });

  if (hearsSlack && env.SLACK_APP_TOKEN) {
    const app = listen({ slack, receiver: createSocketReceiver(env.SLACK_APP_TOKEN, slack), controls, redact, log });
    teardown.add(() => app.stop());
    await app.start().catch((error: unknown) => {
      throw new SetupError(`Slack refused SLACK_APP_TOKEN: ${messageOf(error)}`);
    });
  }

  const routes = [
    healthRoutes(db, registry),
    slackRoutes(signed),
    ...features.flatMap((feature) => feature.routes ?? []),
  ];
  const server = await serveHttp({ host: env.HOST, port: env.PORT, routes, redact, log });
  teardown.add(server.stop);
  return server.port;
}
