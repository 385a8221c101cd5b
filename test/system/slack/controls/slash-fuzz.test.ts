import fc from "fast-check";
import { expect, it } from "vitest";
import { useWorld } from "../../../support/world.ts";

const world = useWorld({ withModel: false, config: { playbooks: { shipped: false } } });

const piece = fc.oneof(
  fc.constantFrom(..."\"'`“”—–<>&|*_\\\n\t\0\ud83d"),
  fc.constantFrom(
    "--",
    "--undo",
    "--override",
    "--private",
    "--check",
    "sev1",
    "sev9",
    "a1",
    "a0",
    "h1",
    "off",
    "done",
  ),
  fc.constantFrom("0", "-1", "1e999", "99999999d", "30m", "NaN", "__proto__", "constructor", "inc-", "%s", "$1"),
  fc.constantFrom(
    "<@U0APPROVER>",
    "<@U0NOBODY|x>",
    "<#C0NOWHERE>",
    "<!channel>",
    "支払い🔥",
    "x".repeat(3500),
    '"'.repeat(999),
  ),
  fc.string({ unit: "binary", maxLength: 4 }),
);
const typed = fc
  .array(fc.tuple(piece, fc.constantFrom(" ", " ", "")), { maxLength: 5 })
  .map((pieces) => pieces.flat().join(""));

it("answers every subcommand, whatever is typed after it, and none fails", async () => {
  let incident = await world.open();
  const help = await incident.type(world.approver, "help");
  const names = [...new Set([...help.matchAll(/\/incident (\w+)/g)].map(([, name]) => name))];
  expect(names).toEqual(expect.arrayContaining(["start", "run", "close", "snooze"]));

  for (const [seed, name] of names.entries()) {
    for (const text of fc.sample(typed, { seed, numRuns: 12 })) {
      expect(await incident.type(world.approver, `${name} ${text}`), `${name} ${text}`).not.toContain(
        "could not finish",
      );
      if ((await incident.state()).endedAt) incident = await world.open();
    }
  }
  const troubles = world.logs
    .map((line) => JSON.stringify(line))
    .filter((line) => /request from Slack failed|job failed/.test(line));
  expect(troubles).toEqual([]);
  expect(world.slack.calls.filter(({ error }) => /blocks|too_long|no_text/.test(error))).toEqual([]);
});
