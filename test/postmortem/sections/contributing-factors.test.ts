import { expect, test } from "vitest";
import { documentOf } from "../documents.ts";
import { acted, BAD_DEPLOY, diagnosed, observed, opened, SLOW_DATABASE, section } from "../incidents.ts";

test("counts an unconfirmed observation as a factor only if it steered the response", () => {
  const factors = (change) =>
    section(documentOf([opened, observed("o1", "Maybe the DNS cache?"), acted("a1", change)]), "Contributing");
  expect(factors("Flush the DNS cache")).toContain("steered the response: “Maybe the DNS cache?”");
  expect(factors("Restart checkout")).not.toContain("DNS");
});

test("counts a quiet log as a blind spot only if it may bear on the cause", () => {
  const statement = "Monitoring degraded: files has no line from this period for redis (its last line is dated 2026)";
  const factors = (service) =>
    section(
      documentOf([
        opened,
        diagnosed("d1", { ...BAD_DEPLOY, service }, { ...SLOW_DATABASE, id: "degraded", statement }),
      ]),
      "Contributing",
    );
  expect([factors("redis"), factors("checkout")].map((text) => text.includes("blind spot"))).toEqual([true, false]);
});
