// Rule 4: criteria are fixed, and proof lasts only while nothing has happened since.
import { describe, expect, it } from "vitest";
import { recordManualChange } from "../../../src/incident/actions/manual.ts";
import { propose } from "../../../src/incident/actions/propose.ts";
import { receive } from "../../../src/incident/alerts/decide.ts";
import { close } from "../../../src/incident/lifecycle/decide.ts";
import { absorb } from "../../../src/incident/lifecycle/merge.ts";
import { recordCheck, relapse, replaceCriteria, startWatch } from "../../../src/incident/recovery/decide.ts";
import { hasFreshProof } from "../../../src/incident/recovery/state.ts";
import { DIAGNOSE } from "../../../src/incident/work.ts";
import {
  AGENT,
  apply,
  by,
  check,
  criteria,
  exit,
  jobsOf,
  judged,
  minute,
  opened,
  play,
  proposal,
  proven,
  ran,
  requested,
  started,
  statusesOf,
  watching,
} from "../deciding.ts";

const alert = { source: "test", key: "k", title: "Slow", severity: "sev3", labels: {} };
const fires = (more) => receive([{ type: "alert_fired", alert: { ...alert, ...more } }]);
const worsens = receive([{ type: "alert_worsened", ...alert, severity: "sev1" }]);
const merge = absorb({ ...opened, id: "other" }, [], { changes: [], observations: [] });
const resolved = play(proven, close({ byApprover: false }));

describe("proof", () => {
  it.each([
    ["a change", started("a1")],
    ["a change by hand", recordManualChange("restarted it")],
    ["late news of another alert", fires({ startedAt: minute(0).toISOString() })],
    ["a merge", merge],
  ])("is void after %s", (_case, step) => {
    expect(hasFreshProof(play(proven, step).recovery, minute(1))).toBe(false);
  });

  it("outlasts a follow-up", () => {
    expect(hasFreshProof(play(proven, started("a1", { followUp: true })).recovery, minute(1))).toBe(true);
  });

  it.each([
    ["an alert fires", fires()],
    ["an alert that never stopped gets worse", worsens],
    ["the metric fails", judged("failing")],
  ])("gives way to a new episode when %s", (_case, step) => {
    const before = play(watching, fires({ key: "k" }), judged("recovered"));
    const after = play(before, step);
    expect([after.status, after.episodes.length, after.recovery?.check]).toEqual(["investigating", 2, undefined]);
    expect(jobsOf(before, step)).toContain(DIAGNOSE.kind);
  });

  it.each([
    ["a change by hand", recordManualChange("restarted it")],
    ["a new alert", fires()],
    ["a merge", merge],
    ["an override", close({ overrideReason: "enough", byApprover: true })],
  ])("is not taken from samples that were read before %s", (_case, step) => {
    const later = apply(watching, step, by(undefined, 2));
    expect(recordCheck(watching, check("recovered"))(later, by(AGENT, 2)).code).toBe("superseded");
  });

  it("withdraws an agent's remedy, as a relapse does, and leaves a person's", () => {
    const waiting = play(apply(watching, propose(proposal, String), by(AGENT)), requested("a2"));
    for (const step of [judged("recovered"), relapse({ reason: "" })]) {
      expect(statusesOf(play(waiting, step))).toEqual(["lapsed", "proposed"]);
    }
  });
});

it("investigates a failing metric, and goes on watching it", () => {
  const failing = play(watching, judged("failing"));
  expect([failing.status, jobsOf(watching, judged("failing"))]).toEqual(["investigating", [DIAGNOSE.kind]]);
  expect(play(failing, judged("recovered")).status).toBe("monitoring");
});

it("holds on to the failure that voided a proof", () => {
  expect(play(proven, judged("failing")).recovery).toMatchObject({ criteria, seenFailing: true });
});

it("takes no verdict on a change that failed", () => {
  const failed = play(watching, started("a1"), exit(1));
  expect(judged("recovered")(failed, by()).code).toBe("superseded");
});

describe("criteria", () => {
  const easier = { ...criteria, threshold: 500 };
  const remedied = play(opened, ran("a1"));
  const thresholdAfter = (incident, ...steps) => play(incident, ...steps).recovery.criteria.threshold;

  it("cannot be swapped for easier ones", () => {
    expect(thresholdAfter(remedied, replaceCriteria(easier))).toBe(5);
    expect(thresholdAfter(remedied, judged("failing"), replaceCriteria(easier))).toBe(5);
    expect(thresholdAfter(remedied, judged("unverifiable"), replaceCriteria(easier))).toBe(5);
  });

  it("give way if they never failed, or were for an earlier episode", () => {
    expect(thresholdAfter(remedied, judged("unverifiable", { neverFailed: true }), replaceCriteria(easier))).toBe(500);
    expect(thresholdAfter(remedied, relapse({ reason: "" }), startWatch(easier))).toBe(500);
  });

  it("are not watched during a command, or after the end", () => {
    expect(startWatch(criteria)(play(opened, started("a1")), by()).code).toBe("busy");
    expect(startWatch(criteria)(resolved, by()).code).toBe("ended");
  });
});

it("goes on with a watch that is asked for again, and does not start it over", () => {
  expect(startWatch({ ...criteria, threshold: 500 })(watching, by()).facts).toEqual([]);
});

it("says where a merged incident goes on", () => {
  const merged = { ...resolved, mergedInto: { incidentId: "other" } };
  expect(startWatch(criteria)(merged, by()).reason).toContain("goes on in other");
});
