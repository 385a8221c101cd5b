import { once } from "node:events";
import { cpSync, mkdtempSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { inject, vi } from "vitest";

export const ROOT = join(import.meta.dirname, "../..");
export const CLI = join(ROOT, "dist/src/cli/main.js");

export const scratchDir = () => mkdtempSync(join(inject("scratch"), "t"));

/** A data folder that holds an empty embedded database. */
export function dataDir(parent = scratchDir()) {
  const folder = join(parent, "data");
  cpSync(inject("blankDatabase"), join(folder, "postgres"), { recursive: true });
  return folder;
}

/** Waits for a truthy value, and returns it. */
export const until = (look, timeout = 30_000) =>
  vi.waitFor(
    async () => {
      const found = await look();
      if (!found) throw new Error(`Still waiting for ${look}`);
      return found;
    },
    { timeout, interval: 20 },
  );

/** A JSON server on loopback. `respond({url, body, headers})` gives `{status?, json}`. */
export async function serveJson(respond) {
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const url = new URL(request.url, "http://127.0.0.1");
    const { status = 200, json } = await respond({ url, body, headers: request.headers });
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(json));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}

export async function freePort() {
  const server = await serveJson(() => ({}));
  server.close();
  return Number(new URL(server.url).port);
}
