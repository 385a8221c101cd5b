import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, it } from "vitest";
import { emptyIncident } from "../../../../src/incident/state.ts";
import { scratchDir } from "../../../support/basics.ts";
import { telemetryFor } from "../../../support/telemetry.ts";

const signal = new AbortController().signal;

it("reads a service's recent commits as changes, and an older one that was just deployed", async () => {
  const dir = scratchDir();
  const now = new Date().toISOString();
  const git = (args, env) =>
    execa("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], { cwd: dir, env });
  async function commit(message, size, date) {
    writeFileSync(join(dir, "pool.conf"), `size = ${size}\n`);
    await git(["add", "."]);
    await git(["commit", "-m", message], { GIT_COMMITTER_DATE: date });
    return (await git(["rev-parse", "HEAD"])).stdout;
  }
  await git(["init"]);
  const old = await commit("Shrink the pool", 2, "2020-01-01T00:00:00Z");
  await commit("Grow the pool", 9, now);
  const deploys = [old, "v7", "deadbeef"].map((ref) => ({
    timestamp: now,
    kind: "deploy",
    service: "web",
    ref,
    description: "Deploy",
  }));
  writeFileSync(join(dir, "changes.json"), JSON.stringify(deploys));

  const config = { services: { web: { repository: dir } }, providers: [{ type: "snapshot", path: dir }] };
  const { changes, degraded } = await telemetryFor(config).collect({ ...emptyIncident("inc"), openedAt: now }, signal);
  expect(degraded).toEqual([]);
  expect(changes.filter(({ kind }) => kind === "commit")).toMatchObject([
    { service: "web", ref: old, description: "Shrink the pool", diff: expect.stringContaining("+size = 2") },
    { service: "web", description: "Grow the pool", diff: expect.stringContaining("+size = 9") },
  ]);
});
