// Shares a fixed amount of work among any number of logs.
import { sumBy } from "es-toolkit";
import { type Filter, type Located, type Period, type Reading, readLog } from "./read.ts";

/** For all the logs together: a few seconds of one core, and as many rows as triage takes in without a pause. */
const BUDGET = { parsedBytes: 12 * 2 ** 20, scannedBytes: 640 * 2 ** 20, rows: 30_000, ms: 6000 };
/** Until then the code is not yet compiled, and its speed says little. */
const WARM_UP_MS = 1500;
const LEAST_ROWS = 500;

/** The most that one may take, if the small ones take what they need and the large ones share the rest. */
function fairShare(sizes: number[], total: number): number {
  let left = total;
  for (const [index, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const share = left / (sizes.length - index);
    if (size > share) return share;
    left -= size;
  }
  return total;
}

/** One log at a time, so that the bot's other work gets a turn after each block. */
export async function* readAll(
  located: Located[],
  period: Period,
  isTimeUp: () => boolean,
  filter?: Filter,
): AsyncGenerator<Reading> {
  const sizes = located.map(({ bytes }) => bytes);
  const parsedBytes = fairShare(sizes, BUDGET.parsedBytes);
  const scannedBytes = fairShare(sizes, BUDGET.scannedBytes);
  const rows = Math.max(LEAST_ROWS, BUDGET.rows / sizes.filter(Boolean).length);
  const began = Date.now();
  let [done, left] = [0, sumBy(sizes, (size) => Math.min(size, scannedBytes))];
  for (const one of located) {
    // On a slow machine a part of each log is worth more than all of the first few.
    const spent = Date.now() - began;
    const affordable = (Math.max(BUDGET.ms - spent, BUDGET.ms / 6) * done) / spent;
    const share = spent > WARM_UP_MS && done > 0 ? Math.min(1, affordable / left || 1) : 1;
    const wanted = Math.min(one.bytes, scannedBytes);
    const scanned = Math.max(wanted * share, Math.min(wanted, parsedBytes));
    yield await readLog(
      one,
      period,
      { parsedBytes: parsedBytes * share, scannedBytes: scanned, rows },
      isTimeUp,
      filter,
    );
    [done, left] = [done + scanned, left - wanted];
  }
}
