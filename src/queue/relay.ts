import { LANES } from "../incident/work.ts";
import { withDeadline } from "../lib/deadline.ts";
import type { Logger } from "../observability/logger.ts";
import type { Due, PendingWork } from "../store/pending-work.ts";
import { type Broker, closeAll, type LaneQueue } from "./broker.ts";
import type { Runner } from "./runner.ts";

const POLL_MS = 250;
const CHECK_CLOCK_MS = 2000;
const ADD_TIMEOUT_MS = 3000;
/** Work that the queue has not brought after this long may have been lost, and is handed over again. */
const RESEND_MS = 5000;
const BATCH = 200;
// On the PostgreSQL backend a bulk add costs as much as several single ones.
const BULK_FROM = 5;

export interface Relay {
  /** Looks for due work now, not at the next poll. */
  nudge(): void;
  /** While the queue is down, due work goes straight to this runner. */
  fallBackTo(runner: Runner): void;
  stop(): Promise<void>;
}

function add(queue: LaneQueue, due: Due[]): Promise<unknown> {
  const jobs = due.map(({ id, fencingToken, kind, priority }) => ({
    name: kind,
    data: { id, fencingToken },
    opts: { jobId: `job-${id}-${fencingToken}`, priority },
  }));
  return jobs.length >= BULK_FROM
    ? queue.addBulk(jobs)
    : Promise.all(jobs.map(({ name, data, opts }) => queue.add(name, data, opts)));
}

/** Moves due work from the outbox to BullMQ, again and again until a worker claims it. */
export async function startRelay(pending: PendingWork, broker: Broker, log: Logger): Promise<Relay> {
  const queues = await Promise.all(LANES.map(async (lane) => ({ lane, queue: await broker.queue(lane) })));
  let fallback: Runner | undefined;
  let [busy, wanted, stopped, failing] = [false, false, false, false];
  let bypassUntil = 0;

  async function toQueue(): Promise<void> {
    const due = await pending.takeDue(BATCH, RESEND_MS);
    wanted ||= due.length === BATCH;
    const adding = queues.map(({ lane, queue }) =>
      add(
        queue,
        due.filter((work) => work.lane === lane),
      ),
    );
    await withDeadline(ADD_TIMEOUT_MS, () => Promise.all(adding), { subject: "The queue" }).catch((error: unknown) => {
      bypassUntil = performance.now() + 2 * RESEND_MS;
      throw error;
    });
  }

  async function toRunner(runner: Runner): Promise<void> {
    for (const lane of LANES) {
      const room = runner.freeSlots(lane);
      for (const job of room > 0 ? await pending.takeDue(room, 0, lane) : []) void runner.run(lane, job);
    }
  }

  async function drain(): Promise<void> {
    busy = true;
    while (wanted && !stopped) {
      wanted = false;
      try {
        if (broker.isConnected() && performance.now() >= bypassUntil) await toQueue();
        else if (fallback) await toRunner(fallback);
        failing = false;
      } catch (err) {
        if (!failing && !stopped) log.warn({ err }, "Could not relay pending work");
        failing = true;
      }
    }
    busy = false;
  }

  function nudge(): void {
    wanted = true;
    if (!busy) void drain();
  }

  const timers = [
    setInterval(nudge, POLL_MS),
    setInterval(() => pending.followClock().catch(() => {}), CHECK_CLOCK_MS),
  ];
  return {
    nudge,
    fallBackTo(runner) {
      fallback = runner;
    },
    async stop() {
      stopped = true;
      timers.forEach(clearInterval);
      await closeAll(
        queues.map(({ queue }) => queue),
        broker,
        log,
      );
    },
  };
}
