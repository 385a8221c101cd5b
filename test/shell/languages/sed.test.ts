import { expect, it } from "vitest";
import { classify, quote } from "../verdicts.ts";

const reasonFor = (script) => classify(`sed -n ${quote(script)} app.log`).reason;

it.each([
  ["/w out/p", "/slow/w out"],
  ["s/a/w out/g", "s/a/b/gw out"],
  ["1,+5p", "1,+5r notes"],
  ["$!N", "$!R notes"],
])("tells %s from %s, and quotes the part that is risky", (safe, risky) => {
  expect(reasonFor(safe)).toBe("read-only: sed");
  expect(reasonFor(`${safe}; ${risky}`)).toBe(`sed's ${risky} may write a file or run a command`);
});
