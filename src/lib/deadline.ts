import { setMaxListeners } from "node:events";
import pTimeout, { TimeoutError } from "p-timeout";
import { formatDuration } from "./text.ts";

interface DeadlineOptions {
  /** Ends the work early, with this signal's reason. */
  signal?: AbortSignal;
  /** Who is waited for, as in "The store". For an error that would not otherwise say. */
  subject?: string;
  /** Waits for the work to stop, and gives its own outcome. For work that must clean up, or hands in what it has. */
  graceful?: boolean;
}

function describeTimeout(ms: number, subject: string | undefined): string {
  if (ms <= 0) return "time ran out";
  return subject ? `${subject} did not answer within ${formatDuration(ms)}` : `no answer in ${formatDuration(ms)}`;
}

/** Tells `work` to stop at the limit, and by default gives up on it then even if it does not stop. */
export async function withDeadline<T>(
  ms: number,
  work: (signal: AbortSignal) => Promise<T>,
  { signal: outer, subject, graceful }: DeadlineOptions = {},
): Promise<T> {
  outer?.throwIfAborted();
  const control = new AbortController();
  // Many parts of one piece of work each listen, and that is no leak.
  setMaxListeners(0, control.signal, outer ?? control.signal);
  const cancel = (): void => control.abort(outer?.reason);
  outer?.addEventListener("abort", cancel);
  const fallback = (): never => {
    control.abort(new TimeoutError(describeTimeout(ms, subject)));
    throw control.signal.reason;
  };
  let running: Promise<T> | undefined;
  try {
    running = work(control.signal);
    return await pTimeout(running, { milliseconds: Math.max(ms, 1), signal: outer, fallback });
  } catch (error) {
    if (graceful && running) return await running;
    throw error;
  } finally {
    outer?.removeEventListener("abort", cancel);
  }
}

/** For `catch`, where a late answer is as good as none. Any other failure is still thrown. */
export function ignoreTimeout(error: unknown): undefined {
  if (!(error instanceof TimeoutError)) throw error;
}
