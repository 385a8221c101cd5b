import { Hono } from "hono";
import type { Registry } from "prom-client";
import type { Sql } from "../store/database.ts";
import { fromStore } from "./requests.ts";

export const healthRoutes = (sql: Sql, registry: Registry): Hono =>
  new Hono()
    .get("/healthz", (c) => c.json({ ok: true }))
    .get("/readyz", async (c) => {
      await fromStore(sql.query("SELECT 1"));
      return c.json({ ok: true });
    })
    .get("/metrics", async (c) => c.text(await registry.metrics(), 200, { "content-type": registry.contentType }));
