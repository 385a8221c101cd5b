import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { xor } from "es-toolkit";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { HTTPException } from "hono/http-exception";
import { routePath } from "hono/route";
import type { Redact } from "../incident/ports.ts";
import { InputError, messageOf, SetupError } from "../lib/errors.ts";
import type { Logger } from "../observability/logger.ts";
import { BODY_LIMIT, limitUploads } from "./uploads.ts";

// No sender waits longer than this for an answer.
const TIMEOUTS = { headersTimeout: 15_000, requestTimeout: 30_000, connectionsCheckingInterval: 2000 };

export interface HttpDeps {
  host: string;
  port: number;
  /** Asked at each request, since a reload replaces some. */
  routes(): Hono[];
  /** Whoever presents it may send as many bodies at once as they like. */
  token?: string;
  redact: Redact;
  log: Logger;
  /** `route` is the pattern, never the path that was asked for. */
  onAnswer?(route: string, status: number, seconds: number): void;
}

function appOf(routes: Hono[], { redact, log, onAnswer }: HttpDeps): Hono {
  const tooLarge = { error: `The body is over the limit of ${BODY_LIMIT} bytes.` };
  const app = new Hono().use(async (c, next) => {
    const began = performance.now();
    await next();
    onAnswer?.(routePath(c, -1), c.res.status, (performance.now() - began) / 1000);
  });
  const countBytes = bodyLimit({ maxSize: BODY_LIMIT, onError: (c) => c.json(tooLarge, 413) });
  app.use(async (c, next) => {
    // Counting turns the body into a web stream, which is slow. Node already holds a body to its declared length.
    if (c.req.header("transfer-encoding")) return countBytes(c, next);
    return Number(c.req.header("content-length")) > BODY_LIMIT ? c.json(tooLarge, 413) : next();
  });
  for (const group of routes) app.route("/", group);
  app.notFound((c) => c.json({ error: "No such route." }, 404));
  app.onError((err, c) => {
    // A sender that hung up halfway is no fault of Sitrep's.
    if (c.req.raw.signal.aborted) return c.json({ error: "The body was cut short." }, 400);
    if (err instanceof InputError) return c.json({ error: redact(err.message) }, 400);
    const known =
      err instanceof HTTPException ? err : new HTTPException(500, { message: "Internal error.", cause: err });
    if (known.status >= 500) log.error({ err: known.cause, route: c.req.path }, "A request failed");
    return c.json({ error: known.message }, known.status);
  });
  return app;
}

export async function serveHttp(deps: HttpDeps): Promise<{ port: number; stop(): Promise<void> }> {
  const { host, port } = deps;
  let served = deps.routes();
  let app = appOf(served, deps);
  function currentApp(): Hono {
    const routes = deps.routes();
    if (xor(routes, served).length > 0) [served, app] = [routes, appOf(routes, deps)];
    return app;
  }

  const server = createServer(
    TIMEOUTS,
    getRequestListener((request, env) => currentApp().fetch(request, env)),
  );
  server.on("request", limitUploads(deps.token));
  // Longer than the idle time of senders and load balancers, which would otherwise reuse a closing connection.
  server.keepAliveTimeout = 125_000;
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    throw new SetupError(`Cannot listen on HOST ${host}, PORT ${port}: ${messageOf(error)}`);
  }
  return {
    port: (server.address() as AddressInfo).port,
    async stop() {
      // Requests under way get a moment to finish.
      const forceClose = setTimeout(() => server.closeAllConnections(), 3000);
      await once(server.close(), "close");
      clearTimeout(forceClose);
    },
  };
}
