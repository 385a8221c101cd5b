import { withDeadline } from "./deadline.ts";
import { decodeText } from "./decode.ts";
import { messageOf } from "./errors.ts";

export interface HttpRequest extends Omit<RequestInit, "signal"> {
  signal?: AbortSignal;
  /** For the whole exchange, body included. */
  timeoutMs?: number;
  maxBytes?: number;
}

export interface HttpAnswer extends Pick<Response, "ok" | "status" | "headers"> {
  bytes: Buffer;
  text(): string;
}

async function readUpTo(maxBytes: number, { body }: Response): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > maxBytes) throw new Error(`its answer is larger than ${maxBytes} bytes`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** `fetch` says only that it failed. The cause says why, once for each address that it tried. */
function reasonOf(error: unknown): string {
  if (error instanceof AggregateError) return error.errors.map(reasonOf).join("; ");
  return error instanceof TypeError && error.cause ? reasonOf(error.cause) : messageOf(error);
}

/** Every request of Sitrep's own. Any status is an answer. An error never repeats the URL, which may be a secret. */
export function request(url: string | URL, options: HttpRequest = {}): Promise<HttpAnswer> {
  const { signal: outer, timeoutMs = 60_000, maxBytes = 64 * 2 ** 20, ...init } = options;
  async function exchange(signal: AbortSignal): Promise<HttpAnswer> {
    try {
      const response = await fetch(url, { ...init, signal });
      const bytes = await readUpTo(maxBytes, response);
      const { ok, status, headers } = response;
      return { ok, status, headers, bytes, text: () => decodeText(bytes) };
    } catch (error) {
      throw error instanceof TypeError ? new Error(reasonOf(error).replaceAll(String(url), "the URL")) : error;
    }
  }
  return withDeadline(timeoutMs, exchange, { signal: outer });
}
