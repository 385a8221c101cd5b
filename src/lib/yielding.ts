import { setImmediate } from "node:timers/promises";

const TURN_MS = 5;

/** `map` for long lists. It lets the event loop answer webhooks and clicks every few milliseconds. */
export async function mapYielding<Item, Result>(
  items: Iterable<Item>,
  work: (item: Item) => Result,
): Promise<Result[]> {
  const results: Result[] = [];
  let began = performance.now();
  for (const item of items) {
    results.push(work(item));
    if (performance.now() - began < TURN_MS) continue;
    await setImmediate();
    began = performance.now();
  }
  return results;
}
