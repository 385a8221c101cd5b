import { expect, test } from "vitest";
import { at, iso } from "../../../triage/shop.ts";
import { CLEAN, HEADER, read } from "../recorded.ts";

test.each([
  ["a byte-order mark and CRLF", `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`],
  ["bare CR", CLEAN.replaceAll("\n", "\r")],
  ["UTF-16 with tabs", Buffer.from(`\ufeff${CLEAN.replaceAll(",", "\t")}`, "utf16le")],
  ["semicolons and a decimal comma", "sep=;\ntimestamp;service;metric;value\n01.03.2026 03:00:05;café;latency;1.234,5"],
  ["American dates and thousands", `${HEADER}3/1/2026 3:00:05 AM,café,latency,"1,234.50"`],
  ["an offset", `${HEADER}2026-03-01 04:00:05+01:00,café,latency,1.2345E+03`],
  ["a title, empty rows and spare columns", `Export "one,,\n,,,,\n${CLEAN.replaceAll("\n", ",,\n")},,,,,\n\n`],
  ["other columns in another order", `"Value", Note ,Metric,Service,Timestamp\n1234.5,"a, b",latency, café ,${iso(5)}`],
  ["samples not taken", `${CLEAN}${iso(6)},café,latency,\n${iso(7)},café,latency,NaN\n`],
])("CSV with %s reads the same as clean CSV", async (_, content) => {
  const { metrics } = await read({ "metrics.csv": content });
  expect(metrics).toMatchObject([{ times: [at(5)], service: "café", metric: "latency", values: [1234.5] }]);
});
