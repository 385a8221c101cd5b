import { expect, it } from "vitest";
import { checkCitations, checkCommands, checkTimeline } from "../../bench/faults/checks.ts";
import { line } from "../../blocks/post.ts";
import { BOT } from "../../demo/slack/workspace.ts";

const stamp = (seq) => ({ seq, at: "2026-01-31T03:00:00.000Z", actor: { kind: "system" } });
const notices = ["one", "two", "three"].map((text, n) => ({ type: "notice", text, ...stamp(n + 2) }));
const events = [{ type: "incident_opened", title: "T", severity: "sev3", private: false, ...stamp(1) }, ...notices];

/** Each group of notices is one message. */
function problemsWith(...groups) {
  const messages = groups.map((group) => ({
    user: BOT.userId,
    blocks: group.flatMap((n) => line(notices[n]).message.blocks),
    metadata: { event_payload: { key: line(notices[group[0]]).key } },
  }));
  return checkTimeline(
    "inc",
    events,
    { messages, pins: ["1"] },
    { approversFor: () => [], approverGroupsFor: () => [] },
  );
}

it("the fault suite notices a line that is lost, doubled or out of order", () => {
  expect(problemsWith([0, 1], [2])).toEqual([]);
  for (const groups of [
    [[0], [2]],
    [
      [0, 1],
      [1, 2],
    ],
    [[0], [2], [1]],
    [[0, 1, 2], [2]],
  ]) {
    expect(problemsWith(...groups)).not.toEqual([]);
  }
});

it("the fault suite notices a command that ran twice, unapproved or unrecorded", () => {
  const logs = new Map([["inc", [{ type: "action_started", command: "echo yes" }]]]);
  expect(checkCommands(["yes", "yes", "no"], [{ approved: new Set(["yes"]) }], logs)).toEqual([
    "yes ran twice",
    "no ran unapproved",
    "no ran unrecorded",
  ]);
});

it("the fault suite notices a citation that leads nowhere", () => {
  const files = new Map([["timeline.jsonl", "{}\n"]]);
  expect(checkCitations("inc", "It broke (timeline.jsonl#L1, timeline.jsonl#L2).", files)).toEqual([
    "inc: timeline.jsonl#L2 does not resolve",
  ]);
});
