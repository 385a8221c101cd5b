import { createHmac } from "node:crypto";
import { Hono } from "hono";
import type { Changes } from "../changes/history.ts";
import { CHANGE_SOURCES } from "../changes/sources.ts";
import { hasValidToken } from "./auth.ts";
import { fromStore, parseInput, parseJsonBody } from "./requests.ts";

export interface ChangeSecrets {
  token?: string;
  github?: string;
}

function signedByGitHub(secret: string | undefined, body: Buffer, signature = ""): boolean {
  const expected = secret && `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`;
  return hasValidToken(expected, `Bearer ${signature}`);
}

/** GitHub can send its JSON inside a form. */
const unwrapped = (text: string): string =>
  text.startsWith("payload=") ? (new URLSearchParams(text).get("payload") ?? "") : text;

export const changeRoutes = (changes: Changes, { token, github }: ChangeSecrets): Hono =>
  new Hono().post("/changes/:source?", async (c) => {
    const source = c.req.param("source") ?? "webhook";
    const body = Buffer.from(await c.req.arrayBuffer());
    const signed = source === "github" && signedByGitHub(github, body, c.req.header("x-hub-signature-256"));
    if (!signed && !hasValidToken(token, c.req.header("authorization"))) {
      return c.json({ error: "Send the value of SITREP_WEBHOOK_TOKEN as a bearer token." }, 401);
    }
    const adapter = CHANGE_SOURCES.get(source);
    if (!adapter) return c.json({ error: `Unknown source. Known: ${[...CHANGE_SOURCES.keys()].join(", ")}.` }, 404);
    const reports = parseInput(adapter, parseJsonBody(unwrapped(body.toString().trim())));
    return c.json({ changes: await fromStore(Promise.all(reports.map((report) => changes.add(source, report)))) }, 202);
  });
