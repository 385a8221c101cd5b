import { LANES } from "../incident/work.ts";
import type { Logger } from "../observability/logger.ts";
import type { PendingWork } from "../store/pending-work.ts";
import type { Broker } from "./broker.ts";

const POLL_MS = 250;
const RESEND_MS = 5000;
const BATCH = 200;

export interface Relay {
  /** Looks for due work now, not at the next poll. */
  nudge(): void;
  stop(): Promise<void>;
}

/** Moves due work from the store to BullMQ, again and again until a worker claims it. */
export function startRelay(pending: PendingWork, broker: Broker, log: Logger): Relay {
  const queues = LANES.map((lane) => ({ lane, queue: broker.queue(lane) }));
  for (const { queue } of queues) queue.on("error", (err) => log.debug({ err }, "Queue error"));
  let busy = false;
  let wanted = false;
  let stopped = false;

  async function relayBatch(): Promise<void> {
    const due = await pending.takeDue(BATCH, RESEND_MS);
    wanted ||= due.length === BATCH;
    for (const { lane, queue } of queues) {
      const jobs = due
        .filter((work) => work.lane === lane)
        .map(({ id, round, kind }) => ({ name: kind, data: { id, round }, opts: { jobId: `work-${id}-${round}` } }));
      if (jobs.length > 0) await queue.addBulk(jobs);
    }
  }

  async function drain(): Promise<void> {
    busy = true;
    while (wanted && !stopped) {
      wanted = false;
      await relayBatch().catch((err: unknown) => stopped || log.warn({ err }, "Could not relay pending work"));
    }
    busy = false;
  }

  function nudge(): void {
    wanted = true;
    if (!busy) void drain();
  }

  const poll = setInterval(nudge, POLL_MS);
  return {
    nudge,
    async stop() {
      stopped = true;
      clearInterval(poll);
      await Promise.all(queues.map(({ queue }) => queue.close()));
    },
  };
}
