import type { MetricSeries } from "../../incident/snapshot.ts";
import { groupBy } from "../../lib/collections.ts";
import { truncate } from "../../lib/text.ts";
import { parseTime } from "../../lib/time.ts";
import { meaningOfName } from "../metric-names.ts";
import { parseCsv } from "./files/csv.ts";
import { decimalMarkOf, parseNumber } from "./files/numbers.ts";
import type { TextFile } from "./files/text-file.ts";
import { type Context, notATime } from "./format.ts";

/** How exporters and spreadsheets write a sample that was not taken. */
const NO_SAMPLE = /^(?:|nan|null|#?n\/?a|[+-]?inf(?:inity)?)$/i;

type Names = Pick<MetricSeries, "service" | "metric" | "instance" | "peer">;

const keyOf = ({ service, metric, instance = "", peer = "" }: Names): string =>
  `${service}\n${metric}\n${instance}\n${peer}`;

/** A date that reads two ways is the one nearer to `near`. A series that is not `described` goes by its name. */
export function parseMetrics(file: TextFile, near: number, described: Context["series"] = []): MetricSeries[] {
  const { rows, delimiter, refuse } = parseCsv(file, ["timestamp", "service", "metric", "value"], ["instance", "peer"]);
  const mark = decimalMarkOf(rows.map(({ value }) => value));
  // Every series repeats the same few timestamps.
  const times = new Map<string, number>();
  const samples = rows.flatMap((row, index) => {
    const { timestamp, service, metric, value: cell } = row;
    const time = times.get(timestamp) ?? parseTime(timestamp, { near });
    if (time === undefined) throw refuse(index, `timestamp: ${notATime(timestamp)}`);
    times.set(timestamp, time);
    if (!service || !metric) throw refuse(index, `${service ? "metric" : "service"} is empty`);
    if (NO_SAMPLE.test(cell)) return [];
    const value = parseNumber(cell, mark ?? ".");
    if (value === undefined)
      throw refuse(index, `value: “${truncate(cell, 40)}” is not a number like 1234${mark ?? "."}5`);
    if (!mark && (cell.includes(",") || (delimiter === ";" && cell.includes(".")))) {
      throw refuse(index, `value: “${cell}” may hold decimals or thousands. Write it like 1234.5`);
    }
    return [{ row, time, value }];
  });

  const descriptions = new Map(described.map((series) => [keyOf(series), series]));
  return [...groupBy(samples, ({ row }) => keyOf(row))].map(([key, own]) => {
    const { service, metric, instance, peer } = own[0].row;
    own.sort((a, b) => a.time - b.time);
    return {
      ...(descriptions.get(key) ?? {
        service,
        metric,
        ...meaningOfName(metric),
        ...(instance && { instance }),
        ...(peer && { peer, side: "client" }),
      }),
      times: own.map(({ time }) => time),
      values: own.map(({ value }) => value),
    };
  });
}
