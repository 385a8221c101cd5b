import { Hono } from "hono";
import type { Intake } from "../alerts/intake.ts";
import { SOURCES } from "../alerts/sources.ts";
import { requireToken } from "./auth.ts";
import { fromStore, parseInput, parseJson } from "./requests.ts";

export const alertRoutes = (intake: Intake, token: string | undefined): Hono =>
  new Hono().post("/alerts/:source?", requireToken(token, "SITREP_WEBHOOK_TOKEN"), async (c) => {
    const source = c.req.param("source") ?? "webhook";
    const adapter = SOURCES.get(source);
    if (!adapter) return c.json({ error: `Unknown source. Known: ${[...SOURCES.keys()].join(", ")}.` }, 404);
    const reports = parseInput(adapter, parseJson(await c.req.text()));
    return c.json({ alerts: await fromStore(intake(source, reports)) }, 202);
  });
