import { expect, it } from "vitest";
import { audit, isTrue } from "../../bench/estate/audit.ts";

const START = Date.parse("2026-01-05T10:00:00Z");
/** One request a second. From 10:10:00, every other one fails and all are slow. */
const served = Array.from({ length: 780 }, (_, n) => ({
  at: START + n * 1000,
  failed: n >= 600 && n % 2 === 0,
  ms: n >= 600 ? 900 : 100,
}));
const happened = (of) => ({
  period: { start: START, end: START + 780_000 },
  requests: { gateway: served, storefront: served },
  paged: of && { service: "storefront", of },
});
const TRUE = `- **What broke:** About 90 of 180 requests to storefront failed.[^1]
| Opened | 2026-01-05 10:13:00 UTC | [^1] |
| Time to detect | 3 min | [^1] |
- **Length:** From 2026-01-05 10:10:05 UTC, and not over.[^1]
- **Peak:** The error ratio of storefront reached 50% at 10:12:00 UTC, against a usual 0%.[^1]
| 2026-01-05 10:10:00 | Deploy 1 of orders went out | [^1] |`;
const wrongIn = (text, truth = happened("error ratio")) =>
  audit(text, truth).flatMap((figure) => (isTrue(figure) ? [] : figure.name));

it("passes a true postmortem", () => expect(wrongIn(TRUE)).toEqual([]));

it.each([
  ["About 90", "About 64", "failed"],
  ["of 180", "of 280", "requests"],
  [
    "90 of 180 requests to storefront failed",
    "90 requests to storefront failed, which was nearly all of them",
    "requests",
  ],
  ["10:10:05 UTC", "10:10:50 UTC", "start"],
  ["10:10:05 UTC", "10:10:05 to 10:10:06", "end"],
  ["3 min", "4 s", "time to detect"],
  ["50%", "30%", "peak"],
  ["The error ratio", "The error rate", "peak"],
  ["usual 0%", "usual 7%", "usual"],
  ["10:10:00 | Deploy", "10:08:00 | Deploy", "change"],
])("finds it wrong when %s becomes %s", (from, to, figure) => {
  expect(wrongIn(TRUE.replace(from, to))).toContain(figure);
});

it("demands the figures that the page calls for", () => {
  expect(wrongIn("", happened("p95 latency"))).toEqual([
    "peak",
    "usual",
    "start",
    "time to detect",
    "slow",
    "requests",
  ]);
});

it("takes no outage for true where there was none", () => {
  const well = { ...happened(), requests: { gateway: served.slice(0, 600), storefront: served.slice(0, 600) } };
  expect(wrongIn(TRUE, well)).toEqual(expect.arrayContaining(["start", "failed"]));
});
