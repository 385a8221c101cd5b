import { expect, it } from "vitest";
import { drawChart } from "../../src/charts/draw.ts";
import { chartSvg } from "../../src/charts/svg.ts";

const at = (minute) => new Date(Date.UTC(2026, 0, 1, 0, minute)).toISOString();

/** One value a minute. `undefined` is a minute with no sample. */
const seriesOf = (values) => ({
  labels: {},
  samples: values.flatMap((value, minute) => (value === undefined ? [] : { timestamp: at(minute), value })),
});

const chart = (values, more) => ({
  title: "Errors",
  span: { start: at(0), end: at(6) },
  series: [seriesOf(values)],
  marks: [],
  ...more,
});

const linesIn = (svg) => [...svg.matchAll(/<path d="([^"]*)"/g)].map(([, path]) => path);

it.each([
  ["whole data", [1, 2, 3, 4, 3, 2, 1], [7]],
  ["a missed scrape", [1, 2, 3, undefined, 3, 2, 1], [3, 3]],
  ["a ratio with no traffic", [1, 2, Number.NaN, Infinity, 3, 2, 1], [2, 3]],
])("draws a line only where there are samples: %s", (_what, values, pointsInEachStroke) => {
  const strokes = linesIn(chartSvg(chart(values)))[0].match(/M[^M]+/g);
  expect(strokes.map((stroke) => stroke.split("L").length)).toEqual(pointsInEachStroke);
});

it("keeps a threshold in view when the data is far below it", () => {
  const svg = chartSvg(chart([1, 2, 1], { threshold: 500 }));
  const y = Number(/y1="([^"]+)"[^>]*stroke-dasharray/.exec(svg)[1]);
  expect(y).toBeGreaterThan(0);
  expect(y).toBeLessThan(Number(/^M[\d.]+,([\d.]+)/.exec(linesIn(svg)[0])[1]));
});

it("says how many series it leaves out", () => {
  const svg = chartSvg(chart([], { series: Array(25).fill(seriesOf([1, 2])) }));
  expect(linesIn(svg)).toHaveLength(20);
  expect(svg).toContain("20 of 25 series");
});

it("renders a title and a mark that hold markup and control characters", async () => {
  const text = "p99 < 2s & \u001b[31m</text>";
  const png = await drawChart(chart([1, 2], { title: text, marks: [{ at: at(1), label: text }] }));
  expect(Buffer.from(png, "base64").subarray(1, 4).toString()).toBe("PNG");
});
