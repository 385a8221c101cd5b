import { describe, expect, test } from "vitest";
import { diagnose } from "../diagnose.ts";
import { estate } from "../estate.ts";
import { at, shop } from "../shop.ts";

describe("findings state their data", () => {
  const outputOf = (snapshot) =>
    diagnose(snapshot)
      .results.map(({ output }) => output)
      .join("\n");

  test("a gradual rise is dated from its start to the level that it quotes", () => {
    const after = { orders: { latency: (second) => Math.min(2, 0.05 + second / 50) } };
    expect(outputOf(estate({ after }))).toMatch(
      /orders: latency rose from \S+ ms to \S+ s between 03:15:\d\dZ and 03:16/,
    );
  });

  test("errors that differ only in their reason stay apart", () => {
    const start = "request failed in the handler of the order service for a customer with";
    const after = { "orders-a": { error: `${start} TypeError` }, "orders-b": { error: `${start} RangeError` } };
    expect(outputOf(estate({ after }))).toMatch(/^(?=.*TypeError)(?=.*RangeError)/s);
  });

  test.each([
    ["error spans", { error: true }, 1, /fails 5 of 5/],
    ["47 calls under one span", {}, 47, /calls SELECT 47 times/],
  ])("traces with %s from the first are not called usual", (_, root, calls, finding) => {
    const traces = [0, 1, 2, 3, 4].flatMap((second) => {
      const span = { traceId: `t${second}`, service: "web", start: at(second), durationMs: 1 };
      const below = Array.from({ length: calls }, (_, id) => ({
        ...span,
        spanId: `${id}`,
        parentId: "root",
        name: "SELECT",
      }));
      return [{ ...span, spanId: "root", name: "GET /", ...root }, ...below];
    });
    expect(outputOf({ ...shop({ seconds: 5 }), metrics: [], logs: [], traces })).toMatch(finding);
  });
});

test("an analysis that found nothing is no source", () => {
  expect(diagnose(shop({})).results.map(({ signal }) => signal)).toEqual(Array(4).fill("record"));
});
