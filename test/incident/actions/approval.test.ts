// What an approval covers, and for how long.
import { describe, expect, it } from "vitest";
import { approve, mayCancelRequests, remindOrExpire, requestApproval } from "../../../src/incident/actions/approval.ts";
import { finishAction, recordPostcondition, startAction } from "../../../src/incident/actions/execution.ts";
import { recordManualChange } from "../../../src/incident/actions/manual.ts";
import { commandChecksum } from "../../../src/incident/actions/proposal.ts";
import { propose } from "../../../src/incident/actions/propose.ts";
import { startRollback } from "../../../src/incident/actions/rollback.ts";
import { sequence, stamp } from "../../../src/incident/decision.ts";
import { close, finishClosing } from "../../../src/incident/lifecycle/decide.ts";
import { moveTo } from "../../../src/incident/lifecycle/transition.ts";
import { emptyIncident, evolve } from "../../../src/incident/state.ts";

const minute = (n) => new Date(Date.UTC(2026, 0, 1, 0, n));
const at = (n) => ({ now: minute(n), actor: { kind: "person", id: "U1", name: "approver" } });
const apply = (incident, decider, n) => stamp(decider(incident, at(n)).facts, incident, at(n)).reduce(evolve, incident);
const typesOf = (incident, decider, n) => decider(incident, at(n)).facts.map(({ type }) => type);

const proposal = {
  description: "Scale",
  reasoning: "",
  target: "cart",
  command: "scale 6",
  inverse: { description: "Back", command: "scale 3" },
  postconditions: [{ command: "false" }],
};
const request = { type: "approval_requested", actionId: "a1", expiresAt: minute(30).toISOString(), approvalsNeeded: 1 };
const fails = recordPostcondition("a1", { status: "fail", detail: "" }, minute(29));

const asked = apply(emptyIncident("inc"), sequence(propose(proposal, String), requestApproval(request)), 0);
const approved = apply(asked, approve("a1", commandChecksum(proposal), ["cart"]), 29);
const exit = (exitCode) => ({ exitCode, timedOut: false, output: "", durationMs: 1 });
const ran = sequence(startAction("a1"), finishAction("a1", exit(0)));
const settling = apply(approved, ran, 29);
const reverting = apply(settling, fails, 29);

const scrubbed = (incident, change) => ({ ...incident, actions: [{ ...incident.actions[0], ...change }] });
const scrubbedInverse = { inverse: { description: "Back", command: "scale [REDACTED]" } };

describe("an approval", () => {
  it.each([{ command: "scale [REDACTED]" }, scrubbedInverse])("does not cover %j", (change) => {
    const other = commandChecksum({ ...proposal, ...change });
    expect(approve("a1", other, ["cart"])(asked, at(1)).code).toBe("altered");
    expect(approve("a1", other, ["cart"])(scrubbed(asked, change), at(1)).code).toBe("altered");
    expect(startAction("a1")(scrubbed(approved, change), at(29)).code).toBe("altered");
  });

  it("expires with no call for a person, unless it is of a revert", () => {
    expect(typesOf(asked, remindOrExpire("a1"), 31)).toEqual(["action_lapsed", "deploy_ended"]);
  });

  it("is not timed any more once its command has run", () => {
    expect(remindOrExpire("a1")(settling, at(29))).toMatchObject({ facts: [], work: [] });
  });

  it("leaves a scrubbed inverse to a person", () => {
    const done = apply(scrubbed(settling, scrubbedInverse), fails, 29);
    expect(typesOf(done, startRollback(), 30)).toEqual(["rollback_started", "undo_assigned"]);
  });

  it("is cancelled only by an approver of its target", () => {
    expect(mayCancelRequests(["mail"])(asked, at(1)).ok).toBe(false);
    expect(mayCancelRequests(["cart"])(asked, at(1)).ok).toBe(true);
  });
});

describe("an automatic revert", () => {
  it("may outlast its action's request, but not wait for ever", () => {
    expect(startAction("a2")(reverting, at(58)).ok).toBe(true);
    expect(startAction("a2")(reverting, at(59)).ok).toBe(false);
    expect(typesOf(reverting, remindOrExpire("a2"), 59)).toEqual(["action_escalated", "action_lapsed", "deploy_ended"]);
  });

  it.each([
    ["the verdict comes late", settling, 35],
    ["a person has changed something", apply(settling, recordManualChange("scaled to 9"), 29), 29],
    ["the inverse was scrubbed", scrubbed(settling, scrubbedInverse), 29],
  ])("is left to a person when %s", (_case, incident, when) => {
    const types = typesOf(incident, fails, when);
    expect(types).toContain("action_escalated");
    expect(types).not.toContain("action_proposed");
  });

  it("keeps the incident open until it has run", () => {
    const closing = apply(settling, close({ overrideReason: "done", byApprover: true }), 29);
    const waiting = apply(closing, fails, 29);
    expect(finishClosing(waiting, at(29))).toMatchObject({
      ok: false,
      reason: expect.stringMatching(/a1 is yet to be/),
    });
    expect(moveTo({ to: "aborted", reason: "no" })(waiting, at(30)).code).toBe("command_running");
    const reverted = apply(waiting, sequence(startAction("a2"), finishAction("a2", exit(0)), finishClosing), 30);
    expect(reverted).toMatchObject({ status: "resolved", actions: [{ undone: true }, {}] });
  });

  it("is called off by a change made by hand while it waits", () => {
    const { actions } = apply(reverting, recordManualChange("scaled to 9"), 31);
    expect(actions[1]).toMatchObject({ status: "lapsed", lapseReason: "a change was made by hand" });
  });
});
