import { expect, test } from "vitest";
import { rebuildPostmortem } from "../../src/postmortem/rebuild.ts";
import { filesOf, opened, resolved, responder } from "./incidents.ts";

test("an incident that a person opened has no time to acknowledge for the report", () => {
  const acknowledged = (by) => rebuildPostmortem(filesOf([{ ...opened, by }, resolved])).figures.acknowledge;
  expect(acknowledged(responder)).toBeUndefined();
  expect(acknowledged({ kind: "monitoring" })).toBeGreaterThan(0);
});
