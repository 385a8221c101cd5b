import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, it } from "vitest";
import { live, SCRAPE_INTERVAL } from "../../../bench/estate/clock.ts";
import { runInPrivateNetwork } from "../../../bench/estate/cluster/network.ts";
import { statedIn } from "../../../bench/estate/stated.ts";
import { ROOT, scratchDir } from "../../support/basics.ts";

it("takes a bad deploy on Kubernetes from alert to postmortem, with only approvers and providers configured", async () => {
  const printed = await runInPrivateNetwork(join(ROOT, "dist/bench/estate/bad-deploy.js"), []);
  const { images, card, answer, events, postmortem, outage } = JSON.parse(printed);

  expect(answer.leading).toMatchObject({
    service: expect.stringMatching(/orders$/),
    change: expect.any(String),
    confidence: expect.stringMatching(/medium|high/),
  });
  expect(card).toContain(
    "kubectl rollout undo deployment/orders --to-revision=2 --namespace=shop --context=production",
  );
  expect(images.beforeApproval).toMatch(/:c92f60a$/);
  expect(images.afterApproval).toBe(images.healthy);

  const steps = events.filter(
    ({ type, verdict }) => /^action_(approved|started)$/.test(type) || verdict === "recovered",
  );
  expect(steps.map(({ type }) => type)).toEqual(["action_approved", "action_started", "recovery_checked"]);
  expect(postmortem).toMatch(/c92f60a.*approved by approver.*Recovery proven/s);

  const stated = statedIn(postmortem);
  const report = `${JSON.stringify({ outage, stated })}\n${postmortem}`;
  // The postmortem's times are whole seconds.
  const twoScrapes = 2 * live(SCRAPE_INTERVAL) + 1000;
  expect.soft(Math.abs(stated.start - outage.start), report).toBeLessThan(twoScrapes);
  expect.soft(Math.abs(stated.end - outage.end), report).toBeLessThan(twoScrapes);
  expect.soft(Math.abs(stated.count.bad / outage.bad - 1), report).toBeLessThan(0.25);
  for (const [, rules] of postmortem.matchAll(/```yaml\n(.*?)```/gs)) {
    const file = join(scratchDir(), "rules.yml");
    writeFileSync(file, rules);
    await execa("promtool", ["check", "rules", file]);
  }
}, 480_000);
