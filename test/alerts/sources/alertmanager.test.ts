import { expect, it } from "vitest";
import { prometheus, read } from "./bodies.ts";

it("says when the sender has cut a group short", () => {
  expect(read("alertmanager", { ...prometheus("firing"), truncatedAlerts: 12 }).description).toContain("left out 12");
});
