// Rule 3: what follows a command, however it ends.
import { describe, expect, it } from "vitest";
import { reject } from "../../../src/incident/actions/approval.ts";
import {
  acceptChange,
  markOutcomeUnknown,
  recordPostcondition,
  settleOutcome,
  showPause,
} from "../../../src/incident/actions/execution.ts";
import { propose } from "../../../src/incident/actions/propose.ts";
import { startRollback } from "../../../src/incident/actions/rollback.ts";
import { record, sequence } from "../../../src/incident/decision.ts";
import { moveTo } from "../../../src/incident/lifecycle/transition.ts";
import { relapse } from "../../../src/incident/recovery/decide.ts";
import {
  AGENT,
  by,
  exit,
  minute,
  opened,
  play,
  proposal,
  ran,
  requested,
  started,
  statusesOf,
  watching,
} from "../deciding.ts";

const checked = (status) => recordPostcondition("a1", { status, detail: "" }, minute(1));
const running = play(opened, started("a1"), requested("a2", { command: "scale 9" }));
const unknown = play(running, markOutcomeUnknown("a1"));
const unconfirmed = play(running, exit(0), checked("unknown"));

describe("a command", () => {
  it.each([
    ["remediating", ["running", "proposed"], "runs", []],
    ["remediating", ["executed", "proposed"], "awaits its postcondition", [exit(0)]],
    ["monitoring", ["executed", "proposed"], "took effect", [exit(0), checked("pass")]],
    ["investigating", ["failed", "lapsed"], "failed", [exit(1)]],
    ["investigating", ["executed", "lapsed"], "could not be confirmed", [exit(0), checked("unknown")]],
    ["investigating", ["executed", "lapsed", "approved"], "did not apply", [exit(0), checked("fail")]],
    ["investigating", ["unknown", "lapsed"], "was cut off", [markOutcomeUnknown("a1")]],
  ])("leaves the incident %s, and the actions %j, when it %s", (status, statuses, _case, steps) => {
    const incident = play(running, ...steps);
    expect([incident.status, statusesOf(incident)]).toEqual([status, statuses]);
  });

  it("that is only a follow-up leaves the watch on the remedy alone", () => {
    expect(play(watching, ran("a1", { followUp: true })).status).toBe("monitoring");
  });

  it("that waits for approval shows a pause once, and one that runs does not", () => {
    expect(showPause("ann")(running, by()).facts).toMatchObject([{ type: "action_held", actionId: "a2" }]);
    expect(showPause("ann")(play(running, showPause("ann")), by()).facts).toEqual([]);
  });

  it("with no inverse to run is left to a person", () => {
    const incident = play(opened, started("a1", { inverse: { description: "Ask" } }), exit(0), checked("fail"));
    expect(incident.actions).toMatchObject([{ escalation: { reason: expect.stringContaining("by hand: Ask") } }]);
  });

  it.each([[[exit(0), checked("pass")]], [[exit(0), checked("fail")]], [[exit(1)]], [[markOutcomeUnknown("a1")]]])(
    "that is only a follow-up reverts, stops and watches nothing (%#)",
    (steps) => {
      const incident = play(opened, started("a1", { followUp: true }), requested("a2"), ...steps);
      expect([incident.status, statusesOf(incident).slice(1)]).toEqual(["investigating", ["proposed"]]);
    },
  );

  it("keeps its first result", () => {
    expect(statusesOf(play(running, exit(1), exit(0), markOutcomeUnknown("a1")))[0]).toBe("failed");
    expect(settleOutcome("a1", true, true)(play(running, exit(1)), by()).code).toBe("late");
  });

  it("of unknown outcome is watched only if a person says that it took effect", () => {
    expect(play(unknown, settleOutcome("a1", true, true)).status).toBe("monitoring");
    expect(play(unknown, settleOutcome("a1", false, true), exit(0)).status).toBe("investigating");
  });

  it("is undone by its own inverse alone", () => {
    const { actions } = play(opened, ran("a1"), ran("a2"), ran("a3", { undoesId: "a2" }));
    expect(actions.map(({ undone }) => undone)).toEqual([undefined, true, undefined]);
  });
});

it("keeps an unconfirmed change, unless the incident has moved on", () => {
  expect(play(unconfirmed, acceptChange("a1")).status).toBe("monitoring");
  for (const step of [
    acceptChange("a1"),
    startRollback(),
    record({ type: "undone_by_hand", actionId: "a1" }),
    started("a3"),
    sequence(started("a3"), exit(1, "a3")),
    moveTo({ to: "aborted", reason: "no" }),
  ]) {
    expect(acceptChange("a1")(play(unconfirmed, step), by()).code).toBe("late");
  }
});

it.each([
  ["pending", "it is waiting", [requested("a1")]],
  ["repeated", "it was rejected", [requested("a1"), reject("a1", true)]],
  [undefined, "it was for an earlier episode", [ran("a1"), relapse({ reason: "" })]],
  [undefined, "another was made", [ran("a1", { command: "restart" })]],
  ["ended", "the incident is over", [moveTo({ to: "resolved", override: true, reason: "enough" })]],
])("answers an agent's proposal with %s when %s", (code, _case, steps) => {
  expect(propose(proposal, String)(play(opened, ...steps), by(AGENT)).code).toBe(code);
});

it("takes a follow-up after a close, and not after an abort", () => {
  const after = (move) => propose({ ...proposal, followUp: true }, String)(play(opened, moveTo(move)), by()).ok;
  expect(after({ to: "resolved", override: true, reason: "enough" })).toBe(true);
  expect(after({ to: "aborted", reason: "no" })).toBe(false);
});
