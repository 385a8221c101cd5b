import { join } from "node:path";
import { execaNode } from "execa";
import { expect, test } from "vitest";
import { ROOT } from "../../support/basics.ts";
import { deploy, filesOf, folderWith, shop } from "../../triage/shop.ts";

const SNAPSHOT = shop({
  faults: [{ service: "checkout", from: 40, error: "coupon discount lookup failed" }],
  changes: [deploy(39, "checkout", "v41", "Stack coupon discounts")],
});

test("the benchmark scores right and wrong answers", async () => {
  const answers = {
    "shop/a": { service: "checkout" },
    "shop/b": { service: "payments" },
    "deploys/c": { change: "v41" },
  };
  const dir = folderWith({ "answers.json": JSON.stringify(answers) });
  for (const name of Object.keys(answers)) folderWith(filesOf(SNAPSHOT), join(dir, name));
  const { stdout } = await execaNode(join(ROOT, "dist/bench/diagnosis.js"), [dir], {
    cwd: dir,
    extendEnv: false,
    nodeOptions: [],
  });
  expect(stdout).toMatch(/shop\n.*\n +triage +1\/2 .*N-sigma.*and wrong +1\/2.*deploys\n.*triage +1\/1/s);
});
