export interface Fault {
  /** Any method, when left out. */
  method?: string;
  /** Once, when left out. */
  times?: number;
  delayMs?: number;
  /** Answer 429 with this many seconds, and do nothing. */
  retryAfter?: number;
  /** Answer with this HTTP status, and do nothing. */
  status?: number;
  /** Answer `{ok: false}` with this code, and do nothing. */
  error?: string;
  /** Do the work, then hang up with no answer. */
  dropReply?: boolean;
}

const MINUTE = 60_000;
const CHANNEL_BURST = 5;

export class Faults {
  /** Added to every Web API call. */
  latencyMs = 0;
  /** Whether Slack's own rate limits apply. */
  rateLimits = false;
  #planned: Fault[] = [];
  #recent = new Map<string, number[]>();

  add(fault: Fault): void {
    this.#planned.push({ times: 1, ...fault });
  }

  clear(): void {
    this.#planned = [];
  }

  awaits(method: string): boolean {
    return this.#planned.some((planned) => planned.times && planned.method === method);
  }

  take(method: string): Fault {
    const fault = this.#planned.find((planned) => planned.times && (planned.method ?? method) === method);
    if (fault?.times) fault.times--;
    return fault ?? {};
  }

  /** Seconds to wait, if this call is over a limit: the method's tier, or one message a second in a channel. */
  throttle(method: string, perMinute: number, channel: unknown): number | undefined {
    if (!this.rateLimits) return undefined;
    const inChannel =
      method === "chat.postMessage" && this.#admit(`in ${channel}`, CHANNEL_BURST, CHANNEL_BURST * 1000);
    return inChannel || this.#admit(method, perMinute, MINUTE);
  }

  #admit(bucket: string, allowed: number, windowMs: number): number | undefined {
    const now = Date.now();
    const times = (this.#recent.get(bucket) ?? []).filter((time) => time > now - windowMs);
    if (times.length >= allowed) return Math.ceil(((times[0] ?? now) + windowMs - now) / 1000);
    this.#recent.set(bucket, [...times, now]);
    return undefined;
  }
}
