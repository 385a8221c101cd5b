// An alert's own rule as the proof of recovery, for rules as teams write them, on a real Prometheus.
import { afterAll, beforeAll, expect, it } from "vitest";
import { createMetricReader } from "../../../../agents/deployer/metric-reader.ts";
import { goalOfRule } from "../../../../src/incident/recovery/alert-rule.ts";
import { windowMs } from "../../../../src/incident/recovery/criteria.ts";
import { judgeRecovery } from "../../../../src/incident/recovery/verdict.ts";
import { emptyIncident, evolve } from "../../../../src/incident/state.ts";
import { startPrometheusWith } from "../../../support/monitoring.ts";
import { telemetryFor } from "../../../support/telemetry.ts";

const STEP = 15;
const TROUBLE = 900;
const WELL = { requests: 10, failures: 0, queue: 5, up: 1 };
const FAILING = { ...WELL, failures: 1.2, queue: 500 };
const IDLE = { ...WELL, requests: 0 };
const DEAD = { up: 0 };

/** Each job has an instance `a`, which fails and then, from so many seconds ago, does something else. */
const JOBS = {
  mended: [400, WELL],
  failing: [400, FAILING],
  replaced: [400, {}, { b: (ago) => (ago <= 400 ? { ...WELL, failures: undefined } : {}) }],
  deserted: [400, IDLE],
  "just-deserted": [150, IDLE],
  dead: [400, DEAD],
  "just-gone": [150, {}],
  "half-dead": [400, DEAD, { b: () => WELL }],
  restarted: [400, WELL, {}, DEAD],
  unrecorded: [400, FAILING],
  "scraped-seldom": [600, WELL],
};

const ratio = (range, only = "") =>
  `sum by (job) (rate(http_requests_total{${only}code=~"5.."}[${range}])) / sum by (job) (rate(http_requests_total{${only}}[${range}]))`;
const RECORDING = [
  { record: "job:errors:ratio5m", expr: ratio("5m") },
  { record: "job:errors:ratio1h", expr: ratio("1h") },
  { record: "stalled:errors:ratio5m", expr: ratio("5m") },
  ...Object.keys(JOBS).map((job) => ({
    record: "slo:errors:ratio5m",
    expr: ratio("5m", `job="${job}",`).replaceAll(" by (job) ", ""),
    labels: { slo: job },
  })),
];

function samples(now) {
  const series = new Map();
  const add = (name, value, ago) => series.set(name, [...(series.get(name) ?? []), `${name} ${value} ${now - ago}`]);
  for (const [job, [since, then, others, during = FAILING]] of Object.entries(JOBS)) {
    const instances = { a: (ago) => (ago > TROUBLE ? WELL : ago > since ? during : then), ...others };
    const counts = {};
    const history = [];
    // The samples run on past the present, as if they were still being scraped.
    for (let ago = 1800; ago >= -240; ago -= STEP) {
      for (const [instance, stateAt] of Object.entries(instances)) {
        const { requests, failures, queue, up } = stateAt(ago);
        const scraped = job === "scraped-seldom" && ago % 60 !== 0 ? () => {} : add;
        const labels = `job="${job}",instance="${instance}"`;
        if (up !== undefined) scraped(`up{${labels}}`, up, ago);
        if (queue !== undefined) scraped(`queue_depth{${labels}}`, queue, ago);
        for (const [code, rate] of Object.entries({ 200: requests, 500: failures })) {
          if (rate === undefined) continue;
          const name = `http_requests_total{${labels},code="${code}"}`;
          counts[name] = (counts[name] ?? 0) + rate * STEP;
          scraped(name, counts[name], ago);
        }
        history.push({ ago, requests, failures });
      }
      const record = (name, seconds) => {
        const rows = history.filter((row) => row.ago < ago + seconds);
        const sum = (key) => rows.reduce((total, row) => total + (row[key] ?? 0), 0);
        if (rows.some(({ failures }) => failures !== undefined))
          add(name, sum("failures") / (sum("failures") + sum("requests")), ago);
      };
      record(`job:errors:ratio1h{job="${job}"}`, 3600);
      // Backfilled series linger for five minutes, so these end that much sooner than their counters would let them.
      if (job !== "replaced" || ago > 400) {
        record(`job:errors:ratio5m{job="${job}"}`, 300);
        record(`slo:errors:ratio5m{slo="${job}"}`, 300);
      }
      if (ago > 400) record(`stalled:errors:ratio5m{job="${job}"}`, 300);
    }
  }
  return [...series].sort().flatMap(([, lines]) => lines);
}

