import { setImmediate as nextTurn } from "node:timers/promises";

/** Sitrep can take no more just now. The sender should try again. */
export class Overloaded extends Error {}

// Counted from the latest commit: a store that is working through a burst has not hung.
const STALL_MS = 2500;
// Datadog and SNS hang up after 15 s.
const LONGEST_WAIT_MS = 14_000;

interface Waiter<Item, Result> {
  items: readonly Item[];
  resolve(results: Result[]): void;
  reject(error: unknown): void;
}

/**
 * Runs one batch at a time; the requests that arrive meanwhile share the next. So a lone request waits for nothing,
 * and under load one commit serves many. `run` gives one result for each item, in order.
 */
export function groupCommit<Item, Result>(
  run: (items: Item[]) => Promise<Result[]>,
  limits: { batch: number; waiting: number },
): (items: readonly Item[]) => Promise<Result[]> {
  const queue: Waiter<Item, Result>[] = [];
  let waiting = 0;
  let busy = false;
  /** Each waiting request's timer, and when it began to wait. */
  const timers = new Map<NodeJS.Timeout, number>();

  function extendWaits(): void {
    const oldest = performance.now() + STALL_MS - LONGEST_WAIT_MS;
    for (const [timer, since] of timers) if (since >= oldest) timer.refresh();
  }

  function takeBatch(): Waiter<Item, Result>[] {
    let size = 0;
    const overflow = queue.findIndex(({ items }, index) => {
      size += items.length;
      return index > 0 && size > limits.batch;
    });
    return queue.splice(0, overflow < 0 ? queue.length : overflow);
  }

  async function drain(): Promise<void> {
    busy = true;
    while (queue.length > 0) {
      // The embedded store never waits for I/O, so without this the requests that have arrived would go one by one.
      await nextTurn();
      const batch = takeBatch();
      const items = batch.flatMap((waiter) => waiter.items);
      waiting -= items.length;
      try {
        const results = await run(items);
        extendWaits();
        for (const waiter of batch) waiter.resolve(results.splice(0, waiter.items.length));
      } catch (error) {
        for (const waiter of batch) waiter.reject(error);
      }
    }
    busy = false;
  }

  return async (items) => {
    if (waiting + items.length > limits.waiting) {
      throw new Overloaded(`More than ${limits.waiting} alerts are waiting to be stored. Try again.`);
    }
    let timer: NodeJS.Timeout;
    return new Promise<Result[]>((resolve, reject) => {
      timer = setTimeout(() => reject(new Error("The store has hung, or is too far behind")), STALL_MS);
      timers.set(timer, performance.now());
      waiting += items.length;
      queue.push({ items, resolve, reject });
      if (!busy) void drain();
    }).finally(() => {
      clearTimeout(timer);
      timers.delete(timer);
    });
  };
}
