import { expect, it } from "vitest";
import { approve, remindOrExpire, requestApproval } from "../../src/incident/actions/approval.ts";
import { begin, finish, recordPostcondition } from "../../src/incident/actions/execution.ts";
import { propose } from "../../src/incident/actions/propose.ts";
import { inTurn, stamp } from "../../src/incident/decision.ts";
import { emptyIncident, evolve } from "../../src/incident/state.ts";

const minute = (n) => new Date(Date.UTC(2026, 0, 1, 0, n));
const at = (n) => ({ now: minute(n), actor: { kind: "person", id: "U1", name: "approver" } });
const apply = (incident, decider, n) => stamp(decider(incident, at(n)).facts, incident, at(n)).reduce(evolve, incident);

it("lets a revert outlast its action's request, but not wait for ever", () => {
  const proposal = {
    description: "Scale",
    reasoning: "",
    command: "scale 6",
    inverse: { description: "Back", command: "scale 3" },
    postconditions: [{ command: "false" }],
  };
  const request = {
    type: "approval_requested",
    actionId: "a1",
    expiresAt: minute(30).toISOString(),
    approvalsNeeded: 1,
  };
  const asked = apply(emptyIncident("inc"), inTurn(propose(proposal, String), requestApproval(request)), 0);
  const reverting = apply(
    asked,
    inTurn(
      approve("a1", true),
      begin("a1"),
      finish("a1", { exitCode: 0, timedOut: false, output: "", durationMs: 1 }),
      recordPostcondition("a1", { status: "fail", detail: "" }),
    ),
    29,
  );
  expect(begin("a2")(reverting, at(58)).ok).toBe(true);
  expect(begin("a2")(reverting, at(59)).ok).toBe(false);
  expect(remindOrExpire("a2")(reverting, at(59)).facts.map(({ type }) => type)).toEqual([
    "action_escalated",
    "action_lapsed",
    "deploy_ended",
  ]);
});
