// The requests that each service really answered, from logs and traces. A postmortem reads neither for its figures.
import type { ContainerLog } from "./cluster/pod-logs.ts";
import type { Trace } from "./recording.ts";

export interface Request {
  at: number;
  failed: boolean;
  ms?: number;
}

/** By service, oldest first. */
export type Requests = Record<string, Request[]>;

const LINES = {
  gateway: /" (?<status>\d{3}) \d+ "/,
  storefront: /"statusCode":(?<status>\d{3}).*"responseTime":(?<ms>\d+)/,
  orders: / status=(?<status>\d{3})(?: duration=(?<ms>\d+)ms)?/,
};

function logged(logs: ContainerLog[], service: string, pattern: RegExp): Request[] {
  const lines = logs.flatMap(({ workload, main, lines }) => (workload === service && main ? lines : []));
  return lines.flatMap(({ at, text }) => {
    const { status, ms } = pattern.exec(text)?.groups ?? {};
    return status ? { at, failed: status.startsWith("5"), ms: ms ? Number(ms) : undefined } : [];
  });
}

const dispatches = (traces: Trace[]): Request[] =>
  traces
    .flatMap(({ spans }) => spans)
    .filter(({ operationName }) => operationName.endsWith("/dispatch"))
    .map(({ startTime, duration }) => ({
      at: Math.round((startTime + duration) / 1000),
      failed: false,
      ms: Math.round(duration / 1000),
    }));

export function requestsIn(logs: ContainerLog[], traces: Trace[] = []): Requests {
  const all = Object.entries(LINES).map(([service, pattern]) => [service, logged(logs, service, pattern)] as const);
  return Object.fromEntries(
    [...all, ["hotrod", dispatches(traces)] as const].map(([service, own]) => [
      service,
      own.sort((a, b) => a.at - b.at),
    ]),
  );
}
