import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { messageOf } from "../../src/lib/errors.ts";
import type { Recorder } from "./recorder.ts";

export interface Call {
  order: number;
  log(message: string): void;
  /** Throws if the other service answers with an error. */
  ask(other: Service): Promise<void>;
}

export interface Service {
  name: string;
  url: string;
  /** Records the metrics of the requests since the last call, and returns the share that failed. */
  sample(at: Date): number | undefined;
  close(): void;
}

export async function request({ name, url }: Service, order: number, trace = ""): Promise<void> {
  const response = await fetch(`${url}/${order}`, { headers: { "x-trace": trace } });
  await response.arrayBuffer();
  if (!response.ok) throw new Error(`${name} answered ${response.status}`);
}

/** An HTTP service with logs, a span for each request, and request metrics. */
export async function startService(
  recorder: Recorder,
  name: string,
  route: string,
  handle: (call: Call) => Promise<void>,
): Promise<Service> {
  let finished: { failed: boolean; durationMs: number }[] = [];
  let sampledAt = Date.now();

  const server = createServer(async (incoming, response) => {
    const [inherited, parentId] = String(incoming.headers["x-trace"] ?? "").split("-");
    const [traceId, spanId] = [inherited || randomBytes(8).toString("hex"), randomBytes(4).toString("hex")];
    const order = Number(incoming.url?.slice(1));
    const [start, began] = [new Date().toISOString(), performance.now()];
    const failed = await handle({
      order,
      log: (message) => recorder.log(name, "INFO", message, traceId),
      ask: (other) => request(other, order, `${traceId}-${spanId}`),
    }).then(
      () => false,
      (error: unknown) => {
        recorder.log(name, "ERROR", messageOf(error), traceId);
        return true;
      },
    );
    const durationMs = Number((performance.now() - began).toFixed(1));
    recorder.span({
      traceId,
      spanId,
      parentId,
      service: name,
      name: route,
      start,
      durationMs,
      error: failed || undefined,
    });
    finished.push({ failed, durationMs });
    response.writeHead(failed ? 500 : 200).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    name,
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
    sample(at) {
      const [requests, seconds] = [finished, (at.getTime() - sampledAt) / 1000];
      [finished, sampledAt] = [[], at.getTime()];
      if (seconds > 0) recorder.metric(name, "requests_per_second", requests.length / seconds, at);
      if (requests.length === 0) return undefined;
      const errorRatio = requests.filter(({ failed }) => failed).length / requests.length;
      const durations = requests.map(({ durationMs }) => durationMs).sort((a, b) => a - b);
      recorder.metric(name, "error_ratio", errorRatio, at);
      recorder.metric(name, "latency_p50_ms", durations[durations.length >> 1] ?? 0, at);
      return errorRatio;
    },
  };
}
