import { expect, it, vi } from "vitest";
import { instant } from "../../src/alerts/fields.ts";

it("reads every spelling of a date, wherever Sitrep runs, and no placeholder or guess", ({ onTestFinished }) => {
  vi.stubEnv("TZ", "Asia/Tokyo");
  onTestFinished(() => vi.unstubAllEnvs());
  const seconds = Date.UTC(2026, 0, 5, 10) / 1000;
  const spellings = [
    ...[seconds, seconds * 1e3, `${seconds}000`, seconds * 1e6, seconds * 1e9],
    ...["2026-01-05T10:00:00.000000001Z", "2026-01-05T11:00:00+0100", "2026-01-05T12:00+02", "2026-01-05 10:00:00"],
    ...["2026-01-05 10:00:00 +0000 UTC", "Mon, 05 Jan 2026 10:00:00 GMT"],
    ...["2026-01-05 11:00:00.0 +0100 CET m=+0.01", "20260105T100000Z", "2026/01/05 10:00:00", "2026-01-05t10:00:00z"],
    ...["5 Jan 2026 10:00", "January 5, 2026 5:00 AM EST", "Mon Jan 05 2026 11:00:00 GMT+0100 (CET)"],
    ...["Mon Jan 5 11:00:00 CET 2026", "Mon Jan 05 11:00:00 +0100 2026", "Mon, 05 Jan 2026 11:00:00 +0100 CET"],
    ...["2026-01-05 05:00:00 EST", "2026-01-05 15:30 +05:30", "2026-1-5 9:00:00 -0100", "2026-01-05 7:00 PM JST"],
    ...["05/Jan/2026:11:00:00 +0100", "05-Jan-2026 10:00", "January 5th, 2026 at 12:00 am HST", "5.1.2026 10:00:00"],
    ...["20260105100000", 202601051000, "2026-01-05 11:00 GMT+1", "2026-01-05T11:00+01:00[Europe/Paris]"],
  ];
  expect(new Set(spellings.map((spelling) => instant.parse(spelling)))).toEqual(new Set(["2026-01-05T10:00:00.000Z"]));
  for (const day of ["25/12/2026", "12/25/2026", "25-Dec-2026", "20261225"])
    expect(instant.parse(day)).toBe("2026-12-25T00:00:00.000Z");
  const twoWays = ["01/02/2026", "2026-01-05 10:00 IST", "Mon Jan 5 10:00:00 IST 2026"];
  for (const junk of [
    "0001-01-01T00:00:00Z",
    "soon",
    "node 1",
    "2026-02-30",
    "2026-02-30T10:00:00Z",
    "30 Feb 2026",
    "20261325100000",
    7,
    null,
    0,
    {},
    ...twoWays,
  ])
    expect(instant.parse(junk)).toBeUndefined();
});