let prometheus;
beforeAll(async () => {
  prometheus = await startPrometheusWith(samples(Math.floor(Date.now() / 1000)), RECORDING);
});
afterAll(() => prometheus?.stop());

async function judge(expression, job) {
  const { signal } = new AbortController();
  const telemetry = telemetryFor({ providers: [{ type: "prometheus", url: prometheus.url }] });
  const reader = createMetricReader(telemetry, { baselineMinutes: 10, baselineGapMinutes: 5 });
  const ago = (ms) => new Date(Date.now() - ms).toISOString();
  const alert = {
    labels: { alertname: "Trouble", job, slo: job, instance: "a" },
    url: `http://prometheus.invalid/graph?g0.expr=${encodeURIComponent(expression)}`,
  };
  const span = { start: ago(TROUBLE * 1000), end: ago(0) };
  const rule = await telemetry.metrics.get("prometheus").ruleBehind(alert, span, signal);
  const incident = evolve(emptyIncident("inc"), { type: "incident_opened", seq: 1, at: ago(600_000) });
  const fixed = await reader.freeze(goalOfRule(rule, "prometheus"), incident, signal);
  const verdict = await reader.read(fixed, { start: ago(windowMs(fixed)), end: ago(0) }, signal).then(
    (readings) => judgeRecovery(fixed, readings),
    ({ message }) => ({ verdict: "unverifiable", reason: message }),
  );
  return { rule, ...verdict };
}

const OF_REQUESTS = { mended: "recovered", failing: "failing", replaced: "recovered", deserted: "unverifiable" };
const OF_A_GAUGE = { mended: "recovered", failing: "failing", dead: "unverifiable", "half-dead": "unverifiable" };

it.each([
  [`${ratio("5m")} > 0.05`, { ...OF_REQUESTS, dead: "unverifiable" }],
  [`${ratio("1h")} > 0.005 and ${ratio("5m")} > 0.005`, OF_REQUESTS],
  [`${ratio("5m")} > 0.05 and sum by (job) (rate(http_requests_total[5m])) > 1`, OF_REQUESTS],
  [
    'sum by (job) (rate(http_requests_total{code=~"5.."}[5m])) > 1',
    { ...OF_REQUESTS, "just-deserted": "unverifiable", "just-gone": "unverifiable" },
  ],
  ["job:errors:ratio5m > 0.05", { ...OF_REQUESTS, "scraped-seldom": "recovered" }],
  ["job:errors:ratio1h > (0.5 * 0.01) and job:errors:ratio5m > (0.5 * 0.01)", OF_REQUESTS],
  ['max(slo:errors:ratio5m{slo="JOB"} > 0.05) without (window)', OF_REQUESTS],
  ["stalled:errors:ratio5m > 0.05", { unrecorded: "unverifiable" }],
  ["queue_depth > 100", { ...OF_A_GAUGE, replaced: "recovered", "scraped-seldom": "recovered" }],
  ["queue_depth > 100 and up == 1", OF_A_GAUGE],
  ["queue_depth > 100 unless up == 0", OF_A_GAUGE],
  ["sum by (job) (rate(http_requests_total[5m])) > 11", { mended: "recovered", "just-gone": "unverifiable" }],
  [`queue_depth > 100 and on () vector(time()) < ${Math.floor(Date.now() / 1000) - 300}`, OF_A_GAUGE],
  ["up == 0", { restarted: "recovered", dead: "failing", "half-dead": "failing" }],
  ['absent(up{job="JOB"} == 1)', { restarted: "recovered", dead: "failing" }],
])("judges each service by the rule %s", async (expression, expected) => {
  const verdicts = {};
  for (const job of Object.keys(expected)) verdicts[job] = (await judge(expression.replace("JOB", job), job)).verdict;
  expect(verdicts).toEqual(expected);
});

it("gives a remedy the time that a recording rule looks back", async () => {
  expect((await judge("job:errors:ratio1h > 0.005 and job:errors:ratio5m > 0.005", "mended")).rule.lagSeconds).toBe(
    300,
  );
});
