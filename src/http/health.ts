import { Hono } from "hono";
import type { Registry } from "prom-client";
import type { Health } from "../observability/health.ts";

export const healthRoutes = (health: Health, registry: Registry): Hono =>
  new Hono()
    .get("/healthz", (c) => c.json({ ok: true }))
    .get("/readyz", async (c) => {
      const readiness = await health.read();
      return c.json(readiness, readiness.ok ? 200 : 503);
    })
    .get("/metrics", async (c) => c.text(await registry.metrics(), 200, { "content-type": registry.contentType }));
