import { type JobHandler, LANES, type Lane } from "../incident/work.ts";
import type { Logger } from "../observability/logger.ts";
import { type Claim, type PendingWork, Ticket } from "../store/pending-work.ts";
import type { Broker } from "./broker.ts";
import { RetryLater } from "./retry-later.ts";

const CONCURRENCY: Record<Lane, number> = { delivery: 16, actions: 16, agents: 8 };
const LEASE_MS = 15_000;

const backoffMs = (failures: number): number => Math.min(250 * 2 ** failures, 30_000);

export interface WorkerParts {
  pending: PendingWork;
  broker: Broker;
  /** By job kind. */
  handlers: Readonly<Record<string, JobHandler>>;
  /** Told when a job has ended, since it may have been asked for again. */
  onSettled(): void;
  log: Logger;
  leaseMs?: number;
}

/** BullMQ says when to look; the lease in the store says who runs the job, whatever BullMQ repeats or loses. */
export function startWorkers(parts: WorkerParts): { stop(): Promise<void> } {
  const { pending, broker, handlers, onSettled, log, leaseMs = LEASE_MS } = parts;
  const running = new Map<AbortController, Promise<void>>();
  let stopping = false;

  async function run(claim: Claim, signal: AbortSignal): Promise<void> {
    const { kind, incidentId, ref, failures } = claim;
    try {
      const handler = handlers[kind];
      if (!handler) throw new Error(`No handler for jobs of kind ${kind}`);
      await pending.complete(claim, (await handler({ incidentId, ref, failures, signal })) ?? undefined);
    } catch (err) {
      if (signal.aborted) return pending.retry(claim, 0, failures);
      if (err instanceof RetryLater) return pending.retry(claim, err.delayMs, failures);
      log.warn({ err, kind, incidentId, failures }, "A job failed and will be retried");
      await pending.retry(claim, backoffMs(failures), failures + 1);
    }
  }

  async function runUnderLease(ticket: Ticket, control: AbortController): Promise<void> {
    const claim = await pending.claim(ticket, leaseMs);
    if (!claim) return;
    const heartbeat = setInterval(() => {
      pending.renew(claim, leaseMs).then(
        (held) => held || control.abort(),
        (err: unknown) => log.warn({ err }, "Could not renew a job's lease"),
      );
    }, leaseMs / 3);
    await run(claim, control.signal).finally(() => clearInterval(heartbeat));
    onSettled();
  }

  async function process({ data }: { data: unknown }): Promise<void> {
    if (stopping) return;
    const control = new AbortController();
    const job = runUnderLease(Ticket.parse(data), control);
    running.set(control, job);
    await job.finally(() => running.delete(control));
  }

  const workers = LANES.map((lane) => broker.worker(lane, CONCURRENCY[lane], process));
  for (const worker of workers) worker.on("error", (err) => log.debug({ err }, "Worker error"));

  return {
    async stop() {
      stopping = true;
      for (const control of running.keys()) control.abort();
      await Promise.allSettled(running.values());
      await Promise.all(workers.map((worker) => worker.close()));
    },
  };
}
