import { Hono } from "hono";
import { z } from "zod";
import { schemaFor } from "../slack/input/payloads.ts";
import type { SignedReceiver } from "../slack/transport/signed-receiver.ts";
import { parseInput, parseJsonBody } from "./requests.ts";

const Payload = z.record(z.string(), z.unknown());

/** Events come as JSON, commands as a form, and clicks as JSON inside a form. */
function decode(body: string, contentType = ""): unknown {
  if (!contentType.startsWith("application/x-www-form-urlencoded")) return parseJsonBody(body);
  const form = Object.fromEntries(new URLSearchParams(body));
  return form.payload ? parseJsonBody(form.payload) : form;
}

export const slackRoutes = (receiver: SignedReceiver | undefined): Hono =>
  new Hono().post("/slack/events", async (c) => {
    const body = await c.req.text();
    if (!receiver?.isGenuine(body, c.req.header("x-slack-signature"), c.req.header("x-slack-request-timestamp"))) {
      return c.json({ error: "The Slack signature is missing, wrong or too old." }, 401);
    }
    const payload = parseInput(Payload, decode(body, c.req.header("content-type")));
    parseInput(schemaFor(payload), payload);
    const answer = await receiver.receive(payload);
    return answer ? c.json(answer) : c.body(null, 200);
  });
