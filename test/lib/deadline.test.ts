import { getEventListeners, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { ignoreTimeout, withDeadline } from "../../src/lib/deadline.ts";

function stubbornWork() {
  const work = (signal) => {
    work.signal = signal;
    return new Promise(() => {});
  };
  return work;
}

it.each([
  [20, undefined, "no answer in 20 ms"],
  [20, "The store", "The store did not answer within 20 ms"],
  [-5, undefined, "time ran out"],
])("tells the work to stop after %i ms, and does not wait for it", async (ms, subject, message) => {
  const work = stubbornWork();
  await expect(withDeadline(ms, work, { subject })).rejects.toThrow(message);
  expect(work.signal.reason.message).toBe(message);
});

it("ends with its caller's signal, which is no timeout", async () => {
  const [work, caller] = [stubbornWork(), new AbortController()];
  const waiting = withDeadline(60_000, work, { signal: caller.signal }).catch(ignoreTimeout);
  caller.abort(new Error("shutting down"));
  await expect(waiting).rejects.toThrow("shutting down");
  expect(work.signal.aborted).toBe(true);
});

it("starts nothing for a caller that has already given up", async () => {
  const work = stubbornWork();
  await expect(withDeadline(60_000, work, { signal: AbortSignal.abort(new Error("gone")) })).rejects.toThrow("gone");
  expect(work.signal).toBeUndefined();
});

it("leaves no listener on a signal that outlives the work", async () => {
  const { signal } = new AbortController();
  expect(await withDeadline(60_000, async () => 7, { signal })).toBe(7);
  expect(await withDeadline(5, stubbornWork(), { signal }).catch(ignoreTimeout)).toBeUndefined();
  expect(getEventListeners(signal, "abort")).toEqual([]);
});

it.each([
  ["its limit", 5, () => undefined],
  ["its caller's signal", 60_000, () => AbortSignal.timeout(5)],
])("lets graceful work hand in what it has after %s", async (_, ms, signalFor) => {
  const work = (signal) => once(signal, "abort").then(() => sleep(20, "half of it"));
  expect(await withDeadline(ms, work, { signal: signalFor(), graceful: true })).toBe("half of it");
});
