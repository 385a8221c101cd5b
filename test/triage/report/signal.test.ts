import { expect, test } from "vitest";
import { analyse } from "../../../src/triage/analyse.ts";
import { BUG, failing, sha } from "../builders.ts";
import { estate, FAULT } from "../estate.ts";
import { iso } from "../shop.ts";

test("a deploy is marked on the leading signal, beside the onset", () => {
  const { signal } = analyse(estate({ after: failing(BUG), changes: [sha(FAULT - 40)] }), "t");
  expect(signal.series).toMatchObject({ service: "orders", metric: "errors" });
  expect(signal.marks).toEqual([
    { at: iso(FAULT), label: "onset" },
    { at: iso(FAULT - 40), label: "deploy c92f60a" },
  ]);
});
