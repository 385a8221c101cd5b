import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, it, onTestFinished } from "vitest";
import { CLI } from "../../support/basics.ts";
import { runBuilt } from "../../support/bot.ts";
import { startWorld } from "../../support/world.ts";

it("gets its postmortem while alerts go on resolving, and the export rebuilds that very document", async () => {
  const world = await startWorld({ run: runBuilt });
  onTestFinished(world.stop);
  const incident = await world.open({ service: "storm" });
  const host = (n, status) => ({ status, fingerprint: `h${n}`, labels: { alertname: `Host ${n}`, service: "storm" } });
  await world.post("/alerts/alertmanager", { alerts: Array.from({ length: 600 }, (_, n) => host(n, "firing")) });
  await incident.type(world.approver, "close --override a drill");

  const answers = [];
  const trickle = setInterval(
    () => answers.push(world.post("/alerts/alertmanager", { alerts: [host(answers.length, "resolved")] })),
    50,
  );
  const posted = await incident.file(/postmortem\.md/).finally(() => clearInterval(trickle));
  expect(new Set((await Promise.all(answers)).map(({ status }) => status))).toEqual(new Set([202]));
  const [{ covers, seq }] = await incident.events("postmortem_written");
  expect(covers).toBeLessThan(seq - 1);

  const sitrep = (...args) => execa(process.execPath, [CLI, ...args], { cwd: world.dir, env: world.variables });
  await sitrep("export", incident.id, "--out", "out");
  const { stdout } = await sitrep("postmortem", join("out", incident.id));
  expect(stdout.trim()).toBe(String(posted).trim());
  expect(readFileSync(join(world.dir, "out", incident.id, "postmortem.md"), "utf8")).toBe(String(posted));
});
