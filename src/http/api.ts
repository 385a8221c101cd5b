import { Hono } from "hono";
import { z } from "zod";
import type { Incidents } from "../store/incidents.ts";
import { requireToken } from "./auth.ts";
import { fromStore, parseInput } from "./requests.ts";

const PageQuery = z.object({
  limit: z.coerce.number().int().min(1).max(500).default(100),
  cursor: z.coerce.number().pipe(z.int32().positive()).optional(),
});

export const apiRoutes = (incidents: Incidents, token: string | undefined): Hono =>
  new Hono()
    .use("/api/*", requireToken(token, "SITREP_API_TOKEN"))
    .get("/api/incidents", async (c) => {
      // A script's first page often has a blank cursor.
      const given = Object.entries(c.req.query()).filter(([, value]) => value !== "");
      const { limit, cursor } = parseInput(PageQuery, Object.fromEntries(given));
      const found = await fromStore(incidents.list({ limit: limit + 1, before: cursor }));
      const page = found.slice(0, limit);
      return c.json({ incidents: page, nextCursor: found.length > limit ? String(page.at(-1)?.number) : null });
    })
    .get("/api/incidents/:id{[a-z0-9-]+}", async (c) => {
      const incident = await fromStore(incidents.find(c.req.param("id")));
      if (!incident) return c.json({ error: "No such incident." }, 404);
      const events = await fromStore(incidents.events(incident.id));
      return c.json({
        ...incident,
        channelId: incident.channel?.id ?? null,
        events: events.slice(0, incident.version),
      });
    });
