import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, it, onTestFinished, vi } from "vitest";
import { groupCommit, Overloaded } from "../../src/alerts/group-commit.ts";

/** Twenty requests arrive at once, and each takes a commit. Gives the second at which each was answered, and how. */
async function burst(commitMs) {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
  onTestFinished(() => vi.useRealTimers());
  const store = (items) => new Promise((resolve) => setTimeout(resolve, commitMs, items));
  const commit = groupCommit(store, { batch: 1, waiting: 100 });
  const answers = [];
  const note = (how) => () => answers.push({ how, second: performance.now() / 1000 });
  for (let n = 0; n < 20; n++) commit([n]).then(note("stored"), note("refused"));
  while (answers.length < 20) {
    await nextTurn();
    await vi.advanceTimersByTimeAsync(100);
  }
  return answers;
}

it("gives up soon on a store that has hung", async () => {
  expect(await burst(600_000)).toEqual(Array(20).fill({ how: "refused", second: 2.5 }));
});

it("waits for a store that is working through a burst, but answers before a sender hangs up", async () => {
  const answers = await burst(1000);
  expect(answers.filter(({ how }) => how === "stored").length).toBeGreaterThan(10);
  expect(answers.at(-1).how).toBe("refused");
  expect(answers.at(-1).second).toBeLessThanOrEqual(14);
});

it("lets the requests that arrive together share a commit, and refuses past the limit", async () => {
  const batches = [];
  const commit = groupCommit(
    async (items) => {
      batches.push(items.join(""));
      if (items.includes("!")) throw new Error("Lost");
      return items.map((item) => item.toUpperCase());
    },
    { batch: 3, waiting: 6 },
  );
  const answers = await Promise.allSettled(["!", "ab", "c", "de", "f"].map((items) => commit([...items])));
  expect(batches).toEqual(["!ab", "cde"]);
  const outcomes = answers.map(({ value, reason }) => value?.join("") ?? reason.constructor);
  expect(outcomes).toEqual([Error, Error, "C", "DE", Overloaded]);
});

it("waits in a long queue while commits go on, and gives up when they stop", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  const commit = groupCommit(
    async (items) => {
      await vi.advanceTimersByTimeAsync(items.includes("hangs") ? 2500 : 2000);
      return items;
    },
    { batch: 1, waiting: 5 },
  );
  const answers = await Promise.allSettled(["a", "b", "c", "hangs", "d"].map((item) => commit([item])));
  expect(answers.map(({ value }) => value?.[0])).toEqual(["a", "b", "c", undefined, undefined]);
});
