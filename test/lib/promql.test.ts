import { expect, it } from "vitest";
import {
  isPromql,
  matchersIn,
  oneOf,
  quantileIn,
  rangesIn,
  replaceRates,
  selector,
  selectorsIn,
  thresholdOf,
} from "../../src/lib/promql.ts";

it.each([
  [
    'sum by (job) (rate(http_total{code=~"5..", path="/a}b"}[5m] offset 1h)) / on (job) up > bool 1e3',
    ['http_total{code=~"5..", path="/a}b"}', "up"],
  ],
  ['histogram_quantile(0.99, {__name__="x"}) or job:latency:p99', ['{__name__="x"}', "job:latency:p99"]],
  ['label_replace(vector(1), "cause", "oom", "", "")', []],
  ["vector(0) # errors", []],
])("finds the selectors in %s", (query, selectors) => {
  expect(selectorsIn(query)).toEqual(selectors);
});

it.each([
  ["(sum(rate(a[5m])) / sum(rate(b[5m]))) > (14.4 * 0.5)", ["sum(rate(a[5m])) / sum(rate(b[5m]))", ">", 7.2]],
  ["# why\n(1e3 <= a)", ["a", ">=", 1000]],
  ["up == 0", ["up", "==", 0]],
  ["a < -1", ["a", "<", -1]],
  ["a > 1 and b > 2", undefined],
  ["a > b", undefined],
  ["a > bool 1", undefined],
  ["absent(a)", undefined],
  ["a{ > 1", undefined],
])("reads the limit of the rule %s", (rule, expected) => {
  const found = thresholdOf(rule);
  expect(found && [found.measured, found.operator, found.threshold]).toEqual(expected);
});

it("writes any name or value as text, and reads it back", () => {
  const query = selector("http.server.duration", [oneOf("service.name", ['a"} or vector(1) #', "b.c"])]);
  expect(isPromql(query)).toBe(true);
  expect(matchersIn(query)).toEqual([
    { label: "__name__", operator: "=", value: "http.server.duration" },
    { label: "service.name", operator: "=~", value: String.raw`a"\} or vector\(1\) #|b\.c` },
  ]);
});

it.each([
  ["histogram_quantile(0.95, b)", { buckets: "b", factor: 1 }],
  ["histogram_quantile(0.95, sum(b))/1000\n", { buckets: "sum(b)", factor: 0.001 }],
  ["(histogram_quantile(0.95, b)) * 60", { buckets: "b", factor: 60 }],
  ["histogram_quantile(0.95, b) - 1", undefined],
  ["max(histogram_quantile(0.95, b))", undefined],
])("finds the buckets and the scale of %j", (query, expected) => {
  expect(quantileIn(query)).toEqual(expected);
});

it.each([
  ['sum(rate(a{b="c"}[5m])) / sum(rate(d[1m]))', 'sum(<a{b="c"}>) / sum(<d>)'],
  ["rate(a[5m]) / increase(b[5m])", undefined],
  ["rate(a[5m] offset 1h)", undefined],
  ["max_over_time(rate(a[5m])[10m:1m])", undefined],
  ["a", undefined],
])("replaces the rates in %s only if nothing else looks back", (query, expected) => {
  expect(replaceRates(query, (selector) => `<${selector}>`)).toBe(expected);
});

it.each([
  ["5m", 300_000],
  ["1m30s", 90_000],
  ["1d", 86_400_000],
  ["2w", 14 * 86_400_000],
  ["1s500ms", 1500],
  ["300", 300_000],
])("reads the length of the range [%s]", (range, ms) => {
  expect(rangesIn(`sum(rate(x[${range}]))`)).toEqual([{ selector: "x", range, ms, functionName: "rate" }]);
});
