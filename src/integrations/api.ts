// How integrations make requests, so that one place says which failures are worth another try.

import type { z } from "zod";
import { messageOf, problemsOf } from "../lib/errors.ts";
import { type HttpAnswer, type HttpRequest, request } from "../lib/http.ts";
import { oneLine, truncate } from "../lib/text.ts";
import { parseTime } from "../lib/time.ts";

const TIMEOUT_MS = 10_000;
const SHORTEST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 3_600_000;

/** This request can never succeed, though others may. */
export class Refused extends Error {}

/** The service, or the way to it, is at fault, or the credentials are. The request stays owed. */
export class Unavailable extends Error {
  /** Absent when no answer came. */
  readonly status?: number;
  /** The wait that the service asked for. */
  readonly waitMs?: number;

  constructor(message: string, status?: number, waitMs?: number) {
    super(message);
    this.status = status;
    this.waitMs = waitMs;
  }

  /** The request cannot have arrived. */
  get neverConnected(): boolean {
    return /^(?:connect|getaddrinfo) E[A-Z_]+ /.test(this.message);
  }
}

function waitAskedBy({ status, headers }: HttpAnswer): number | undefined {
  const retryAfter = headers.get("retry-after");
  if (retryAfter) return Number(retryAfter) * 1000 || (parseTime(retryAfter) ?? Number.NaN) - Date.now() || 0;
  // GitHub names the time at which its limit ends, and may answer 403. PagerDuty counts the seconds.
  const resetsAt = headers.get("x-ratelimit-remaining") === "0" && Number(headers.get("x-ratelimit-reset"));
  if (resetsAt && (status === 403 || status === 429)) return resetsAt * 1000 - Date.now();
  return status === 429 ? Number(headers.get("ratelimit-reset")) * 1000 || 5000 : undefined;
}

function failureOf(answer: HttpAnswer): Error {
  const { status, headers } = answer;
  const said = headers.get("content-type")?.includes("html") ? "" : oneLine(answer.text());
  const message = `it answered ${status}${said && `: ${said}`}`;
  const wait = waitAskedBy(answer);
  if (wait !== undefined) {
    return new Unavailable(message, status, Math.min(Math.max(wait, SHORTEST_WAIT_MS), LONGEST_WAIT_MS));
  }
  return [400, 410, 413, 422].includes(status) ? new Refused(message) : new Unavailable(message, status);
}

/** Throws unless the answer is a success. */
export async function send(url: string | URL, options: HttpRequest): Promise<HttpAnswer> {
  const answer = await request(url, { timeoutMs: TIMEOUT_MS, ...options }).catch((error: unknown) => {
    options.signal?.throwIfAborted();
    throw new Unavailable(messageOf(error));
  });
  if (!answer.ok) throw failureOf(answer);
  return answer;
}

export function read<T>(schema: z.ZodType<T>, body: unknown): T {
  const { data, error } = schema.safeParse(body);
  if (error) throw new Unavailable(`its answer is not its API's: ${truncate(problemsOf(error).join("; "), 200)}`);
  return data;
}

/** For `catch`, where a thing may well not exist. */
export const ifMissing = (error: unknown): undefined => {
  if (error instanceof Unavailable && error.status === 404) return undefined;
  throw error;
};

export type Query = Record<string, string | number | boolean>;

export type JsonApi = <T>(
  method: "GET" | "POST" | "PUT" | "DELETE",
  path: string,
  answer: z.ZodType<T>,
  sent?: { query?: Query; body?: object },
) => Promise<T>;

export const jsonApi =
  (base: string, headers: Record<string, string>, signal: AbortSignal | undefined): JsonApi =>
  async (method, path, answer, { query = {}, body } = {}) => {
    const url = new URL(base.replace(/\/+$/, "") + path);
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, String(value));
    const reply = await send(url, {
      method,
      headers: { accept: "application/json", "content-type": "application/json", ...headers },
      body: body && JSON.stringify(body),
      signal,
    });
    const isJson = reply.bytes.length > 0 && reply.headers.get("content-type")?.includes("json");
    return read(answer, isJson ? JSON.parse(reply.text()) : undefined);
  };
