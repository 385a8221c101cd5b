import { expect, it } from "vitest";
import { trafficQueryFor } from "../../../src/incident/recovery/traffic.ts";
import { judgeRecovery, turnedHealthyAt } from "../../../src/incident/recovery/verdict.ts";

const at = (seconds) => new Date(Date.UTC(2026, 0, 1) + seconds * 1000).toISOString();
const criteria = { metricName: "errors", threshold: 5, comparison: "lt", windowMinutes: 1, provider: "p" };
const window = { start: at(0), end: at(60) };
const series = (values, from = 0) => ({
  labels: {},
  samples: values.flatMap((value, index) => (value === null ? [] : { timestamp: at(from + index * 10), value })),
});
const good = series([1, 1, 1, 1, 1, 1, 1]);
const ofRule = (expression, metricName = expression) => ({ metricName, rule: { name: "R", expression, labels: {} } });
const [rule, bareRule] = [ofRule("errors > 5", "errors"), ofRule("a > b")];
const failures = { metricName: 'rate(requests{code="500"}[1m])', trafficQuery: "rate(requests[1m])" };

it.each([
  [
    "a rule is false, on pods that come and go",
    { series: [series([1, 1, 1]), series([1, 1, 1, 1], 30)] },
    rule,
    "recovered",
  ],
  ["a rule is true", { series: [good], firing: [good] }, rule, "failing"],
  ["a rule's metric has a gap", { series: [series([1, 1, 1])] }, rule, "unverifiable"],
  ["a rule with no value is false", { series: [], presence: [good] }, bareRule, "recovered"],
  ["all that such a rule reads is gone", { series: [] }, bareRule, "unverifiable"],
  ["a pod no longer waits", { series: [] }, ofRule("kube_pod_container_status_waiting_reason > 0"), "recovered"],
  ["requests flow, and no failure was counted", { series: [], traffic: [good] }, failures, "recovered"],
  ["no failure was counted, and nor were requests", { series: [] }, failures, "unverifiable"],
  ["requests flow, and another metric is gone", { series: [], traffic: [good] }, { trafficQuery: "q" }, "unverifiable"],
  ["what must stay up is gone", { series: [], traffic: [good] }, { ...failures, comparison: "gt" }, "unverifiable"],
  ["the samples are from after the window", { series: [series([1, 1, 1, 1, 1, 1, 1, 9])] }, {}, "recovered"],
  ["every sample passes", { series: [good] }, {}, "recovered"],
  ["traffic flows", { series: [good], traffic: [good] }, { usualTraffic: 2 }, "recovered"],
  ["it failed only before the window", { series: [series([9, 1, 1, 1, 1, 1, 1, 1], -10)] }, {}, "recovered"],
  ["one sample fails", { series: [series([1, 1, 9, 1, 1, 1, 1])] }, {}, "failing"],
  ["one series fails", { series: [series([5, 5, 5, 5, 5, 5, 5]), good] }, {}, "failing"],
  [
    "it is above its share of the baseline",
    { series: [good] },
    { baselineComparison: "percent-of-baseline", baseline: 10 },
    "failing",
  ],
  ["the baseline is missing", { series: [good] }, { baselineComparison: "percent-of-baseline" }, "unverifiable"],
  ["there is no data", { series: [] }, {}, "unverifiable"],
  ["a value is NaN", { series: [series([1, 1, Number.NaN, 1, 1, 1, 1])] }, {}, "unverifiable"],
  ["there is a gap", { series: [series([1, 1, null, null, null, 1, 1])] }, {}, "unverifiable"],
  ["the samples stop early", { series: [series([1, 1, 1])] }, {}, "unverifiable"],
  ["the samples are from before the action", { series: [series([1, 1, 1, 1, 1, 1], -60)] }, {}, "unverifiable"],
  ["old values are repeated", { series: [good], scrapes: [{ asOf: at(60), times: [at(5)] }] }, {}, "unverifiable"],
  ["traffic stops", { series: [good], traffic: [series([1, 1, 1, 0, 0, 0, 0])] }, {}, "unverifiable"],
  [
    "traffic has only just stopped",
    { series: [good], traffic: [good], recentTraffic: [series([0])] },
    {},
    "unverifiable",
  ],
  ["a rule could not have seen the trouble", { series: [good], blindSpot: "it is off at night" }, rule, "unverifiable"],
  ["what a rule reads is no longer scraped", { series: [good], presence: [series([1, 1])] }, rule, "unverifiable"],
  ["traffic has no data", { series: [good], traffic: [] }, {}, "unverifiable"],
  ["only a trickle is left", { series: [good], traffic: [good] }, { usualTraffic: 900 }, "unverifiable"],
])("when %s", (_case, readings, more, verdict) => {
  expect(judgeRecovery({ ...criteria, ...more }, { window, ...readings }).verdict).toBe(verdict);
});

it.each([
  ['sum(rate(requests{job="a/b",code=~"5.."}[1m]))', 'sum(rate(requests{job="a/b"}[1m]))'],
  ['sum(rate(requests{code="500"}[1m])) / sum(rate(requests[1m]))', "sum(rate(requests[1m]))"],
  ["histogram_quantile(0.95, rate(http_seconds_bucket[5m]))", 'sum(rate(http_seconds_bucket{le="+Inf"}[5m]))'],
  ["rate(http_requests_rejected_total[1m])", undefined],
  ['rate(errors_total{job="cart"}[1m])', undefined],
  ["queue_depth", undefined],
])("finds the traffic behind %s", (query, traffic) => expect(trafficQueryFor(query)).toBe(traffic));

it.each([
  [[1, 9, 1, 9, 1, 1, 1], at(40)],
  [[1, 1, 1, 1, 1, 1, 1], undefined],
])("dates the recovery of %j by its last failure", (values, expected) => {
  expect(turnedHealthyAt(criteria, { window, series: [series(values)] }, at(60))).toBe(expected);
});
