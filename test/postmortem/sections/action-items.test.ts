import { expect, test } from "vitest";
import { rebuildPostmortem } from "../../../src/postmortem/rebuild.ts";
import { acted, filesOf, opened, overridden, section, written } from "../incidents.ts";

test("has an action item for each thing that went wrong, and one to find the cause", () => {
  const { markdown, actionItems } = rebuildPostmortem(
    filesOf([
      opened,
      acted("a1", "Restart", { exitCode: null }),
      acted("a2", "Scale", { checked: false }),
      acted("a3", "Undo a2", { undoesId: "a2", exitCode: 2 }),
      overridden,
      written(1, { principles: ["Be kind", "Every rollback is rehearsed monthly"] }),
    ]),
  );
  expect(actionItems.map(({ id }) => id.replace(/-\d+$/, ""))).toEqual([
    "cause-unknown",
    "unknown-a1",
    "unchecked-a2",
    "rollback-a2",
    "override",
  ]);
  expect(section(markdown, "What went wrong").match(/^- /gm)).toHaveLength(6);
  expect(section(markdown, "Action items")).toMatch(/undo of “Scale”.*rehearsed monthly” \| TBD \| TBD/);
  expect(markdown).not.toContain("Be kind");
});
