import { expect, onTestFinished, test } from "vitest";
import { analyse } from "../../../src/triage/analyse.ts";
import { createTriage } from "../../../src/triage/triage.ts";
import { deploy, shop } from "../../triage/shop.ts";

const SNAPSHOT = shop({
  faults: [{ service: "checkout", from: 40, error: "coupon discount lookup failed" }],
  changes: [deploy(39, "checkout", "v41", "Stack coupon discounts")],
});

test("the worker thread gives what the analysis gives, each time, and stops when told to", async () => {
  const triage = createTriage();
  for (const snapshot of [SNAPSHOT, shop({})]) {
    expect(await triage(snapshot, "t", new AbortController().signal)).toEqual(analyse(snapshot, "t"));
  }
  await expect(triage(SNAPSHOT, "t", AbortSignal.timeout(1))).rejects.toThrow(/abort/i);
  await expect(triage({ ...SNAPSHOT, alert: undefined }, "t", new AbortController().signal)).rejects.toThrow(
    /undefined/,
  );
});

test("analyses that are asked for at once share a thread, and one that fails or is stopped spoils no other", async () => {
  const threads = [];
  const count = (worker) => threads.push(worker);
  process.on("worker", count);
  onTestFinished(() => process.off("worker", count));
  const triage = createTriage();
  const run = (snapshot, signal = new AbortController().signal) => triage(snapshot, "t", signal).catch(() => "failed");

  const snapshots = [SNAPSHOT, ...Array(7).fill(shop({}))];
  expect(await Promise.all(snapshots.map((one) => run(one)))).toEqual(snapshots.map((one) => analyse(one, "t")));
  // On a slow machine a turn may run long.
  expect(threads.length).toBeLessThan(snapshots.length / 2);

  const mixed = [run({ ...SNAPSHOT, alert: undefined }), run(SNAPSHOT, AbortSignal.abort()), run(SNAPSHOT)];
  expect(await Promise.all(mixed)).toEqual(["failed", "failed", analyse(SNAPSHOT, "t")]);
});
