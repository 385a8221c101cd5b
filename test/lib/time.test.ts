import { expect, test } from "vitest";
import { parseDurationMs, parseTime } from "../../src/lib/time.ts";

const iso = (...args: Parameters<typeof parseTime>) => {
  const ms = parseTime(...args);
  return ms && new Date(ms).toISOString();
};

test.each([
  "2026-01-15T10:00:00Z",
  "2026-01-15t10:00:00z",
  "2026-01-15T11:00:00+01:00[Europe/Paris]",
  "2026-01-15 15:30:00.000000+0530",
  "2026-01-15 10:00:00+00",
  "2026-01-15 10:00:00,000",
  "2026/01/15 10:00",
  "2026-01-15 02:00:00 -0800 PST m=+0.01",
  "2026-01-15 05:00:00 America/New_York",
  "20260115T100000Z",
  "20260115100000",
  "Thu, 15 Jan 2026 10:00:00 GMT",
  "Thu Jan 15 11:00:00 CET 2026",
  "Thu Jan 15 10:00:00 2026",
  "Thu Jan 15 2026 11:00:00 GMT+0100 (Central European Standard Time)",
  "January 15th, 2026 at 5:00 AM EST",
  "15/Jan/2026:10:00:00 +0000",
  "1/15/2026, 10:00:00 AM",
  "15.01.2026 10:00",
  "1768471200",
  "1768471200000000000",
  1768471200,
  1768471200000,
  1768471200000000,
])("reads %s", (time) => expect(iso(time)).toBe("2026-01-15T10:00:00.000Z"));

test.each([
  "2026-02-30T10:00:00Z",
  "2026-01-15 25:00",
  "2026-01-15 10:61",
  "2026-01-15 10:00:75",
  "2026-01-15 10:00 IST",
  "0001-01-01T00:00:00Z",
  "01/02/2026 10:00",
  "Jan 15 10:00:00",
  "release 5",
  "",
  0,
])("refuses %j", (time) => expect(parseTime(time)).toBeUndefined());

test("a zone applies only to a time that names none", () => {
  expect(iso("2026-07-01 12:00:00.25", { zone: "Europe/Berlin" })).toBe("2026-07-01T10:00:00.250Z");
  expect(iso("2026-07-01 12:00:00Z", { zone: "Europe/Berlin" })).toBe("2026-07-01T12:00:00.000Z");
});

test("a nearby time settles the order of day and month, and a missing year", () => {
  expect(iso("01/02/2026 10:00", { near: Date.UTC(2026, 1, 2) })).toBe("2026-02-01T10:00:00.000Z");
  expect(iso("Dec 31 23:00:00", { near: Date.UTC(2026, 0, 1) })).toBe("2025-12-31T23:00:00.000Z");
});

test.each([
  ["1h30", undefined, 5_400_000],
  ["1h30", "m", 5_400_000],
  ["45", "m", 2_700_000],
  ["2 days", "s", 172_800_000],
])("reads the length %s, with a bare number in %s", (text, bareUnit, ms) => {
  expect(parseDurationMs(text, bareUnit)).toBe(ms);
});
