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

/** The store's failure becomes a 503, which senders retry. Work that still lands is safe to repeat. */
export function throwUnavailable(cause: unknown): never {
  if (cause instanceof InputError || cause instanceof HTTPException) throw cause;
  const message = cause instanceof DiskFull ? cause.message : "The store is unavailable. Try again.";
  throw new HTTPException(503, { message, cause });
}

/** Gives up quickly on a store that has hung. */
export const fromStore = <T>(work: Promise<T>, deadlineMs = STORE_DEADLINE_MS): Promise<T> =>
  withDeadline(deadlineMs, () => work, { subject: "The store" }).catch(throwUnavailable);
