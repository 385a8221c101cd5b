import { expect, onTestFinished, test } from "vitest";
import { DiagnosisResult } from "../../../src/incident/diagnosis/result.ts";
import { sitrep } from "../../support/cli.ts";
import { call, startScriptedModel } from "../../support/model.ts";
import { deploy, filesOf, folderWith, shop } from "../../triage/shop.ts";

const SNAPSHOT = shop({
  faults: [
    { service: "checkout", from: 40, error: "coupon discount lookup failed at postgres://shop:hunter2secret@db/shop" },
  ],
  changes: [deploy(39, "checkout", "v41", "Stack coupon discounts")],
});

test("replay prints a diagnosis without its secrets, as text or JSON", async () => {
  const dir = folderWith(filesOf(SNAPSHOT));
  const [text, json] = [await sitrep(["replay", dir]), await sitrep(["replay", dir, "--json"])];
  expect(text.stdout).toContain("1. [high] Deploy v41 broke checkout");
  expect(DiagnosisResult.parse(JSON.parse(json.stdout)).hypotheses[0]).toMatchObject({
    service: "checkout",
    change: "v41",
  });
  expect(text.stdout + json.stdout).not.toContain("hunter2secret");
  expect([text.exitCode, json.exitCode]).toEqual([0, 0]);
});

test("replay briefs Claude when there is a key, and keeps triage's answer if Claude fails", async () => {
  const model = await startScriptedModel();
  onTestFinished(model.close);
  const { stdout, stderr } = await sitrep(["replay", folderWith(filesOf(SNAPSHOT)), "--json"], model.env);
  expect(JSON.stringify(model.requests[0].messages)).toContain("coupon discount lookup failed");
  expect(JSON.stringify(model.requests)).not.toContain("hunter2secret");
  expect(JSON.parse(stdout).hypotheses[0].change).toBe("v41");
  expect(stderr).toContain("This is triage alone");
});

test("replay prints Claude's conclusion under the rules, and judges its commands by their content", async () => {
  const model = await startScriptedModel();
  onTestFinished(model.close);
  model.on("submit_diagnosis", SNAPSHOT.alert.title, ({ turn, results: [logs, changes] }) => {
    if (turn === 0) return [call("snapshot_logs", { contains: "error" }), call("snapshot_changes")];
    const claim = (statement, ...supportingEvidence) => ({
      statement,
      confidence: "high",
      supportingEvidence,
      contradictingEvidence: [],
      disproofAttempt: { check: "Looked for errors before the deploy", path: logs.path },
    });
    const probe = (command) => ({ action: command, justification: "To be sure", blastRadius: "safe", command });
    return [
      call("submit_diagnosis", {
        summary: "Stacked coupons broke the lookup.",
        hypotheses: [
          claim(
            "Stacked coupons in v41 break the lookup",
            { path: logs.path, snippet: "discount lookup failed" },
            { path: changes.path, snippet: "Stack coupon discounts" },
          ),
          claim("The pods ran out of memory", { path: logs.path, snippet: "OOMKilled x14" }),
        ],
        nextActions: [probe("kubectl delete pod checkout-1"), probe("kubectl get pods")],
        resolutionCriteria: {
          metricName: "error_ratio",
          threshold: 0.05,
          comparison: "lt",
          windowMinutes: 5,
          provider: "snapshot",
        },
      }),
    ];
  });
  const { stdout, stderr } = await sitrep(["replay", folderWith(filesOf(SNAPSHOT)), "--json"], model.env);
  expect(stderr).toBe("");
  expect(JSON.parse(stdout).report).toMatchObject({ ending: "found", loops: [{ verdict: "confirmed" }] });
  expect(DiagnosisResult.parse(JSON.parse(stdout))).toMatchObject({
    hypotheses: [{ service: "checkout", change: "v41", kind: "change", confidence: "high" }],
    corrections: [expect.stringContaining("Dropped “The pods ran out of memory”")],
    nextActions: [
      { command: "kubectl get pods", requiresApproval: false },
      { command: "kubectl delete pod checkout-1", blastRadius: "risky", requiresApproval: true },
    ],
  });
});

test("replay refuses a malformed snapshot with its file and line", async () => {
  const dir = folderWith({ ...filesOf(SNAPSHOT), "topology.csv": "caller,callee\nweb\n" });
  expect(await sitrep(["replay", dir])).toMatchObject({
    exitCode: 2,
    stdout: "",
    stderr: expect.stringContaining("topology.csv, line 2"),
  });
});
