// A simulated shop: web calls checkout, which calls payments. One sample and a few requests each second.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { groupBy } from "es-toolkit";
import { meaningOfName } from "../../src/telemetry/metric-names.ts";
import { scratchDir } from "../support/basics.ts";

const START = Date.parse("2026-03-01T03:00:00Z");
export const at = (second) => START + second * 1000;
export const iso = (second) => new Date(at(second)).toISOString();
export const deploy = (second, service, ref, description) => ({
  timestamp: iso(second),
  kind: "deploy",
  service,
  ref,
  description,
});

const CHAIN = ["web", "checkout", "payments"];

/**
 * Each fault is `{service, from, to?}` and what it does: `error` (the line that a failing request logs), `share` (of
 * requests), `slowMs`, `transitMs`, `pool` (connections in use) or `skips` (its closing log line).
 */
export function shop({ seconds = 45, faults = [], changes = [], seed = 1, alert = {} }) {
  let state = seed;
  const random = () => {
    state = (state * 48271) % 2147483647;
    return (state % 1000) / 1000;
  };
  const snapshot = {
    alert: { title: "The shop is failing", service: "web", firedAt: iso(seconds), ...alert },
    metrics: [],
    logs: [],
    traces: [],
    topology: [],
    changes,
    providers: { metrics: "shop", logs: "shop", traces: "shop", changes: "shop" },
    degraded: [],
  };
  const faultIn = (service, second) =>
    faults.find((fault) => fault.service === service && second >= fault.from && second < (fault.to ?? Infinity)) ?? {};

  function serve(depth, second, start, traceId, parentId) {
    const service = CHAIN[depth];
    const fault = faultIn(service, second);
    const log = (level, message) => snapshot.logs.push({ time: start, service, level, message, traceId });
    const span = { traceId, spanId: `${traceId}-${service}`, parentId, service, name: "POST /order", start };
    span.durationMs = 5 + 5 * random() + (fault.slowMs ?? 0);
    log("INFO", `received order ${Math.round(random() * 1e5)}`);
    const next = CHAIN[depth + 1];
    if (fault.error && random() < (fault.share ?? 1)) {
      span.error = true;
      log("ERROR", fault.error);
    } else if (next) {
      const spanId = `${span.spanId}-call`;
      const callee = serve(depth + 1, second, start + 2, traceId, spanId);
      const durationMs = callee.durationMs + 2 + (faultIn(next, second).transitMs ?? 0);
      snapshot.traces.push({
        ...span,
        spanId,
        parentId: span.spanId,
        start: start + 1,
        durationMs,
        error: callee.error,
      });
      span.durationMs += durationMs;
      span.error = callee.error;
      if (callee.error) log("ERROR", `${next} answered 500`);
    }
    if (!span.error && !fault.skips) log("INFO", "order stored");
    snapshot.traces.push(span);
    return span;
  }

  for (let second = 0; second < seconds; second++) {
    const first = snapshot.traces.length;
    for (let request = 0; request < 8; request++) serve(0, second, at(second) + request * 120, `t${second}-${request}`);
    for (const service of CHAIN) {
      const spans = snapshot.traces.slice(first).filter(({ spanId }) => spanId.endsWith(service));
      const values = {
        error_ratio: spans.filter(({ error }) => error).length / spans.length,
        latency_ms: spans.reduce((total, { durationMs }) => total + durationMs, 0) / spans.length,
        pool_in_use: faultIn(service, second).pool ?? Math.round(2 * random()),
      };
      for (const [metric, value] of Object.entries(values)) {
        if (spans.length > 0) snapshot.metrics.push({ time: at(second + 1), service, metric, value });
      }
    }
  }
  return { ...snapshot, metrics: seriesOf(snapshot.metrics) };
}

/** Samples, each `{time, service, metric, value}`, as a provider hands them over. */
export const seriesOf = (samples) =>
  Object.values(groupBy(samples, ({ service, instance, metric }) => `${service} ${instance} ${metric}`)).map((own) => {
    const { time, value, ...names } = own[0];
    const [times, values] = [own.map(({ time }) => time), own.map(({ value }) => value)];
    return { ...meaningOfName(names.metric), ...names, times, values };
  });

export const samplesOf = (metrics) =>
  metrics.flatMap(({ times, values, ...names }) => times.map((time, at) => ({ ...names, time, value: values[at] })));

/** The files of a snapshot's folder. */
export function filesOf({ alert, metrics, logs, traces, changes }) {
  const stamp = (time) => new Date(time).toISOString();
  const lines = (rows) => `${rows.join("\n")}\n`;
  return {
    "alert.json": JSON.stringify(alert, null, 2),
    "metrics.csv": lines([
      "timestamp,service,metric,value",
      ...samplesOf(metrics).map(({ time, service, metric, value }) => [stamp(time), service, metric, value]),
    ]),
    "logs.ndjson": lines(logs.map(({ time, ...rest }) => JSON.stringify({ timestamp: stamp(time), ...rest }))),
    "traces.ndjson": lines(traces.map((span) => JSON.stringify({ ...span, start: stamp(span.start) }))),
    "topology.csv": "caller,callee\nweb,checkout\ncheckout,payments\n",
    "changes.json": JSON.stringify(changes, null, 2),
  };
}

export function folderWith(files, dir = scratchDir()) {
  mkdirSync(dir, { recursive: true });
  for (const [name, content] of Object.entries(files)) writeFileSync(join(dir, name), content);
  return dir;
}

/** Errors for a fault to log. */
export const COUPONS = "TypeError in applyCoupon: discount is undefined";
export const POOL = "timed out waiting for a database connection";
export const DECLINED = "the merchant key was rejected";
