import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import type { Registry } from "prom-client";
import { readBody } from "../alerts/body.ts";
import { Overloaded } from "../alerts/group-commit.ts";
import type { Intake } from "../alerts/intake.ts";
import { createSignatureCheck } from "../alerts/signatures.ts";
import type { Sns } from "../alerts/sns.ts";
import { readReports } from "../alerts/sources.ts";
import { type SigningSecrets, Source } from "../config/sections/alerts.ts";
import { InputError } from "../lib/errors.ts";
import type { Logger } from "../observability/logger.ts";
import { counterIn } from "../observability/metrics.ts";
import { hasValidToken } from "./auth.ts";
import { throwUnavailable } from "./requests.ts";

export interface AlertRouteDeps {
  intake: Intake;
  token: string | undefined;
  secrets: SigningSecrets;
  sns: Sns;
  registry: Registry;
  log: Logger;
}

const UNAUTHORISED =
  "Send the value of SITREP_WEBHOOK_TOKEN as a bearer token, or sign the body with the sender's secret.";

/** Always 503, never 429: Alertmanager and SNS drop what gets a 4xx. */
const unavailable = (message: string, cause: unknown): HTTPException => new HTTPException(503, { message, cause });

export function alertRoutes({ intake, token, secrets, sns, registry, log }: AlertRouteDeps): Hono {
  const isSigned = createSignatureCheck(secrets, sns);
  const received = counterIn(
    registry,
    "sitrep_alerts_total",
    "Alerts taken in, redeliveries included, by what the sender reported.",
    ["source", "status"],
  );
  const refused = counterIn(
    registry,
    "sitrep_alert_requests_refused_total",
    "Alert webhooks that were not taken: unauthorised, unreadable or unavailable.",
    ["source", "reason"],
  );

  function subscribe(body: unknown): void {
    sns.subscribe(body).then(
      (topic) => topic && log.info({ topic }, "Subscribed to an SNS topic"),
      (err: unknown) => log.warn({ err }, "Could not confirm an SNS subscription: request it again in AWS"),
    );
  }

  return new Hono().post("/alerts/:source?", async (c) => {
    const source = Source.safeParse(c.req.param("source") ?? "webhook").data;
    const hasToken = hasValidToken(token, c.req.header("authorization"));
    // SNS sends its password only once it has been challenged for one.
    const challenge = { "www-authenticate": source === "cloudwatch" ? 'Basic realm="sitrep"' : "Bearer" };
    if (!source) {
      if (!hasToken) return c.json({ error: UNAUTHORISED }, 401, challenge);
      return c.json({ error: `Unknown source. Known: ${Source.options.join(", ")}.` }, 404);
    }

    const bytes = new Uint8Array(await c.req.arrayBuffer());
    try {
      const genuine =
        hasToken ||
        (await Promise.resolve(isSigned(source, { bytes, header: (name) => c.req.header(name) })).catch((cause) => {
          throw unavailable("The signing certificate could not be read. Try again.", cause);
        }));
      if (!genuine) {
        refused.inc({ source, reason: "unauthorised" });
        return c.json({ error: UNAUTHORISED }, 401, challenge);
      }
      const body = readBody(bytes, c.req.header("content-type"));
      const reports = readReports(source, body);
      if (source === "cloudwatch") subscribe(body);
      // Intake has a deadline of its own.
      const alerts = await intake(source, reports).catch((error: unknown) =>
        throwUnavailable(error instanceof Overloaded ? unavailable(error.message, error) : error),
      );
      for (const { status } of alerts) received.inc({ source, status });
      return c.json({ alerts }, 202);
    } catch (error) {
      refused.inc({ source, reason: error instanceof InputError ? "unreadable" : "unavailable" });
      throw error;
    }
  });
}
