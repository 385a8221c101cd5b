import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { InvalidArgumentError } from "commander";

type Falsy = false | 0 | "" | null | undefined;

/** Waits for a truthy value, and returns it. An error counts as "not yet". */
export async function until<T>(
  what: string,
  look: () => T | Falsy | Promise<T | Falsy>,
  { timeoutMs = 60_000, everyMs = 25 } = {},
): Promise<T> {
  const deadline = performance.now() + timeoutMs;
  for (let cause: unknown; ; await sleep(everyMs)) {
    try {
      const found = await look();
      if (found) return found;
    } catch (error) {
      cause = error;
    }
    if (performance.now() > deadline) throw new Error(`Gave up waiting for ${what}`, { cause });
  }
}

export interface Served {
  url: string;
  port: number;
  close(): void;
}

export async function serve(listener?: RequestListener): Promise<Served> {
  const server = createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return { url: `http://127.0.0.1:${port}`, port, close: () => server.close().closeAllConnections() };
}

export async function freePort(): Promise<number> {
  const { port, close } = await serve();
  close();
  return port;
}

/** Runs `work` for each of `total` numbers, `width` at a time. */
export async function inParallel(total: number, width: number, work: (n: number) => Promise<unknown>): Promise<void> {
  let next = 0;
  const lane = async (): Promise<void> => {
    while (next < total) await work(next++);
  };
  await Promise.all(Array.from({ length: width }, lane));
}

/** Parses a command-line flag. */
export function positive(text: string): number {
  if (!(Number(text) > 0)) throw new InvalidArgumentError("It must be a number above 0.");
  return Number(text);
}
