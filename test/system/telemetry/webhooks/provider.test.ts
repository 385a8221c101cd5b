import { createHmac } from "node:crypto";
import { describe, expect, it } from "vitest";
import { until } from "../../../support/basics.ts";
import { call } from "../../../support/model.ts";
import { useWorld } from "../../../support/world.ts";

describe("change webhooks", () => {
  const world = useWorld({ env: { SITREP_GITHUB_SECRET: "shared-with-github" } });
  const github = (state, { environment = "production", id = 7, sha = "abc123", name = "web" } = {}) =>
    JSON.stringify({
      deployment_status: { state, environment, created_at: new Date(Date.now() - 5000 + id) },
      deployment: { id, sha, ref: "main" },
      repository: { name },
    });
  const signed = (body, secret) => ({
    "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`,
  });

  it("records each change once, and shows them to the diagnoser", async () => {
    const body = github("success");
    for (const _delivery of [1, 2]) await world.post("/changes/github", body, signed(body, "shared-with-github"));
    await world.post("/changes/argocd", {
      app: "db",
      revision: "def456",
      phase: "Succeeded",
      finishedAt: "<no value>",
    });
    const { body: answer } = await world.post("/changes", { kind: "Deploy", service: "web", ref: 42 });
    expect(answer.changes).toMatchObject([{ ref: "42", previousRef: "abc123" }]);

    let seen;
    world.model.on("submit_diagnosis", "Changed", ({ turn, results }) => {
      seen = results[0]?.text;
      return turn === 0 ? [call("recent_changes")] : { stop_reason: "refusal" };
    });
    await world.open({ title: "Changed" });
    expect((await until(() => seen)).match(/deploy \w+ \w+/g).slice(0, 3)).toEqual([
      "deploy web abc123",
      "deploy db def456",
      "deploy web 42",
    ]);
  });

  it("never takes the version to go back to from another environment", async () => {
    const deploy = (id, environment, sha) =>
      world.post("/changes/github", github("success", { id, environment, sha, name: "api" }));
    await deploy(10, "eu-west", "v1");
    await deploy(20, "canary", "v2");
    expect((await deploy(30, "eu-west", "v3")).body.changes).toMatchObject([{ previousRef: "v1" }]);
  });

  it("ignores what is no change, and refuses what is wrong", async () => {
    for (const body of [github("pending"), github("success", { environment: "Staging EU" }), '{"zen": "ping"}']) {
      expect(await world.post("/changes/github", body)).toEqual({ status: 202, body: { changes: [] } });
    }
    expect((await world.post("/changes/github", "{}", signed("{}", "wrong"))).status).toBe(401);
    expect(await world.post("/changes", { ref: "v1", timestamp: "soon" })).toEqual({
      status: 400,
      body: { error: "timestamp: must be a date" },
    });
  });
});
