import { expect, it } from "vitest";
import { classify, quote } from "../verdicts.ts";

const reasonFor = (program) => classify(`awk ${quote(program)} app.log`).reason;

it.each([
  ['{ print $1 ">" $2 }', "{ print $1 > $2 }", "the awk program writes to a file"],
  ["{ print $1; slow = $2 > 5 }", "{ print $1, slow = $2 > 5 }", "the awk program writes to a file"],
  ["{ print $1 || $2 }", "{ print $1 | $2 }", "the awk program pipes to a command"],
  ["{ print filesystem($1) }", "{ print system($1) }", "awk's system can run a command"],
])("tells %s from %s, and says why", (safe, risky, reason) => {
  expect(reasonFor(safe)).toBe("read-only: awk");
  expect(reasonFor(risky)).toContain(reason);
});
