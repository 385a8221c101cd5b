import { setTimeout as sleep } from "node:timers/promises";
import { WebAPIPlatformError, WebAPIRateLimitedError } from "@slack/web-api";
import { MINUTE } from "../../lib/time.ts";

export function retryAfterMs(error: unknown): number | undefined {
  if (error instanceof WebAPIRateLimitedError) return error.retryAfter * 1000;
  if (error instanceof WebAPIPlatformError && /^rate_?limited$/.test(error.data.error)) {
    return (error.data.response_metadata?.retryAfter ?? 1) * 1000;
  }
  return undefined;
}

const LEAST_WAIT_MS = 1000;

/** For a call that no job will repeat. Slack has not carried out one that it rate-limited, so it is safe to make again. */
export async function retryOnRateLimit<T>(call: () => Promise<T>, timeoutMs = MINUTE): Promise<T> {
  try {
    return await call();
  } catch (error) {
    const waitMs = Math.max(retryAfterMs(error) ?? Number.POSITIVE_INFINITY, LEAST_WAIT_MS);
    if (waitMs > timeoutMs) throw error;
    await sleep(waitMs);
    return retryOnRateLimit(call, timeoutMs - waitMs);
  }
}
