import { scaleLinear, scaleUtc } from "d3-scale";
import { line } from "d3-shape";
import type { Chart } from "../incident/chart.ts";
import type { Sample } from "../incident/recovery/verdict.ts";
import type { Unit } from "../incident/snapshot.ts";
import { spoken } from "../incident/units.ts";
import { median } from "../lib/statistics.ts";
import { formatNumber, truncate } from "../lib/text.ts";

// Type is large for the canvas, since the chart is read at a phone's width.
const WIDTH = 900;
const HEIGHT = 500;
// The edges of the plot.
const LEFT = 125;
const RIGHT = 870;
const TOP = 130;
const BOTTOM = 440;

const INK = "#111827";
const MUTED = "#4b5563";
const GRID = "#e5e7eb";
const LIMIT = "#b91c1c";
const MARK = "#6d28d9";
const JUDGED = "#f1f5f9";
const LINES = ["#1d4ed8", "#0f766e", "#b45309", "#be185d", "#4d7c0f"];
const MAX_SERIES = 20;
const LETTER_WIDTH = 13;

const escapeXml = (text: string): string =>
  text.replace(/[&<>]/g, (special) => `&#${special.charCodeAt(0)};`).replace(/\p{C}/gu, " ");

const label = (x: number, y: number, text: string, fill: string, anchor = "start", size = 21): string =>
  `<text x="${x}" y="${y}" fill="${fill}" text-anchor="${anchor}" font-size="${size}">${escapeXml(text)}</text>`;

const rule = (x1: number, y1: number, x2: number, y2: number, stroke: string, more = ""): string =>
  `<line x1="${x1}" y1="${y1}" x2="${x2}" y2="${y2}" stroke="${stroke}" stroke-width="2" ${more}/>`;

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

const tickLabel = (value: number, unit?: Unit): string =>
  unit && unit !== "count" && unit !== "cores" && value !== 0 ? spoken(value, { unit }) : compact.format(value);

/** The pen lifts over missing data, which must not look like a healthy line. */
function withGaps(samples: Sample[]): [time: number, value: number][] {
  const points = samples
    .filter(({ value }) => Number.isFinite(value))
    .map(({ timestamp, value }): [number, number] => [Date.parse(timestamp), value]);
  const gaps = points.map(([time], at) => time - (points[at - 1]?.[0] ?? time));
  const usual = median(gaps.slice(1));
  return points.flatMap((point, at) => (Number(gaps[at]) > usual * 1.5 ? [[point[0], Number.NaN], point] : [point]));
}

/** Each label flies from its own line like a flag. They step down in the direction they point, so no line crosses one. */
function flags(marks: { x: number; text: string }[]): string[] {
  const fitsRight = ({ x, text }: (typeof marks)[number]): boolean => x + text.length * LETTER_WIDTH < WIDTH;
  const pointsRight = marks.every(fitsRight);
  return marks
    .toSorted((a, b) => (pointsRight ? b.x - a.x : a.x - b.x))
    .map(({ x, text }, index) => {
      const baseline = TOP - 14 - (index % 3) * 23;
      const isRight = pointsRight || x < text.length * LETTER_WIDTH;
      const flag = label(isRight ? x + 7 : x - 7, baseline, text, MARK, isRight ? "start" : "end");
      return rule(x, baseline - 16, x, BOTTOM, MARK) + flag;
    });
}

export function chartSvg({ title, span, series, unit, threshold, window, marks }: Chart): string {
  const shown = series.slice(0, MAX_SERIES).map(({ samples }) => withGaps(samples));
  const values = [threshold ?? 0, ...shown.flat().map(([, value]) => value)].filter(Number.isFinite);
  const low = values.reduce((a, b) => Math.min(a, b), 0);
  const high = values.reduce((a, b) => Math.max(a, b), 0) || Number(low === 0);
  const y = scaleLinear([low, high * 1.05], [BOTTOM, TOP]).nice(4);
  const x = scaleUtc([Date.parse(span.start), Date.parse(span.end)], [LEFT, RIGHT]).clamp(true);
  const xOf = (time: string): number => x(Date.parse(time));
  const moments = x.ticks(4);
  const clock = x.tickFormat(4, moments.some((moment) => moment.getUTCSeconds() > 0) ? "%H:%M:%S" : "%H:%M");
  const path = line(
    ([time]) => x(time),
    ([, value]) => y(value),
  ).defined(([, value]) => Number.isFinite(value));

  const parts = [
    `<rect width="${WIDTH}" height="${HEIGHT}" fill="#fff"/>`,
    label(24, 38, truncate(title, 60), INK, "start", 25),
    window &&
      `<rect x="${xOf(window.start)}" y="${TOP}" width="${xOf(window.end) - xOf(window.start)}" height="${BOTTOM - TOP}" fill="${JUDGED}"/>`,
    ...y
      .ticks(4)
      .flatMap((tick) => [
        rule(LEFT, y(tick), RIGHT, y(tick), GRID),
        label(LEFT - 12, y(tick) + 7, tickLabel(tick, unit), MUTED, "end"),
      ]),
    window && label(RIGHT - 8, TOP + 26, "judged", MUTED, "end"),
    label(24, BOTTOM + 34, "UTC", MUTED),
    ...moments.map((moment) => label(Math.min(x(moment), RIGHT - 20), BOTTOM + 34, clock(moment), MUTED, "middle")),
    ...flags(marks.map((mark) => ({ x: xOf(mark.at), text: truncate(mark.label, 24) }))),
    ...shown.map((points, index) => {
      const pen = `stroke="${LINES[index % LINES.length]}" stroke-width="4" stroke-linecap="round" stroke-linejoin="round"`;
      return `<path d="${path(points) ?? ""}" fill="none" ${pen}/>`;
    }),
    threshold !== undefined && rule(LEFT, y(threshold), RIGHT, y(threshold), LIMIT, 'stroke-dasharray="10 7"'),
    threshold !== undefined && label(LEFT + 8, y(threshold) - 9, `threshold ${formatNumber(threshold)}`, LIMIT),
    series.length > MAX_SERIES && label(RIGHT, 68, `${MAX_SERIES} of ${series.length} series`, MUTED, "end"),
  ];
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${HEIGHT}">${parts.filter(Boolean).join("")}</svg>`;
}
