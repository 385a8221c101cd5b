import { HTTPException } from "hono/http-exception";
import type { z } from "zod";
import { withDeadline } from "../lib/deadline.ts";
import { InputError, messageOf, problemsOf } from "../lib/errors.ts";
import { DiskFull } from "../store/database.ts";

const STORE_DEADLINE_MS = 2500;

export function parseJsonBody(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InputError(`The body is not JSON: ${messageOf(error)}`);
  }
}

export function parseInput<T>(schema: z.ZodType<T>, value: unknown): T {
  const { data, error } = schema.safeParse(value);
  if (error) throw new InputError(problemsOf(error).slice(0, 5).join("; "));
  return data;
}

/** A store that is down or hung becomes a quick 503, which senders retry. Work that still lands is safe to repeat. */
export async function fromStore<T>(work: Promise<T>, deadlineMs = STORE_DEADLINE_MS): Promise<T> {
  try {
    return await withDeadline(deadlineMs, () => work, { subject: "The store" });
  } catch (cause) {
    if (cause instanceof InputError || cause instanceof HTTPException) throw cause;
    const message = cause instanceof DiskFull ? cause.message : "The store is unavailable. Try again.";
    throw new HTTPException(503, { message, cause });
  }
}
