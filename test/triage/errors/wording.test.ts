import { expect, test } from "vitest";
import { failing, leadOf } from "../builders.ts";
import { confident } from "../diagnose.ts";
import { FAULT, RELAYED } from "../estate.ts";
import { deploy } from "../shop.ts";

test("a bug is the service's own, though it speaks of a timeout", () => {
  expect(leadOf({ after: failing("KeyError: 'timeout'") })).toMatchObject({ service: "orders", confidence: confident });
});

test("pino-http's note of a service's own answer accuses nobody else", () => {
  const leading = leadOf({
    after: { web: { errors: 0.4, error: "request errored: Error: failed with status code 500" } },
  });
  expect(leading).toMatchObject({ service: "web", contradictingEvidence: [] });
});

test.each([
  ["sorry, too many clients already", "postgres"],
  ["terminating connection due to administrator command", "postgres"],
  ["READONLY You can't write against a read only replica.", "redis"],
  ["OOM command not allowed when used memory > 'maxmemory'.", "redis"],
  ["SQLSTATE[HY000] [2002] Connection refused", "mysql"],
  ["ENOSPC: no space left on device, write", "orders"],
])("a harmless deploy is not blamed for “%s”", (error, service) => {
  const changes = [deploy(FAULT - 60, "orders", "a1b2c3d", "")];
  const leading = leadOf({ after: { web: RELAYED, orders: { errors: 0.4, error } }, changes });
  expect([leading.service, leading.change]).toEqual([service, undefined]);
});
