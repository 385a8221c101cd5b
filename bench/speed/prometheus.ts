import { type Served, serve } from "../rig/basics.ts";

const SERVICES = 20;

export const QUERIES = { latency: "latency", errors: "errors", cpu: "cpu", memory: "memory", requests: "requests" };

/** Gives triage something to read: for any range query, a noisy series for each service, and a late step in one. */
export const startMetrics = (): Promise<Served> =>
  serve((request, response) => {
    const {
      start = "",
      end = "",
      step,
    } = Object.fromEntries(new URL(request.url ?? "", "http://127.0.0.1").searchParams);
    const [from, to] = [Date.parse(start) / 1000, Date.parse(end) / 1000];
    const times = Array.from({ length: Math.floor((to - from) / Number(step)) + 1 }, (_, n) => from + n * Number(step));
    const result = Array.from({ length: SERVICES }, (_, service) => ({
      metric: { service: `service-${service}` },
      values: times.map((time, n) => [
        time,
        String(10 + Math.sin(n * (service + 1)) + (service === 0 && time > to - 120 ? 30 : 0)),
      ]),
    }));
    response.end(JSON.stringify({ status: "success", data: { resultType: "matrix", result } }));
  });
