import { expect, it } from "vitest";
import { createHealth } from "../../src/observability/health.ts";
import { log } from "../support/logger.ts";

it("keeps the address in a check's error out of the public answer", async () => {
  const health = createHealth(log);
  health.add("store", () => Promise.reject(new Error("connect ECONNREFUSED db.internal:5432")));
  health.add("slack", async () => undefined);
  expect(await health.read()).toEqual({ ok: false, checks: { store: "not answering", slack: "ok" } });
});

it("checks once for probes that overlap, and afresh for the next", async () => {
  const health = createHealth(log);
  const problems = ["still starting"];
  health.add("store", async () => problems.shift());
  expect(await Promise.all([health.read(), health.read()])).toMatchObject([{ ok: false }, { ok: false }]);
  expect(await health.read()).toMatchObject({ ok: true });
});
